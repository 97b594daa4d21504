"""`/bin/sql`: read-only queries over SQLite files, answered as the platform answers them."""

import csv
import io
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from bitgn_agent.core.workspace import Output

MAX_ROWS = 100
MAX_SECONDS = 5
MAX_QUERY_CHARS = 200_000
MAX_VALUE_BYTES = 2**20
USAGE = "Usage: sql [query]\nRuns a read-only SQLite query, given as an argument or on stdin, and prints CSV.\n"
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_PRAGMAS = ("table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list")
_OBJECTS = (
    "SELECT type, name, sql FROM sqlite_schema WHERE type != 'trigger' AND sql NOT NULL AND name NOT GLOB 'sqlite_*'"
)


class Sql:
    """The tables of all the files as one database, copied into memory by the first query."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = sorted(files)
        self._image: bytes | None = None

    def run(self, args: Sequence[str], stdin: str) -> Output:
        """Run the query in the arguments, or else on stdin. Of several statements, the last one's rows come back."""
        if args[:1] in (["--help"], ("--help",)):
            return Output(stdout=USAGE)
        skipped = 2 if list(args[:1]) == ["--tmpdir"] else int(bool(args) and args[0].startswith("--tmpdir="))
        text = " ".join(args[skipped:]) or stdin
        if not text.strip() or len(text) > MAX_QUERY_CHARS:
            return Output(1, stderr=f"sql: expected a query of at most {MAX_QUERY_CHARS} characters\n")
        try:
            rows = self._rows(text)
        except (sqlite3.Error, ValueError) as error:
            return Output(1, stderr=f"SQL logic error: {error}\n")
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows(
            [_cell(value) for value in row] for row in rows[: MAX_ROWS + 1]
        )
        warning = f"warning: result truncated at {MAX_ROWS} rows\n" if len(rows) > MAX_ROWS + 1 else ""
        return Output(stdout=table.getvalue() + warning)

    def _rows(self, text: str) -> list[Sequence[object]]:
        self._image = self._image or _merge(self._files)
        deadline, rows = time.monotonic() + MAX_SECONDS, list[Sequence[object]]()
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(self._image)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            db.execute("PRAGMA query_only = ON")
            db.set_authorizer(_authorise)
            db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            for statement in _statements(text):
                if (cursor := db.execute(statement)).description:
                    rows = [[column[0] for column in cursor.description], *cursor.fetchmany(MAX_ROWS + 1)]
        return rows


def _merge(files: Sequence[Path]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as merged:
        merged.execute("PRAGMA user_version = 1")  # A database without a page can't be serialised.
        for file in files:
            try:
                # Immutable, so that SQLite leaves no lock or journal file in the folder.
                with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro&immutable=1", uri=True)) as source:
                    _copy(source, merged)
            except sqlite3.Error as error:
                raise ValueError(f"{file.name}: {error}") from None
        merged.commit()
        return merged.serialize()


def _copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    for kind, name, definition in source.execute(_OBJECTS).fetchall():
        target.execute(definition)
        if kind == "table":
            table = _quoted(name)
            columns = [_quoted(column[1]) for column in source.execute(f"PRAGMA table_info({table})")]
            rows = source.execute(f"SELECT {', '.join(columns)} FROM {table}")
            target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _authorise(action: int, subject: str | None, *_: str | None) -> int:
    # SQLite asks to update its own schema table when it first sets up json_each and its like.
    internal = (action, subject) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    describes = action == sqlite3.SQLITE_PRAGMA and (subject or "").lower() in _PRAGMAS
    return sqlite3.SQLITE_OK if action in _READS or internal or describes else sqlite3.SQLITE_DENY


def _statements(text: str) -> Iterator[str]:
    statement = ""
    for piece in text.split(";", 1000):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement[:-1]


def _cell(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value
