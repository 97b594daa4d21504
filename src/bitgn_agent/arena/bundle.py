"""The data files that ship with the arena, read once."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


@cache
def table(name: str) -> dict[str, Any]:
    """A TOML file's content. It is shared between trials, so leave it unchanged."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def pages(folder: str) -> dict[str, str]:
    """The texts below a folder, each by the path that it has in a workspace."""
    root = DATA / folder
    found = sorted(path for path in root.rglob("*") if path.is_file())
    return {f"/{path.relative_to(root).as_posix()}": path.read_text(encoding="utf-8") for path in found}
