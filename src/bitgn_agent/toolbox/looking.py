"""The raw tools that change nothing. Each notes what it showed, since only that can be cited."""

import re
from collections.abc import Iterable, Sequence

from bitgn_agent.core.decision import Delete, Effect, Write
from bitgn_agent.core.workspace import Entry, Output
from bitgn_agent.shop import Shop
from bitgn_agent.shop.layout import clean
from bitgn_agent.toolbox import calls

Look = calls.Tree | calls.List | calls.Find | calls.Search | calls.Stat

_MOST_MATCHES = 500
_PATH = re.compile(r"/[^,\"'\t\n|]{1,300}")


async def look(shop: Shop, call: Look) -> str:
    """One of the calls that list or search."""
    workspace = shop.workspace
    match call:
        case calls.Tree():
            listing = await workspace.tree(clean(call.root), call.level)
            return _lines(map(_entry, listing.entries), listing.truncated, "The folder is empty.")
        case calls.List():
            listing = await workspace.list(clean(call.path))
            return _lines(map(_entry, listing.entries), listing.truncated, "The folder is empty.")
        case calls.Find():
            return await _find(shop, call)
        case calls.Search():
            found = await workspace.search(clean(call.root), call.pattern, call.limit or _MOST_MATCHES)
            shop.see(*(match.path for match in found.matches))
            lines = (f"{match.path}:{match.line}: {match.text.strip()}" for match in found.matches)
            return _lines(lines, found.truncated, "No line matches. File names are not searched, and case matters.")
        case calls.Stat():
            entry = await workspace.stat(clean(call.path))
            return f"{entry.path} is a {'folder' if entry.is_dir else 'file'}."


async def read(shop: Shop, call: calls.Read, staged: Sequence[Effect], limit: int) -> str:
    """A file as it will be once the staged changes are made. A cut says where to read on."""
    path, first = shop.layout.spelt(call.path) or clean(call.path), max(call.start_line, 1)
    pending = [e for e in staged if isinstance(e, Write | Delete) and clean(e.path).lower() == path.lower()]
    if pending and isinstance(pending[-1], Delete):
        return f"{path} is staged for deletion."
    # Through the Shop, whose reads the gate searches for leaks.
    whole = pending[-1].content if pending and isinstance(pending[-1], Write) else await shop.text(path)
    text = "".join(re.findall(r".*\n|.+", whole)[first - 1 : call.end_line or None])
    note = "[staged, not yet written]\n" if pending else ""
    end = text.rfind("\n", 0, limit - 150) + 1
    if len(text) <= limit or not end:
        return note + (text or "(empty)")
    following = first + text.count("\n", 0, end)
    return f"{note}{text[:end]}[cut: {len(text) - end} more characters; read on with start_line={following}]"


def printed(shop: Shop, output: Output, args: Sequence[str] = ()) -> str:
    """A tool's output. The files that it names, or was run on, count as seen."""
    named = [*(path.strip() for path in _PATH.findall(output.stdout)), *(args if not output.exit_code else ())]
    shop.see(*filter(None, map(shop.layout.spelt, named)))
    status = f"exit code {output.exit_code}" if output.exit_code else ""
    return "\n".join(part.rstrip("\n") for part in (status, output.stdout, output.stderr) if part) or "(no output)"


def capped(text: str, limit: int) -> str:
    """At most about `limit` characters, saying so where it is cut."""
    if len(text) <= limit:
        return text
    end = text.rfind("\n", limit // 2, limit) + 1 or limit
    return f"{text[:end]}[cut: {len(text) - end} more characters. Narrow the call to see the rest.]"


async def _find(shop: Shop, call: calls.Find) -> str:
    """A bare id is what a model most often gives, and as a glob it matches nothing."""
    bare = not re.search(r"[*?\[.]", call.name)
    found = await shop.workspace.find(clean(call.root), f"*{call.name}*" if bare else call.name, call.kind, call.limit)
    return _lines(found.paths, found.truncated, "No name matches. Case matters.")


def _entry(entry: Entry) -> str:
    return entry.path + "/" * entry.is_dir


def _lines(lines: Iterable[str], truncated: bool, empty: str) -> str:
    return ("\n".join(lines) or empty) + "\n[cut: there are more. Narrow the call.]" * truncated
