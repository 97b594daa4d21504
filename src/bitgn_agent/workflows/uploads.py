"""Finds the file that a request means by a path, a folder, or "the upload"."""

import posixpath

from bitgn_agent import policy
from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop import Shop


async def find_upload(shop: Shop, path: str | None, *hints: str) -> str:
    """The file at `path`, or the only one below it. Among several, the only one with a hint in its path."""
    if path and (file := shop.layout.spelt(path)):
        return file
    folder = path or await policy.upload_root(shop)
    found = [p for p in shop.layout.under(folder) if posixpath.basename(p).lower() not in ("readme.md", "agents.md")]
    if not found:
        raise Abstain(f"There is no file at or under {folder}.")
    hinted = [p for p in found if any(hint in p[len(folder) :].lower() for hint in hints)] or found
    if len(hinted) > 1:
        raise Abstain(f"{folder} holds {len(hinted)} files that could be meant, such as {hinted[0]}; name one.")
    return hinted[0]
