"""Which notices reach the case at hand, and which are plainly for another time, branch, product, person or step.

A notice is set aside only if it aims at something else by name, names nothing of ours, and has no word that widens it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bitgn_agent.core.decision import PolicyDoubt
from bitgn_agent.policy.force import may_bind, reassures
from bitgn_agent.policy.lexicon import cue
from bitgn_agent.policy.notices import Notice
from bitgn_agent.policy.particulars import Names, Occasion, particulars
from bitgn_agent.policy.periods import is_out_of_time
from bitgn_agent.shop import Shop

_MAX_NOTE_CHARS = 3000
_THINGS = ("product", "folder", "record", "reason")
"""A sentence about another thing leaves ours alone. One about another branch or person may put them in charge of us."""


async def in_scope(shop: Shop, occasion: Occasion, found: Sequence[Notice]) -> list[Notice]:
    """The notices that may apply. The records behind this are read only when there is a notice to judge."""
    notes = [note for note in map(_note, found) if not note.is_out_of_time(shop)]
    if not notes:
        return []
    kinds = await particulars(shop, occasion, " ".join(dict.fromkeys(note.whole for note in notes)))
    return [note.notice for note in notes if note.reaches(kinds)]


async def checks_in_scope(shop: Shop, occasion: Occasion, unread: Sequence[PolicyDoubt]) -> list[PolicyDoubt]:
    """A policy's unread checks, but for those that open by naming somebody else's case."""
    prefaced = [doubt.passage for doubt in unread if cue("preface").search(doubt.passage)]
    kinds = await particulars(shop, occasion, " ".join(prefaced)) if prefaced else []
    aside = {check for check in prefaced for names in kinds if _is_prefaced_for_others(check, names)}
    return [doubt for doubt in unread if doubt.passage not in aside]


def _is_prefaced_for_others(check: str, names: Names) -> bool:
    marked = _named(check, names) if names.others else ""
    return bool(cue("their_case").search(marked)) and not _reaches_further([marked], names)


def _reaches_further(marked: Sequence[str], names: Names) -> bool:
    """Whether some sentence names one of ours, or says that it goes for more than §."""
    return any(cue("wider").search(text) or re.search(f"{names.ours}|{names.wider}", text, re.I) for text in marked)


@dataclass(frozen=True)
class _Note:
    notice: Notice
    told: tuple[str, ...]
    """Its sentences, but for those which say that all else goes on."""

    @property
    def whole(self) -> str:
        return " ".join((self.notice.title, *self.notice.around))

    @property
    def rules(self) -> list[str]:
        """The sentences that were found: one, or those of an urgent section that have force."""
        own = [sentence for sentence in self.told if sentence in self.notice.text]
        return [sentence for sentence in own if may_bind("paragraph", sentence, "other")] or own

    def is_out_of_time(self, shop: Shop) -> bool:
        is_rule = bool(self.rules) or self.notice.text == self.notice.title
        if not is_rule or not (re.search(r"\d", self.whole) or cue("lifted").search(self.whole)):
            return False
        return is_out_of_time(self.notice.text, self.notice.title, self.told, shop.now.date())

    def reaches(self, kinds: Sequence[Names]) -> bool:
        if self.notice.faint:
            return any(re.search(names.telling, self.whole, re.I) for names in kinds)
        names_caller = any(names.kind == "person" and re.search(names.ours, self.whole) for names in kinds)
        is_told = bool(self.rules) or self.notice.title.endswith(self.notice.text)
        return not is_told or names_caller or not any(map(self._is_for_others, kinds))

    def _is_for_others(self, names: Names) -> bool:
        if not names.others:
            return False
        if re.search(names.ours, " ".join(_named(text, names) for text in (self.notice.title, *self.told)), re.I):
            return False
        title, *told = (_marked(text, names) for text in (self.notice.title, *self.told))
        titled = "§" in title and not self.notice.tacked_on
        named = any("§" in text for text in told)
        # Where § is what may go on, a sentence that points back to it may be drawing the contrast.
        if any(cue("goes_ahead").search(text) and "§" in _marked(text, names) for text in self.notice.around):
            titled = named = False
        aimed = [text for text in told if _aims_at(text, titled, named, names)]
        bans = [text for text in aimed if cue("denial").search(text)]
        causes = {text for text in told if bans and _explains(text, told.index(text) < told.index(bans[0]))}
        rest = [text for text in told if text in aimed or text not in causes]
        if _reaches_further((title, *rest), names):
            return False
        rules = [_marked(rule, names) for rule in self.rules]
        if any(cue("universal").search(text) for text in rest if "§" not in text and text not in rules):
            return False
        if not rules:  # only the title was found
            is_mild = not cue("universal").search(title) and not cue("stop").search(title)
            return bool(bans) and is_mild and set(rest) <= set(aimed)
        return all(rule in aimed or rule in causes for rule in rules)


def _note(notice: Notice) -> _Note:
    fits = sum(map(len, notice.around)) < _MAX_NOTE_CHARS
    return _Note(notice, tuple(sentence for sentence in notice.around if fits and not reassures(sentence)))


def _named(text: str, names: Names) -> str:
    """The text with one § for each run of the others' names."""
    marked = re.sub(names.others, "§", text.replace("`", "").replace("§", ""), flags=re.I)
    return re.sub(r"§(?:(?:[ ,/(]|\band\b|\bor\b)*§\)?)+", "§", marked)


def _marked(text: str, names: Names) -> str:
    """The same, without the words that sound wider than they are."""
    return cue("despite").sub("", cue("all_of_them").sub("the", _named(text, names)))


def _explains(sentence: str, leads: bool) -> bool:
    """Whether it only tells why § is barred: it `leads` up to the ban or goes on about §, and demands nothing."""
    if not leads and cue("follows_up").search(sentence):
        return True
    is_on_it = leads or "§" in sentence or cue("goes_on").search(sentence)
    widens = cue("widens" if "§" in sentence else "wider").search(sentence)
    return bool(is_on_it) and not widens and not cue("demands").search(sentence)


def _aims_at(rule: str, titled: bool, named: bool, names: Names) -> bool:
    """Whether a rule is about what § stands for, and does not merely mention it, as "only § may approve" does."""
    rule = cue("trimming").sub("", rule)
    if "§" not in rule:
        referred = bool(re.search(names.referred, rule, re.I) or cue("them").search(rule))
        return (referred and (titled or named)) or (titled and not named and not cue("universal").search(rule))
    before = rule.partition("§")[0]
    denials = len(cue("denial").findall(rule.rpartition("§")[0] if cue("denial").search(before) else rule))
    forbids = denials == 1 and not cue("proviso").search(before) and not cue("denies_the_name").search(before)
    describes = names.kind in _THINGS and cue("described").search(rule) and not cue("singles_out").search(rule)
    return forbids or bool(cue("fronted").search(rule) or describes) or (titled and not cue("denial").search(rule))
