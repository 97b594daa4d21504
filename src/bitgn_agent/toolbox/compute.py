"""SQL over workspace files, so that a model need not count or add in its head."""

import asyncio
import csv
import io
import re
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bitgn_agent.core.workspace import NotFound, Output, WorkspaceError
from bitgn_agent.protocol.directory.sql import Sql
from bitgn_agent.shop import Shop
from bitgn_agent.shop.tables import MAX_CHARACTERS, SEPARATORS, plain_text
from bitgn_agent.toolbox.calls import Compute

MAX_FILES = 250
"""Each costs a call, and a trial has about a thousand."""

Table = Sequence[Sequence[object]]
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")


async def compute(shop: Shop, call: Compute) -> Output:
    """The query's rows as CSV."""
    tables = await asyncio.gather(*(_table(shop, path) for path in call.paths))
    return await asyncio.to_thread(_query, call.sql, tables)


async def _table(shop: Shop, path: str) -> Table:
    file = shop.layout.spelt(path)
    if file and not file.endswith(".json"):
        return _rows(plain_text(await shop.text(file), file, MAX_CHARACTERS))
    files = [file] if file else [name for name in shop.layout.under(path) if name.endswith(".json")]
    if not files:
        raise NotFound(f"{path} is neither a file nor a folder of JSON files")
    if len(files) > MAX_FILES:
        raise WorkspaceError("out_of_range", f"{path} holds {len(files)} files, over {MAX_FILES}; search it instead")
    return [("path", "json"), *zip(files, await asyncio.gather(*map(shop.text, files)), strict=True)]


def _rows(text: str) -> Table:
    """The header is the first row of the table's usual width, which skips titles."""
    sample = text[:20_000]
    separator = max(SEPARATORS, key=lambda mark: sum(mark in line for line in sample.split("\n")))
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=separator)]
    except csv.Error as error:
        raise WorkspaceError("invalid_argument", f"the file is not a table: {error}") from None
    rows = [row for row in rows if sum(map(bool, row)) > 1] or [row for row in rows if any(row)]
    if not rows or any(any(row[len(rows[0]) :]) for row in rows):
        raise WorkspaceError("invalid_argument", "the file is not a table with a header; read it instead")
    width = len(rows[0])
    header = [name or f"column{number}" for number, name in enumerate(rows[0], 1)]
    return [header, *([_cell(cell) for cell in (row + [""] * width)[:width]] for row in rows[1:])]


def _cell(text: str) -> object:
    number = _NUMBER.fullmatch(text)
    return text if not number else float(text) if number[2] else int(text)


def _query(sql: str, tables: Sequence[Table]) -> Output:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tables.db")
        try:
            with closing(sqlite3.connect(file)) as database, database:
                for number, (header, *rows) in enumerate(tables, 1):
                    columns = ", ".join('"{}"'.format(str(name).replace('"', '""')) for name in header)
                    database.execute(f"CREATE TABLE t{number} ({columns})")
                    database.executemany(f"INSERT INTO t{number} VALUES ({', '.join('?' * len(header))})", rows)
        except sqlite3.Error as error:
            return Output(1, stderr=f"The files do not load as tables: {error}")
        return Sql([file]).run((), sql)
