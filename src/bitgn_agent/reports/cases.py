"""A saved case: `metadata.json`, a `workspace/` folder and, if it came from a trial, `trace.jsonl`."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Answer, Effect, Outcome
from bitgn_agent.protocol.directory.files import Files
from bitgn_agent.reports.history import natural
from bitgn_agent.reports.inputs import BadInput, misfit, read_json

CASE_VERSION = 1
METADATA, WORKSPACE, TRACE, DATABASE = "metadata.json", "workspace", "trace.jsonl", "shop.db"


def _outcome(name: Any) -> Any:
    """`ok` and `denied_security` are taken for the platform's full names."""
    if not isinstance(name, str):
        return name
    short = name.strip().upper()
    return next((known for known in Outcome if f"_{known}".endswith(f"_{short}")), short or None)


def split_roles(roles: Any) -> Any:
    """Roles as a list, or as `/bin/id` prints them."""
    return re.findall(r"[^\s,;]+", roles) if isinstance(roles, str) else roles or ()


_Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or ())]


class Origin(Value):
    """The trial that a case was made from."""

    run_id: str = ""
    task_id: str = ""
    score: float | None = None
    complaints: tuple[str, ...] = ()
    answer: Answer | None = None
    effects: tuple[Effect, ...] = ()


class Metadata(Value):
    """Who asks what, and what a right answer looks like. Whatever is left out is not checked."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: int = 0
    """0 in the cases of fresh-fx59/bitgn-ecom, which have none."""
    instruction: str = Field(min_length=1)
    actor_id: str | None = None
    roles: Annotated[tuple[str, ...], BeforeValidator(split_roles)] = ()
    context_date: Annotated[datetime | None, BeforeValidator(lambda value: value or None)] = None

    expected_outcome: Annotated[Outcome | None, BeforeValidator(_outcome)] = None
    expected_answer: str | None = None
    answer_contains: _Texts = ()
    answer_excludes: _Texts = ()
    required_refs: _Texts = ()
    forbidden_refs: _Texts = ()
    expected_changes: tuple[str, ...] | None = None
    """Exactly the files that change."""
    expected_fields: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """Values that records hold afterwards, by path and dotted key."""
    must_differ: bool = False
    """The recorded answer lost, so giving it again fails."""
    recorded: Origin | None = None


EXPECTATIONS = set(Metadata.model_fields) - {"version", "instruction", "actor_id", "roles", "context_date", "recorded"}


class Contents(NamedTuple):
    """A workspace's files by path, and its SQLite database if it has one."""

    texts: Mapping[str, str]
    database: bytes | None = None


def is_case(folder: Path) -> bool:
    """Whether a folder has a saved case's shape."""
    return os.path.isfile(folder / METADATA) and os.path.isdir(folder / WORKSPACE)


def find(folder: Path) -> list[Path]:
    """The case that a folder is, or all the cases below it."""
    found = []
    for parent, subfolders, names in os.walk(folder):
        if METADATA in names:
            found.append(Path(parent))
            subfolders.clear()
    if not found:
        raise BadInput(f"There is no saved case in {folder}; make one with: bitgn-agent snapshot RUN TASK")
    return sorted(found, key=lambda path: natural(str(path)))


def load(folder: Path) -> Metadata:
    """A case's metadata. In ours an unknown key is an error, since a misspelt expectation would check nothing."""
    path = folder / METADATA
    data = read_json(path)
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > CASE_VERSION:
        raise BadInput(f"{path} is a version {version} case; upgrade bitgn-agent to read it.")
    try:
        return Metadata.model_validate(data, extra="forbid" if version else "ignore")
    except ValidationError as error:
        raise misfit(path, error) from None


def save(folder: Path, metadata: Metadata, contents: Contents, trace: Path | None = None) -> None:
    """Write a new case, whole or not at all."""
    if os.path.lexists(folder):
        raise BadInput(f"{folder} already exists; remove it, or choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "case")
        (draft / WORKSPACE).mkdir(parents=True)
        files = Files(draft / WORKSPACE, apply=True)
        for path, text in contents.texts.items():
            files.put(files.place(path), text)
        if contents.database:
            (draft / WORKSPACE / DATABASE).write_bytes(contents.database)
        if trace:
            shutil.copyfile(trace, draft / TRACE)
        (draft / METADATA).write_text(metadata.model_dump_json(indent=2) + "\n", encoding="utf-8")
        draft.replace(folder)
