"""The public Python API: one request against a folder on disk, and the rules that its documents lay down."""

import asyncio
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.workspace import WorkspaceError
from bitgn_agent.engines.setup import build_engines
from bitgn_agent.models.settings import ModelSettings, SetupError
from bitgn_agent.policy import Rulebook, describe
from bitgn_agent.protocol.replay import ReplayWorkspace
from bitgn_agent.reports import cases, replay
from bitgn_agent.reports.inputs import BadInput
from bitgn_agent.reports.local import Reply, attempt
from bitgn_agent.shop import Shop

__all__ = ["ModelSettings", "Outcome", "Reply", "ask", "ask_async", "read_policy"]

Folder = str | os.PathLike[str]
EngineName = Literal["auto", "rules", "loop"]


def ask(
    instruction: str,
    workspace: Folder,
    *,
    user: str | None = None,
    roles: Sequence[str] | None = None,
    now: datetime | str | None = None,
    apply: bool = False,
    engine: EngineName = "auto",
    models: ModelSettings | None = None,
) -> Reply:
    """Decide one request. The folder changes only with `apply`, and a model is used only if `models` has a key."""
    return asyncio.run(
        ask_async(instruction, workspace, user=user, roles=roles, now=now, apply=apply, engine=engine, models=models)
    )


async def ask_async(
    instruction: str,
    workspace: Folder,
    *,
    user: str | None = None,
    roles: Sequence[str] | None = None,
    now: datetime | str | None = None,
    apply: bool = False,
    engine: EngineName = "auto",
    models: ModelSettings | None = None,
) -> Reply:
    """`ask`, for a running event loop."""
    opened = await asyncio.to_thread(open_folder, Path(workspace), user, roles, now, apply)
    try:
        engines = build_engines(engine, models or ModelSettings())
    except SetupError as error:
        raise BadInput(str(error)) from None
    async with engines:
        return await attempt(instruction, opened, engines.chain)


def read_policy(workspace: Folder, *, now: datetime | str | None = None) -> list[Rulebook]:
    """Each job's conditions and figures as the workspace's documents state them, and the passages not understood."""

    async def read(opened: ReplayWorkspace) -> list[Rulebook]:
        return await describe(await Shop.open(opened))

    try:
        return asyncio.run(read(open_folder(Path(workspace), None, None, now, apply=False)))
    except WorkspaceError as error:
        raise BadInput(f"{error.message}.") from None


def open_folder(
    folder: Path, user: str | None, roles: Sequence[str] | None, now: datetime | str | None, apply: bool
) -> ReplayWorkspace:
    """A plain folder, or a saved case, whose caller and clock are then the defaults."""
    is_case = cases.is_case(folder)
    case = cases.load(folder) if is_case else cases.Metadata(instruction="none")
    if user in (None, case.actor_id):
        user, roles = case.actor_id, roles or case.roles
    if roles and not user:
        raise BadInput("Roles need a user to hold them.")
    try:
        clock = datetime.fromisoformat(now.strip()) if isinstance(now, str) else now or case.context_date
    except ValueError:
        raise BadInput(f"{now!r} is not an ISO date, such as 2026-03-01 or 2026-03-01T09:30:00Z.") from None
    case = case.model_copy(update={"actor_id": user, "roles": cases.split_roles(roles), "context_date": clock})
    return replay.open_workspace(folder / cases.WORKSPACE if is_case else folder, case, is_case, apply)
