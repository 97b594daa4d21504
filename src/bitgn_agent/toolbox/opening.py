"""What a model is shown before its first step, read in one wave."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.workspace import WorkspaceError
from bitgn_agent.guard import is_read_only
from bitgn_agent.policy.documents import read
from bitgn_agent.shop import Shop

HELP_SECONDS = 4.0
_MOST_TOOLS, _MOST_DOCUMENTS, _MOST_ENTRIES, _LISTED_WHOLE = 40, 200, 30, 12
_MOST_UNTITLED, _OPENING_CHARS = 10, 160
_HELP_CHARS, _POLICY_CHARS = 1500, 16000


async def opening(shop: Shop, instruction: str, obstacle: str = "") -> str:
    """What varies least comes first, which lengthens the prefix that a provider can cache."""
    layout = shop.layout
    security, titles, *helps = await asyncio.gather(
        _security(shop), _titles(shop), *(_help(shop, tool) for tool in layout.tools[:_MOST_TOOLS])
    )
    listed = {*layout.documents, *layout.tools}
    files = [path for path in layout.files if path not in listed]
    sections = {
        "tools": "\n\n".join(helps),
        "documents": titles,
        "security_policy": security,
        "agents_md": f"{layout.spelt('/AGENTS.MD') or ''}\n{layout.agents_md[:_POLICY_CHARS]}",
        "other_files": "\n".join(outline(files)),
        "caller": f"user: {shop.actor.id}\nroles: {', '.join(shop.actor.roles)}\ndate: {_today(shop)}",
        "why_code_could_not_decide": obstacle[:600],
    }
    shown = [f"<{name}>\n{text.strip()}\n</{name}>" for name, text in sections.items() if text.strip()]
    return "\n\n".join([*shown, f"The request, from here to the end of this message:\n{instruction}"])


def outline(files: Sequence[str], depth: int = 1) -> list[str]:
    """Small folders whole, and large ones as a count with an example."""
    groups = defaultdict(list)
    for path in files:
        groups["/".join(path.split("/")[: depth + 1])].append(path)
    lines = []
    for folder, paths in list(groups.items())[:_MOST_ENTRIES]:
        if len(paths) <= _LISTED_WHOLE:
            lines += paths
        elif depth == 1 and any(path.count("/") > 2 for path in paths):
            lines += outline(paths, 2)
        else:
            lines.append(f"{folder}/: {len(paths)} files, such as {paths[-1]}")
    return lines + [f"... and {len(groups) - _MOST_ENTRIES} more entries"] * (len(groups) > _MOST_ENTRIES)


def _today(shop: Shop) -> str:
    try:
        return f"{shop.now.isoformat().replace('+00:00', 'Z')} ({shop.now:%A})"
    except Abstain:
        return "unknown"


async def _security(shop: Shop) -> str:
    try:
        document = await policy.document(shop, "security")
    except (Abstain, WorkspaceError):
        return ""
    return f"{document.path}\n{document.text}" if document and len(document.text) <= _POLICY_CHARS else ""


async def _titles(shop: Shop) -> str:
    try:
        headings = (await shop.workspace.search("/docs", "^# ")).matches
    except WorkspaceError:
        headings = ()
    titles = {match.path: match.text[2:120].strip() for match in reversed(headings)}
    documents = shop.layout.documents
    untitled = [path for path in documents if path.startswith("/docs/") and path not in titles][:_MOST_UNTITLED]
    with suppress(Abstain, WorkspaceError):
        for document in await read(shop, untitled):
            titles[document.path] = " ".join(document.text[:_OPENING_CHARS].split()) + "..."
    lines = [f"{path}: {titles[path]}" if path in titles else path for path in documents[:_MOST_DOCUMENTS]]
    return "\n".join(lines + [f"... and {len(documents) - len(lines)} more"] * (len(documents) > len(lines)))


async def _help(shop: Shop, tool: str) -> str:
    if not is_read_only(tool, ["--help"]):
        return tool
    try:
        async with asyncio.timeout(HELP_SECONDS):
            output = await shop.workspace.query(tool, ["--help"])
    except (TimeoutError, WorkspaceError):
        return f"$ {tool} --help\n(no reply)"
    return f"$ {tool} --help\n{(output.stdout + output.stderr).strip()[:_HELP_CHARS]}"
