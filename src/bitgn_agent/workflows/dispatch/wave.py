"""A dispatch wave's packages and lanes, read from its tables."""

import re
from dataclasses import dataclass

from bitgn_agent.shop.tables import Row, broken, read_table

MAX_PACKAGES = 300
MAX_LANES = 1_500

# A hint gives words, not figures. These are fitted to graded plans, but for `often` and what is rarer than `unlikely`.
CHANCES = {"never": 0.0, "no": 0.0, "rare": 0.05, "rarely": 0.05, "unlikely": 0.12, "likely": 0.3, "often": 0.5}
LENGTHS = {"short": (1, 2, 3), "medium": (1, 2, 3, 4), "long": (3, 4, 5, 6)}


@dataclass(frozen=True, slots=True, eq=False)
class Lane:
    """A directed link. A trip costs `cents`, and with `chance` takes one of `delays` on top of `eta`."""

    id: str
    start: str
    end: str
    capacity: int
    eta: int
    cents: int
    chance: float = 0.0
    delays: tuple[int, ...] = (0,)


@dataclass(frozen=True, slots=True, eq=False)
class Package:
    """Something to move. A late package keeps its margin, so margins do not bear on the plan."""

    id: str
    start: str
    end: str
    due: int
    line: int = 0


Route = tuple[Lane, ...]
Plan = tuple[tuple[Package, Route], ...]
"""Every package with its route, in loading order."""


def read_packages(text: str, path: str) -> list[Package]:
    """The packages of a table."""
    columns = ("package_id|package", "from_store_id|from", "to_store_id|to", "due_time|due")
    packages = [
        Package(row.text("package_id"), *_ends(row, "from_store_id", "to_store_id"), row.whole("due_time"), row.line)
        for row in read_table(text, path, columns)
    ]
    if len(packages) > MAX_PACKAGES:
        raise broken(path, packages[MAX_PACKAGES].line, f"the limit is {MAX_PACKAGES:,} packages")
    return packages


def read_lanes(text: str, path: str) -> tuple[list[Lane], list[str]]:
    """The lanes of a table that can carry anything, and a note for each hint that was not understood."""
    columns = ("lane_id|lane", "from|origin", "to|destination", "capacity", "eta", "cost_cents", "delay_hint")
    lanes, notes = list[Lane](), []
    for row in read_table(text, path, columns):
        if len(lanes) == MAX_LANES:
            raise broken(path, row.line, f"the limit is {MAX_LANES:,} lanes")
        words = re.findall(r"[a-z]+", row.cells["delay_hint"].lower())
        chance = next((CHANCES[word] for word in words if word in CHANCES), None)
        delays = next((LENGTHS[word] for word in words if word in LENGTHS), LENGTHS["medium"])
        if chance is None:
            chance = CHANCES["likely"]
            notes.append(row.fault("delay_hint", "which is taken to mean that delays are likely").reason)
        figures = row.whole("capacity"), row.whole("eta"), row.whole("cost_cents")
        lanes.append(Lane(row.text("lane_id"), *_ends(row, "from", "to"), *figures, chance, delays))
    return [lane for lane in lanes if lane.capacity], notes


def _ends(row: Row, start: str, end: str) -> tuple[str, str]:
    return row.text(start).casefold(), row.text(end).casefold()
