"""The parts of a policy that are tables of a kind: discount caps and 3DS statuses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bitgn_agent.policy.bullets import RESTATED
from bitgn_agent.policy.claims import is_familiar
from bitgn_agent.policy.conditions import Check, Condition
from bitgn_agent.policy.lexicon import cue, known, plainly, words
from bitgn_agent.policy.markdown import Passage

_PERCENT = re.compile(r"(?:\b(\d+) to )?`?\b(\d{1,3})`? ?(?:percent|%)", re.I)
_CENTS = re.compile(r"\b(\d{1,9})`? cents", re.I)
_BROKEN = re.compile(r"\d[.,'’ ]\d+`? ?(?:percent|%|cents)", re.I)
"""A figure with a fraction or a separator, whose last digits would pass for all of it."""
_UPPER = re.compile(r"at or above|at least|or more|or above|\breach|\bhigh\b|\bfrom\b", re.I)
_STATUS = re.compile(r"`([\w-]+)` ?[:–—|-] (.*)")


@dataclass
class Figures:
    """What was read, and the sentences that it accounts for or fails on."""

    conditions: list[Condition] = field(default_factory=list)
    caps: dict[int, int] = field(default_factory=dict)
    """The highest discount in percent, by the subtotal in cents from which it applies."""
    read: set[str] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)


def discount_caps(live: Sequence[Passage]) -> Figures:
    """The caps by subtotal. A threshold that is stated twice must be stated alike."""
    found = Figures()
    prose = (p for p in live if not cue("conditions").search(p.lead) or _PERCENT.search(p.text))
    plain = {s: plainly(s) for p in prose for s in p.sentences if re.search("percent|%|cents", s, re.I)}
    stated = {s: text for s, text in plain.items() if _PERCENT.search(text) or _CENTS.search(text)}
    stated = {s: text for s, text in stated.items() if not words(re.sub(r"\d", " ", text)) - known("common", "caps")}
    thresholds = {int(cents) for text in stated.values() for cents in _CENTS.findall(text)}
    for sentence, text in stated.items():
        found.read.add(sentence)
        if _BROKEN.search(text) or _is_misstated(text):
            found.unread.append(sentence)
            continue
        percents, own = _PERCENT.findall(text), {int(cents) for cents in _CENTS.findall(text)}
        starts = (own or thresholds) if _UPPER.search(sentence) else {0}
        if not percents:
            found.unread += [sentence] * (len(thresholds) > 1 or _is_crossed(text))
            continue
        least, most = percents[0]
        lowest = starts != {0} or re.search(r"\b(any|other\w*|below|under|all|every)\b", sentence, re.I)
        is_plain = len(percents) == len(starts) == 1 and lowest
        if not is_plain or found.caps.setdefault(min(starts), int(most)) != int(most):
            found.unread.append(sentence)
        elif least:
            found.conditions.append(Condition(fact="request.percent", test=">=", values=(int(least),), quote=sentence))
    if 0 not in found.caps:
        found.unread.append("The policy states no cap that holds for every basket.")
    quote = "The percent must not exceed the policy's maximum for this basket."
    found.conditions.append(Condition(fact="request.percent", test="<=", other="request.max_percent", quote=quote))
    return found


def _is_crossed(text: str) -> bool:
    """Whether a sentence gives the higher cap to the smaller baskets, or the lower one to the larger."""
    before, _, after = text.lower().rpartition("cents")
    cap = re.search(r"\b(high|any)\b", after)
    return cap is not None and bool(_UPPER.search(before + after[: cap.start()])) != (cap[1] == "high")


def _is_misstated(text: str) -> bool:
    """Whether the euros in brackets are not the cents before them."""
    return any(int(cents) != int(euros + rest) for cents, euros, rest in RESTATED.findall(text))


def three_ds_statuses(live: Sequence[Passage]) -> Figures:
    """Which statuses can be recovered, and which of them only from `retry_after` on."""
    found, recoverable, fact = Figures(), [], "payment.three_ds.status"
    for passage in live:
        found.read.update(s for s in passage.sentences if _is_session_figure(s))
        entry = _STATUS.match(passage.text) if passage.kind in ("item", "row") else None
        if not entry:
            continue
        status, meaning = entry[1], plainly(entry[2])
        found.read.update(passage.sentences)
        never = re.search(r"\b(not|never|cannot|no longer) (be )?recover|unrecoverable", meaning, re.I)
        timed = "retry_after" in meaning
        always = re.search(r"recover|restart|retr", meaning, re.I) and not re.search(r"\b(not|never)\b", meaning, re.I)
        # Why a status is beyond recovery decides nothing.
        said = re.sub(r"^[^.`]*\. (?=This is (?:not|never) recoverable\.$)", "", meaning)
        if words(said) - known("common", "statuses") or not (never or timed or always) or _is_backwards(meaning):
            # Nothing is done until a model has read it, and a reading can only add checks.
            recoverable.append(status)
            found.unread.append(passage.text)
        elif timed:
            recoverable.append(status)
            only_if = Check(fact=fact, test="in", values=(status,))
            quote = f"A payment in `{status}` must wait for its `retry_after`."
            found.conditions.append(
                Condition(fact="now", test=">=", other="payment.three_ds.retry_after", only_if=only_if, quote=quote)
            )
        elif not never:
            recoverable.append(status)
    if not recoverable:
        found.unread.append("The policy lists no recoverable 3DS status.")
    quote = "The 3DS status must be one that the policy lists as recoverable."
    found.conditions.insert(0, Condition(fact=fact, test="in", values=tuple(recoverable), quote=quote))
    return found


def _is_backwards(meaning: str) -> bool:
    """Whether some clause on `retry_after` allows a challenge before it, or bars one after it."""
    for clause in (re.sub("`[^`]*`", "", each) for each in re.split(r"[.;] ", meaning) if "retry_after" in each):
        early, late = (bool(re.search(rf"\b({side})\b", clause, re.I)) for side in ("before|earlier|until", "after"))
        denials = len(re.findall(r"\b(?:not|never|no|wait)\b", clause, re.I))
        if denials > 1 or (early != late and early != bool(denials)):
            return True
    return False


def _is_session_figure(sentence: str) -> bool:
    """The limit of attempts and the retry delay. Each payment carries its own, so these decide nothing."""
    rest = re.sub(r"\b\d+[ -](?=attempts|minute)", "", plainly(sentence))
    return bool(re.search("attempts|minute", rest)) and is_familiar(rest, "3ds")
