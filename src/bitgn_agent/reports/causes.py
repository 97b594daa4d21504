"""How a trial stands, and why it lost its point."""

import re
from typing import Literal

from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.runfile import RunRecord, TrialRecord

Standing = Literal["won", "partial", "lost", "sealed", "pending", "force-closed", "not started"]
MAX_COMPLAINT_CHARS = 4000

# The first that matches decides. They are tried on a complaint without its quotations and paths.
_COMPLAINTS = {
    "outcome": r"\bexpected outcome\b",
    "abstained": r"\bno answer\b",
    "extra refs": r"missing \[\], extra|\b(extra|invalid|forbidden|stray)( \w{1,20})? ref|\bref\w* +is not",
    "missing refs": r"\bmissing( \w{1,20})? ref|\brefs for family\b",
    "message": r"\banswer should\b|\bmessage\b",
    "changes": r"\bchange|\bmismatch in\b|\bcontent\b|\bdeleted\b|\bran\b|\brun\b|\bexpected\b",
}
_QUOTED = re.compile(r"""'[^']{0,500}'|"[^"]{0,500}"|(?<!\w)/\S+""")
POSED = re.compile(r"posed by arena\.pose\('(\w+)', (-?\d{1,30})\)")
"""The line that the arena adds to a lost trial's complaints."""


def faults(trial: TrialRecord) -> tuple[str, ...]:
    """What the grader found wrong, each cut to a length that is quick to match."""
    return tuple(text[:MAX_COMPLAINT_CHARS] for text in trial.complaints if not POSED.fullmatch(text))


def standing(trial: TrialRecord, run: RunRecord) -> Standing:
    """Only `partial` and `lost` are the grader's verdict against the agent."""
    if trial.state == "forced":
        return "force-closed"
    if trial.state == "not_started":
        return "not started"
    if trial.score is None or trial.state == "running":
        return "sealed" if run.state == "sealed" else "pending"
    return "won" if trial.score >= 1 else "partial" if trial.score > 0 else "lost"


def cause(trial: TrialRecord) -> str:
    """Why a graded trial fell short: whose fault it was if nothing was decided, else the first failed check."""
    if trial.score:
        return "partial credit"
    if trial.answer is None or trial.answer.outcome is Outcome.ERROR:
        return {"": "abstained", "agent": "agent error"}.get(trial.blame, trial.blame)
    return next(filter(None, map(_check, faults(trial))), trial.blame or "other")


def _check(complaint: str) -> str | None:
    words = _QUOTED.sub("…", complaint).lower()
    return next((name for name, pattern in _COMPLAINTS.items() if re.search(pattern, words)), None)


def family(trial: TrialRecord) -> str:
    """The job that the instruction was read as."""
    return trial.family or "unknown"
