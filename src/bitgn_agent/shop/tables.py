"""Tables as people and spreadsheets save them: read by header, or refused with the line and the cause."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from bitgn_agent.core.decision import Abstain

MAX_CHARACTERS = 8_000_000
MAX_ROWS = 50_000
MAX_TITLE_LINES = 50
MAX_HEADER = 10_000
SEPARATORS = "\t,;|"

_WHOLE = re.compile(r"\+?([0-9]{1,15})(?:[.,]0{1,6})?")
_GROUPED = re.compile(r"\+?[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:\1[0-9]{3}){0,3}(?=(?:(?!\1)[.,]0{1,6})?$)")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,15}(?:[.,][0-9]{1,20})?(?:[eE][-+]?[0-9]{1,2})?")
_DOTTED_DATE = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4})")
_RULE = re.compile(r"[-:=]*|```\w*")


def broken(path: str, line: int, cause: str) -> Abstain:
    """The refusal of a file, in one shape for every reader."""
    return Abstain(f"{path}, line {line}: {cause}.")


def quoted(text: str) -> str:
    """Outside text made short and printable, for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def plain_text(text: str, path: str, limit: int) -> str:
    """Text without a byte-order mark and with Unix line ends. Refuses what is too long, or is not text."""
    if len(text) > limit:
        raise Abstain(f"{path} has {len(text):,} characters, and the limit is {limit:,}.")
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise broken(path, text.count("\n", 0, text.index("\0")) + 1, "this is not UTF-8 text; save it as UTF-8")
    return text


@dataclass(frozen=True, slots=True)
class Row:
    """The wanted cells of one row. Each getter refuses a cell that it cannot read in exactly one way."""

    path: str
    line: int
    cells: Mapping[str, str]

    def fault(self, column: str, cause: str) -> Abstain:
        """The refusal of one cell."""
        return broken(self.path, self.line, f"{column} is {quoted(self.cells[column])}, {cause}")

    def text(self, column: str) -> str:
        """A cell that must be filled."""
        if not self.cells[column]:
            raise broken(self.path, self.line, f"{column} is empty")
        return self.cells[column]

    def whole(self, column: str) -> int:
        """A number from 0 up, with or without thousands separators or a fraction of zero."""
        cell, readings = self.text(column), set()
        if found := _WHOLE.fullmatch(cell):
            readings.add(int(found[1]))
        if found := _GROUPED.match(cell):
            readings.add(int(re.sub(r"\D", "", found[0])))
        if len(readings) != 1:
            cause = "which reads two ways; write digits only" if readings else "not a whole number from 0 up"
            raise self.fault(column, cause)
        return readings.pop()

    def decimal(self, column: str) -> float | None:
        """A number with a decimal point or comma, or None for an empty cell."""
        if not (cell := self.cells[column].replace("−", "-")):
            return None
        if not _DECIMAL.fullmatch(cell):
            raise self.fault(column, "not a number")
        return float(cell.replace(",", "."))

    def moment(self, column: str) -> datetime:
        """A date with a time of day."""
        if found := parse_moment(self.text(column)):
            return found
        raise self.fault(column, "not a date and time such as 2024-09-10T04:31:44Z")


def parse_moment(text: str) -> datetime | None:
    """An ISO or `31.12.2024 23:59` time, in UTC unless it names a zone. None for a bare date, or `01/02/2024`."""
    text = _DOTTED_DATE.sub(r"\3-\2-\1", text.upper().removesuffix(" UTC")).replace("/", "-")
    try:
        found = datetime.fromisoformat(text)
        found = found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return found if len(text) > len("2024-12-31") else None


def read_table(text: str, path: str, columns: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """The rows under the first header that has `columns`; the first of them identifies a row.

    A column is `name` or `name|other name`. A missing `optional` column reads as empty cells.
    """
    lines = io.StringIO(plain_text(text, path, MAX_CHARACTERS))
    start, separator, header = _header(lines, path, columns)
    places = {column.partition("|")[0]: _place(column, header, path, start) for column in (*columns, *optional)}
    key, first_seen = next(iter(places)), dict[str, int]()
    for line, cells in _records(lines, separator, path, start):
        if len(cells) != len(header) and _is_ragged(cells, header):
            raise broken(path, line, f"the row has {len(cells)} cells and the header has {len(header)}")
        row = Row(path, line, {name: "" if at is None else cells[at] for name, at in places.items()})
        if _heading(row.cells[key]) == header[places[key] or 0]:
            continue  # the header again, where two exports were joined
        if first_seen.setdefault(row.text(key), line) != line:
            raise row.fault(key, f"as on line {first_seen[row.cells[key]]}")
        if len(first_seen) > MAX_ROWS:
            raise broken(path, line, f"the limit is {MAX_ROWS:,} rows")
        yield row
    if not first_seen:
        raise broken(path, start, "the header has no rows under it")


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def _header(lines: Iterator[str], path: str, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and headings. Consumes the lines up to it."""
    wanted = {column: set(map(_heading, column.split("|"))) for column in columns}
    nearest, lacking = 1, list(columns)
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES + 1), 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:MAX_HEADER]], delimiter=separator, skipinitialspace=True), [])
            header = list(map(_heading, cells))
            missing = [column for column, names in wanted.items() if names.isdisjoint(header)]
            if not missing:
                return number, separator, header
            if len(missing) < len(lacking):
                nearest, lacking = number, missing
    raise broken(path, nearest, f"no header has the columns {', '.join(c.partition('|')[0] for c in lacking)}")


def _place(column: str, header: list[str], path: str, line: int) -> int | None:
    for name in column.split("|"):
        if header.count(_heading(name)) > 1:
            raise broken(path, line, f"the header has {name} twice")
        if _heading(name) in header:
            return header.index(_heading(name))
    return None


def _records(lines: Iterator[str], separator: str, path: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the line on which it starts. Rules and `# comments` hold nothing."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any("\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in raw):
                raise broken(path, line, "a quote is opened and swallows the rows after it")
            if not _RULE.fullmatch("".join(cells)) and not (cells[0].startswith("#") and not any(cells[1:])):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise broken(path, line, str(error)) from error


def _is_ragged(cells: list[str], header: list[str]) -> bool:
    """Whether a difference in length is more than trailing separators. A lost cell would shift the others."""
    return any(cells[len(header) :]) or any(header[len(cells) :])


def inert(value: object) -> str:
    """Text that stays in its cell, and that a spreadsheet will not run."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())
    return "'" + text if text.startswith(tuple('=+-@"＝＋－＠')) else text
