"""The first wave of every trial: who asks, when, and what the workspace holds."""

import asyncio
import re
from datetime import UTC, datetime

from bitgn_agent.core.workspace import NotFound, Workspace
from bitgn_agent.shop.layout import Layout
from bitgn_agent.shop.records import Actor, plain


def moment(text: object) -> datetime | None:
    """An ISO timestamp, taken as UTC where it names no zone."""
    try:
        at = datetime.fromisoformat(str(text).strip())
    except ValueError:
        return None
    return at if at.tzinfo else at.replace(tzinfo=UTC)


def parse_actor(printed: str) -> Actor:
    """The caller from the output of `/bin/id`. Whoever it does not show to be more is a guest."""
    fields = {key.strip().lower(): value.strip() for key, _, value in (x.partition(":") for x in printed.splitlines())}
    user, roles = fields.get("user", ""), tuple(re.findall(r"[\w-]+", fields.get("roles", "")))
    held = set(map(plain, roles))
    if not user or not held or held & {"guest", "anonymous"}:
        return Actor(user or "anonymous", "guest", roles)
    return Actor(user, "customer" if "customer" in held and "employee" not in held else "employee", roles)


async def look_around(workspace: Workspace) -> tuple[Layout, Actor, datetime | None]:
    """The layout, the caller and the shop's clock."""
    agents_md, files, who, when = await asyncio.gather(
        _agents_md(workspace), _files(workspace, "/"), _printed(workspace, "/bin/id"), _printed(workspace, "/bin/date")
    )
    if agents_md is None:
        other = next((path for path in files if path.lower() == "/agents.md"), None)
        agents_md = (await workspace.read(other)).content if other else ""
    return Layout(agents_md, files), parse_actor(who), moment(when)


async def _agents_md(workspace: Workspace) -> str | None:
    try:
        return (await workspace.read("/AGENTS.MD")).content
    except NotFound:
        return None


async def _printed(workspace: Workspace, tool: str) -> str:
    try:
        return (await workspace.query(tool)).stdout
    except NotFound:
        return ""


async def _files(workspace: Workspace, root: str) -> list[str]:
    """Whether a tree has a cap is unknown, so one that was cut is fetched a folder at a time."""
    tree = await workspace.tree(root)
    if not tree.truncated:
        return [entry.path for entry in tree.entries if not entry.is_dir]
    entries = (await workspace.list(root)).entries
    below = await asyncio.gather(*(_files(workspace, entry.path) for entry in entries if entry.is_dir))
    return [entry.path for entry in entries if not entry.is_dir] + [path for paths in below for path in paths]
