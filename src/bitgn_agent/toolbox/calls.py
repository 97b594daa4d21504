"""The raw tools' arguments, named as the platform's calls and fields. The docstrings are what a model reads."""

from typing import Any

from pydantic import ConfigDict, Field, field_validator

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.workspace import NodeKind

_MOST = 1_000_000


class Arguments(Value):
    """An unknown argument is an error, since ignoring one would change a call's meaning."""

    model_config = ConfigDict(extra="forbid")


class Tree(Arguments):
    """Every path below a folder."""

    root: str = "/"
    level: int = Field(default=0, ge=0, le=_MOST)
    """How deep to go; 0 is all the way."""


class List(Arguments):
    """The entries of one folder."""

    path: str = "/"


class Find(Arguments):
    """Paths by file name."""

    name: str
    """A glob on the whole base name, such as `*0042*`."""
    root: str = "/"
    kind: NodeKind = "any"
    limit: int = Field(default=0, ge=0, le=_MOST)


class Search(Arguments):
    """The matching lines of every file below a root, records included."""

    pattern: str
    """An RE2 regular expression, tried on each line. Begin with (?i) to ignore case."""
    root: str = "/"
    limit: int = Field(default=0, ge=0, le=_MOST)


class Stat(Arguments):
    """Whether a path is a file or a folder."""

    path: str


class Read(Arguments):
    """A file, or some of its lines, counted from 1."""

    path: str
    start_line: int = Field(default=0, ge=0, le=_MOST)
    end_line: int = Field(default=0, ge=0, le=_MOST)


class Compute(Arguments):
    """Run one SQLite SELECT of your own, for sums, counts, joins and dates. It changes nothing."""

    sql: str
    paths: tuple[str, ...] = Field(default=(), max_length=8)
    """Loaded as the tables t1, t2, ... A CSV or TSV file keeps its columns. A JSON file, or a folder of them, gives a
    row a file, with the columns `path` and `json` (use `json ->> 'key'` and `json_each`; `json -> 'key'` keeps `true`
    as it is recorded). Each file of a folder is one call of the trial's thousand: to find one record, use `find`."""


class Change(Arguments):
    """What every change may carry."""

    policy: str = ""
    """For a change that the guard has no rule for: the path of the document that prescribes it."""
    quote: str = ""
    """That document's whole sentence, word for word."""


class Exec(Change):
    """Run a tool in /bin; there is no shell. One that only reads runs at once, and one that changes is staged."""

    path: str
    args: tuple[str, ...] = ()
    stdin: str = ""


class Write(Change):
    """Stage creating or replacing a whole file."""

    path: str
    content: str


class Delete(Change):
    """Stage deleting one file."""

    path: str


class Discard(Arguments):
    """Drop every staged change and job result."""


class Skill(Arguments):
    """Read a skill."""

    name: str


class Answer(Arguments):
    """End the task. OUTCOME_OK commits what is staged. If the draft is sent back, mend it and answer again."""

    message: str
    outcome: Outcome
    refs: tuple[str, ...] = ()
    """Absolute paths of the documents and records that the answer rests on."""

    @field_validator("outcome", mode="before")
    @classmethod
    def _spelt_loosely(cls, given: Any) -> Any:
        ending = "_" + str(given).strip().upper().removeprefix("OUTCOME_")
        return next((outcome for outcome in Outcome if outcome.endswith(ending)), given)


RAW: dict[str, type[Arguments]] = {
    kind.__name__.lower(): kind
    for kind in (Tree, List, Find, Search, Stat, Read, Compute, Exec, Write, Delete, Discard, Skill, Answer)
}
