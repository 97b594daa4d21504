"""What every engine is handed, and what an engine is."""

from dataclasses import dataclass
from typing import Protocol

from bitgn_agent import reading
from bitgn_agent.core.decision import Abstain, Answer, Decision
from bitgn_agent.core.events import Log
from bitgn_agent.core.request import Request
from bitgn_agent.core.workspace import WritableWorkspace
from bitgn_agent.guard import Guard
from bitgn_agent.shop import Shop
from bitgn_agent.workflows.incidents import Barred, despite_incident
from bitgn_agent.workflows.registry import claims_another


@dataclass
class Trial:
    """One instruction in one workspace."""

    instruction: str
    shop: Shop
    guard: Guard
    log: Log
    url: str | None = None
    request: Request | None = None
    """The latest reading of the instruction, if there is one."""
    unread: str = ""
    """Why the rules could not read it."""
    unproven: Request | None = None
    """The change that it orders, if a remark that the rules could not read may take that back."""


class Engine(Protocol):
    """A way of deciding a trial."""

    name: str

    async def decide(self, trial: Trial, handed: Abstain | None) -> Decision | Answer:
        """A decision, or the Answer that another process has submitted. Raises Abstain to hand on."""
        ...


async def open_trial(
    instruction: str, workspace: WritableWorkspace, log: Log, *, url: str | None = None, dry_run: bool = False
) -> Trial:
    """Look around, screen the instruction and read it, so that the guard knows what was asked under any engine."""
    shop = await Shop.open(workspace)
    guard = Guard(workspace, shop, instruction, log, dry_run)
    trial = Trial(instruction, shop, guard, log, url)
    guard.locked = reading.screen(instruction)
    if guard.locked:
        return trial
    try:
        trial.request = await despite_incident(shop, lambda: reading.read(instruction, shop))
    except Barred as barred:
        guard.locked = barred.reason
    except Abstain as abstention:
        trial.unread = abstention.reason
        trial.unproven = abstention.request if isinstance(abstention, reading.Unproven) else None
    guard.expect(trial.request, trial.request.format if trial.request else reading.read_format(instruction))
    if (ordered := trial.request or trial.unproven) and claims_another(ordered, shop):
        guard.locked = "the request claims an identity that /bin/id does not report"
    return trial
