"""The crosslist report as the workspace's policy lays it down."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bitgn_agent.core.decision import Abstain
from bitgn_agent.policy.guides import cues, read_guide
from bitgn_agent.shop.tables import quoted


@dataclass(frozen=True, slots=True)
class CrosslistPolicy:
    """The report's columns, its two statuses, and its reasons by kind: `mismatch`, `closed`, `short`, `enough`."""

    columns: tuple[str, ...]
    exact: str
    mismatch: str
    reasons: Mapping[str, str]


def read_crosslist_policy(text: str, path: str, fillable: Collection[str]) -> CrosslistPolicy:
    """Read the policy. Raises Abstain if it says anything that the workflow would not obey."""
    guide = read_guide("crosslist", text, path)
    if stray := [found for rule, found in guide.literals.items() if rule not in ("columns", "reasons")]:
        raise Abstain(f"{path} lists {quoted(stray[0][0])}, which is neither a column nor a reason.")
    columns = tuple(re.findall(r"[^\s,|]+", " ".join(guide.literals.get("columns", ()))))
    if not columns:
        raise Abstain(f"{path} lists no columns.")
    if unknown := [column for column in columns if column not in fillable]:
        raise Abstain(f"{path} asks for the column {quoted(unknown[0])}, and code does not know what it holds.")
    reasons = _reasons(guide.literals.get("reasons", []), path)
    if "first_reason" in guide.values and list(reasons)[:2] != ["mismatch", "closed"]:
        raise Abstain(f"{path} ranks its reasons in an order that code does not follow.")
    return CrosslistPolicy(columns, guide.values["exact"], guide.values["mismatch"], reasons)


def _reasons(texts: list[str], path: str) -> dict[str, str]:
    """The policy lists its reasons without saying when each applies, so their own words must."""
    kinds, reasons = cues()["crosslist"]["reasons"], dict[str, str]()
    for text in texts:
        kind = next((kind for kind, cue in kinds.items() if re.search(cue, text.replace("_", " "), re.I)), None)
        if kind is None or kind in reasons:
            raise Abstain(f"{path} lists the reason {quoted(text)}, and code cannot tell when it applies.")
        reasons[kind] = text
    if missing := [kind for kind in kinds if kind not in reasons]:
        raise Abstain(f"{path} lists no reason for a line that is {missing[0]!r}.")
    return reasons
