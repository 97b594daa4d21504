"""The SQL shop's `/bin/sql`: read-only SQLite over a snapshot of the trial's start, printed as CSV."""

import csv
import io
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bitgn_agent.core.workspace import Output

MAX_ROWS = 100
MAX_STEPS = 20_000_000
MAX_VALUE_BYTES = 1_000_000
_USAGE = "Usage: sql [--tmpdir <dir>] [query]\nRuns a read-only SQLite query from the argument or stdin; prints CSV.\n"


@dataclass(frozen=True)
class Database:
    """Tables, each as its definition and its rows. With a `tmpdir`, queries fail unless they name that folder."""

    tables: Mapping[str, tuple[str, Sequence[Sequence[Any]]]]
    tmpdir: str = ""

    def run(self, args: Sequence[str], stdin: str) -> Output:
        """What the tool prints for these arguments."""
        words = [part for word in args[:1] for part in re.split(r"(?<=^--tmpdir)=", word)] + list(args[1:])
        if words[:1] in (["--help"], ["-h"]):
            return Output(stdout=_USAGE)
        folder, words = ("".join(words[1:2]), words[2:]) if words[:1] == ["--tmpdir"] else ("/tmp", words)
        if self.tmpdir and folder.rstrip("/") != self.tmpdir:
            return Output(1, stderr=f"sql: write {folder}/ecom-sql-spool: no space left on device\n")
        try:
            rows = self._query(" ".join(words) or stdin)
        except (sqlite3.Error, ValueError) as error:
            return Output(1, stderr=f"SQL logic error: {error}\n")
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows[: MAX_ROWS + 1])
        if len(rows) > MAX_ROWS + 1:
            text.write(f"warning: result truncated at {MAX_ROWS} rows\n")
        return Output(stdout=text.getvalue())

    @cached_property
    def _image(self) -> bytes:
        with closing(sqlite3.connect(":memory:")) as db:
            for name, (columns, rows) in self.tables.items():
                db.execute(f"CREATE TABLE {name} ({columns})")
                if rows:
                    db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)
            db.commit()
            return db.serialize()

    def _query(self, text: str) -> list[Sequence[Any]]:
        """The header and first rows of the last statement, run on a copy so that nothing can outlast the call."""
        if not text.strip():
            raise ValueError("expected a query")
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(self._image)
            db.execute("PRAGMA query_only = ON")
            db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            db.set_progress_handler(lambda: 1, MAX_STEPS)
            cursor = db.cursor()
            for statement in _statements(text):
                cursor.execute(statement)
            return [[column[0] for column in cursor.description or ()], *cursor.fetchmany(MAX_ROWS + 1)]


def _statements(text: str) -> Iterator[str]:
    statement = ""
    for piece in text.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            if statement.strip("; \t\r\n"):
                yield statement
            statement = ""
    if statement:
        yield statement[:-1]
