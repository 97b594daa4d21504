"""Which family each task of a run belongs to."""

from itertools import cycle, islice

from bitgn_agent.arena.bundle import table
from bitgn_agent.arena.posing import SQL

MAX_TASKS = 10_000


def schedule(benchmark: str, tasks: int | None = None) -> list[str]:
    """The families of t01, t02 and on, whatever the seed: each once, then the rest of its share evenly spread."""
    shares: dict[str, int] = table("mix")["sql" if benchmark == SQL else "shop"]
    places = [(turn / share, name) for name, share in shares.items() for turn in range(share)]
    order = [name for _, name in sorted(places, key=lambda place: place[0])]
    return list(islice(cycle(order), tasks or (len(order) if benchmark == SQL else 100)))
