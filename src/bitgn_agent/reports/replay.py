"""Running a saved case again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Answer
from bitgn_agent.core.events import Call
from bitgn_agent.core.workspace import WorkspaceError
from bitgn_agent.engines.trial import Engine
from bitgn_agent.protocol.replay import ReplayWorkspace
from bitgn_agent.protocol.trace import read_trace
from bitgn_agent.reports import cases, expectation
from bitgn_agent.reports.inputs import BadInput, misfit
from bitgn_agent.reports.local import attempt


class Replayed(Value):
    """One case's result. It is `incomplete` when it failed after asking for something that was never recorded."""

    case: str
    verdict: Literal["pass", "fail", "incomplete", "unreadable"]
    answer: Answer | None = None
    faults: tuple[str, ...] = ()
    differences: tuple[str, ...] = ()
    never_recorded: tuple[str, ...] = ()
    vague: bool = False
    """The case knows only that the recorded answer lost."""


def open_workspace(root: Path, case: cases.Metadata, traced: bool = True, apply: bool = False) -> ReplayWorkspace:
    """A folder as a case's caller meets it. If `traced`, the trace beside it fills in what was seen only in part."""
    trace, user = root.parent / cases.TRACE, case.actor_id or "anonymous"
    roles = case.roles or ["GUEST" if user == "anonymous" else "customer"]
    try:
        events = read_trace(trace) if traced and trace.is_file() else []
        calls = [event for event in events if isinstance(event, Call)]
        return ReplayWorkspace(root, calls, user, roles, case.context_date, apply)
    except ValidationError as error:
        raise misfit(trace, error) from None
    except WorkspaceError as error:
        raise BadInput(f"{error.message}.") from None
    except ValueError as error:
        raise BadInput(f"{error}.") from None


async def replay(folder: Path, engines: Sequence[Engine]) -> Replayed:
    """Run one case, changing nothing on disk."""
    try:
        case = cases.load(folder)
        workspace = open_workspace(folder / cases.WORKSPACE, case)
    except BadInput as error:
        return Replayed(case=str(folder), verdict="unreadable", faults=(str(error),))
    reply = await attempt(case.instruction, workspace, engines)
    faults = expectation.faults(case, reply)
    return Replayed(
        case=str(folder),
        verdict="pass" if not faults else "incomplete" if reply.never_recorded else "fail",
        answer=reply.answer,
        faults=tuple(faults),
        differences=tuple(expectation.differences(case, reply)),
        never_recorded=reply.never_recorded,
        vague=expectation.is_vague(case),
    )
