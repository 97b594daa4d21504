"""The `/bin/sql` tool: safe values, paging, and a schema that is discovered rather than assumed."""

import asyncio
import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.workspace import Workspace
from bitgn_agent.shop.memo import Memo

TOOL = "/bin/sql"
MAX_ROWS = 30_000
_CUT = re.compile(r"^warning:.*truncated.*\n?\Z", re.M)

Row = dict[str, str]


class ToolDown(Abstain):
    """A tool failed for a reason other than the query, so an incident note may know a way round."""


def quoted(value: str) -> str:
    """A string literal."""
    return "'" + value.replace("\0", "").replace("'", "''") + "'"


def one_of(values: Iterable[str]) -> str:
    """A list of string literals for `in`."""
    return "(" + ", ".join(map(quoted, values)) + ")"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Table:
    """A table, with its real column for each of our names; all are quoted."""

    name: str
    columns: Mapping[str, str]

    def __getitem__(self, ours: str) -> str:
        return self.columns[ours]

    def select(self, where: str = "1", *only: str) -> str:
        """A query in a fixed order, whose header holds our names."""
        wanted = ", ".join(f"{self[ours]} as {_name(ours)}" for ours in only or self.columns)
        return f"select {wanted} from {self.name} where {where} order by 1"


class Sql:
    """Read-only queries for one trial. `flags` come from the `incident` note, which answers then cite."""

    def __init__(self, workspace: Workspace, memo: Memo) -> None:
        self.workspace, self.memo = workspace, memo
        self.flags: tuple[str, ...] = ()
        self.incident: str | None = None

    async def rows(self, query: str) -> list[Row]:
        """All rows of an ordered query, however many pages they take."""
        return await self.memo.get(("sql", query), lambda: self._all(query))

    async def table(self, what: str, needed: Mapping[str, str], optional: Mapping[str, str] | None = None) -> Table:
        """The narrowest table with a column for each needed pattern. Of several columns, the shortest name wins."""
        schema = await self.rows("select name, sql from sqlite_schema where type in ('table', 'view') order by name")
        for name, columns in sorted(((t["name"], _columns(t["sql"])) for t in schema), key=lambda t: len(t[1])):
            found = {
                ours: _name(min(fitting, key=len))
                for ours, pattern in {**needed, **(optional or {})}.items()
                if (fitting := [column for column in columns if re.search(pattern, f"{name}.{column}", re.I)])
            }
            if needed.keys() <= found.keys():
                return Table(_name(name), found)
        raise Abstain(f"the database has no table that looks like {what}")

    async def _all(self, query: str) -> list[Row]:
        first, cut = await self._page(query)
        if not cut:
            return first
        total = int((await self._page(f"select count(*) as n from ({query})"))[0][0]["n"])
        if total > MAX_ROWS or not first:
            raise Abstain(f"a query has {total:,} rows, and the limit is {MAX_ROWS:,}")
        starts = range(len(first), total, len(first))
        pages = await asyncio.gather(*(self._page(f"{query} limit {len(first)} offset {start}") for start in starts))
        return first + [row for page, _ in pages for row in page]

    async def _page(self, query: str) -> tuple[list[Row], bool]:
        output = await self.workspace.query(TOOL, self.flags, query)
        if output.exit_code:
            failure = Abstain if "logic error" in output.stderr else ToolDown
            raise failure(f"{TOOL} failed: {output.stderr.strip()[:200]}")
        text, cuts = _CUT.subn("", output.stdout)
        try:
            return list(csv.DictReader(io.StringIO(text), restval="")), bool(cuts)
        except csv.Error as error:
            raise Abstain(f"{TOOL} did not print CSV: {error}") from None


def _columns(create: str) -> list[str]:
    body = re.sub(r"\([^()]*\)", "", create.partition("(")[2].rpartition(")")[0])
    names = (part.split()[0].strip('"`[]') for part in body.split(",") if part.strip())
    return [name for name in names if name.upper() not in ("PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "CONSTRAINT")]
