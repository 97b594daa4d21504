"""Making a change exactly once, whatever happens to the reply."""

import asyncio
import time

from bitgn_agent.core.decision import Delete, Exec, Write
from bitgn_agent.core.events import Change
from bitgn_agent.core.workspace import NotFound, Output, Unconfirmed, WorkspaceError, WritableWorkspace, digest

ATTEMPTS = 10
SETTLE_SECONDS = 0.15
"""The first pause after a lost reply, before the state is trusted. It doubles with each attempt, up to eightfold."""
LATE_SECONDS = 30.0
"""How long a change that timed out may still land."""
ORPHAN_SECONDS = 10.0
"""How long a change that a killed process had sent may still land."""


class CommitFailed(Exception):
    """A change did not happen as intended. `certain` says that it is known not to have happened at all."""

    def __init__(self, message: str, certain: bool) -> None:
        super().__init__(message)
        self.certain = certain


async def commit(workspace: WritableWorkspace, change: Change) -> Output:
    """Make a change and read it back. It is sent again only when the state shows that it has not happened."""
    for attempt in range(ATTEMPTS):
        try:
            output = await _send(workspace, change)
        except Unconfirmed as lost:
            timed_out = lost.code == "deadline_exceeded"
            if change.witness is None:
                raise CommitFailed(f"`{change.effect}` got no reply, and nothing shows whether it ran", False) from None
            if await _lands(workspace, change, LATE_SECONDS if timed_out else SETTLE_SECONDS * 2 ** min(attempt, 3)):
                return Output()
            if timed_out and isinstance(change.effect, Exec):
                raise CommitFailed(f"`{change.effect}` timed out, and may still take effect", False) from None
        except WorkspaceError as error:
            raise CommitFailed(f"`{change.effect}` was rejected: {error.message}", True) from None
        else:
            if change.witness is None or await _landed(workspace, change):
                return output
            raise CommitFailed(f"`{change.effect}` changed nothing: {output.stderr.strip()[:200]}", True)
    raise CommitFailed(f"`{change.effect}` failed {ATTEMPTS} times", True)


async def finish(workspace: WritableWorkspace, change: Change, intended_at: float) -> None:
    """Complete a change that an earlier process had journalled, and may or may not have made."""
    if change.witness is None:
        raise CommitFailed(f"`{change.effect}` was interrupted, and nothing shows whether it ran", False)
    if not await _lands(workspace, change, min(intended_at + ORPHAN_SECONDS - time.time(), ORPHAN_SECONDS)):
        await commit(workspace, change)


async def _send(workspace: WritableWorkspace, change: Change) -> Output:
    effect = change.effect
    if isinstance(effect, Exec):
        return await workspace.exec(effect.path, effect.args, effect.stdin)
    if isinstance(effect, Write):
        await workspace.write(effect.path, effect.content)
    else:
        await workspace.delete(effect.path)
    return Output()


async def _lands(workspace: WritableWorkspace, change: Change, patience: float) -> bool:
    """Whether the change shows in the state now, or within some seconds."""
    deadline = time.monotonic() + patience
    while not await _landed(workspace, change):
        if (left := deadline - time.monotonic()) <= 0:
            return False
        await asyncio.sleep(min(left, 1.0))
    return True


async def _landed(workspace: WritableWorkspace, change: Change) -> bool:
    try:
        content = (await workspace.read(change.witness or "")).content
    except NotFound:
        return isinstance(change.effect, Delete)
    if isinstance(change.effect, Write):
        return content == change.effect.content
    return isinstance(change.effect, Exec) and digest(content) != change.before
