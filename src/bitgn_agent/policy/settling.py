"""A model's reading of a passage that code could not read, and what code checks before it takes one.

Code cannot check a meaning. It checks the evidence, and refuses the readings that the passage's own words rule out.
"""

import re
from collections.abc import Sequence
from typing import cast

from bitgn_agent.core.decision import PolicyDoubt
from bitgn_agent.policy.conditions import Condition, is_fact
from bitgn_agent.policy.documents import governing
from bitgn_agent.policy.lexicon import ACTIONS, cue, known, plainly, words
from bitgn_agent.policy.markdown import squeezed
from bitgn_agent.shop import Shop

_MAX_NAME_CHARS = 80


def settled(shop: Shop, doubt: PolicyDoubt) -> tuple[Condition, ...] | None:
    """The conditions that a passage adds, if a model has read it with this case before it."""
    case, conditions = shop.settled_policy.get((doubt.job, doubt.passage), (None, ()))
    return cast("tuple[Condition, ...]", conditions) if case is not None and case >= set(doubt.case) else None


def settle(shop: Shop, doubt: PolicyDoubt, conditions: Sequence[Condition]) -> None:
    """Take a passage as these conditions; none means that it is no rule. Raises ValueError."""
    passage = squeezed(doubt.passage).lower()
    if conditions and doubt.job not in ACTIONS:
        raise ValueError("A rule that changes how a question is answered cannot be put as conditions.")
    if not conditions:
        _require_prose(doubt)
        if cue("firm").search(passage) or cue("alarm").search(passage) or "`" in passage:
            raise ValueError(
                "The passage has a figure, a name or an order, so it cannot be set aside without a ground."
            )
    if passage.startswith("the policy "):
        raise ValueError("The policy lacks a part that no condition can supply.")
    for condition in conditions:
        if len(condition.quote) < 10 or squeezed(condition.quote).lower() not in passage:
            raise ValueError(f"The quote {condition.quote[:80]!r} is not in the passage word for word.")
        if unknown := [name for name in condition.facts if not is_fact(name)]:
            raise ValueError(f"There is no fact named {unknown[0]}.")
        values = (*condition.values, *(condition.only_if.values if condition.only_if else ()))
        if unstated := [value for value in values if not _is_stated(str(value).lower(), passage)]:
            raise ValueError(f"The passage does not state the value {unstated[0]!r}.")
    _keep(shop, doubt, conditions)


def settle_as_elsewhere(shop: Shop, doubt: PolicyDoubt, name: str) -> None:
    """Take a passage as being about what `name` names, and not about this case. Raises ValueError."""
    _require_prose(doubt)
    name, note = _bare(name), _bare(doubt.note)
    before = [note[max(0, found.start() - 40) : found.start()] for found in re.finditer(re.escape(name), note)]
    if not before or len(name) > _MAX_NAME_CHARS:
        raise ValueError(f"Quote up to {_MAX_NAME_CHARS} characters of the note, word for word.")
    is_vague = not words(name.replace("/", " ")) - known("common", "polar")
    if is_vague or cue("rule").search(name) or cue("stop").search(name):
        raise ValueError("The quote has to name what the passage is about, and not what it demands.")
    if ours := re.search(doubt.ours, name, re.I):
        raise ValueError(f"{ours[0]!r} is part of the case at hand.")
    if any(map(cue("spares").search, before)):
        raise ValueError("The note excepts what the quote names, so it is about everything else.")
    _keep(shop, doubt, ())


def settle_as_repeated(shop: Shop, doubt: PolicyDoubt, rules: Sequence[int]) -> None:
    """Take a passage as saying no more than these of `doubt.applied`, counted from 1. Raises ValueError."""
    _require_prose(doubt)
    passage = plainly(doubt.passage)
    if not rules or not all(1 <= number <= len(doubt.applied) for number in rules):
        raise ValueError("Give the numbers of the rules that it repeats.")
    is_standing = doubt.path in governing(shop).values() or doubt.path.lower() == "/agents.md"
    if not is_standing or cue("alarm").search(passage.replace("OUTCOME_", "")) or cue("urgent").search(doubt.note):
        raise ValueError("The passage announces a change, or stands in no policy.")
    stated = set(re.findall(r"[\w-]+", " ".join(doubt.applied).lower()))
    named = re.findall(r"[a-z]+_\w+|\b\d+\b|(?<=`)[\w-]+(?=`)", passage.lower())
    if new := [name for name in named if name not in stated]:
        raise ValueError(f"No rule that is applied has {new[0]!r}.")
    _keep(shop, doubt, ())


def _keep(shop: Shop, doubt: PolicyDoubt, conditions: Sequence[Condition]) -> None:
    shop.settled_policy[doubt.job, doubt.passage] = frozenset(doubt.case), tuple(conditions)


def _require_prose(doubt: PolicyDoubt) -> None:
    """An unread bullet may have taken the place of a check, which would be lost with it."""
    if not doubt.note:
        raise ValueError("The passage is part of the policy's own checks, so it has to be put as conditions.")


def _bare(text: str) -> str:
    return squeezed(text).replace("`", "").lower()


def _is_stated(value: str, passage: str) -> bool:
    if value in ("true", "false"):
        return True
    if re.fullmatch(r"[0-9]{1,15}", value):
        numbers = {float(n) for n in re.findall(r"\d+(?:\.\d+)?", passage.replace(",", ""))}
        return int(value) in numbers or int(value) / 100 in numbers
    return re.sub(r"[\W_]", "", value.partition("t00:00")[0]) in re.sub(r"[\W_]", "", passage)
