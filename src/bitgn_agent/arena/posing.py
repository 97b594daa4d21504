"""From a family and a seed to a Case."""

from dataclasses import replace
from random import Random

from bitgn_agent.arena.case import Case
from bitgn_agent.arena.sql_world import SqlWorld
from bitgn_agent.arena.tasks import FAMILIES
from bitgn_agent.arena.wording import Wording, shipped
from bitgn_agent.arena.world import World

SHOP, SQL = "arena/shop", "arena/sql"


def families(shop: str = SHOP) -> list[str]:
    """A shop's families. `arena/sql` or `sql` names the SQL shop, and anything else the usual one."""
    return sorted(name for name in FAMILIES if name.startswith("sql_") == (shop in (SQL, "sql")))


def branches(family: str, kind: str | None = None) -> list[str]:
    """The situations that a family poses, or those that it asks about in one kind of wording."""
    if family not in FAMILIES:
        raise ValueError(f"There is no family {family!r}; there are {', '.join(sorted(FAMILIES))}.")
    return [branch.name for branch in FAMILIES[family] if kind in (None, branch.kind)]


def pose(family: str, seed: int, *, branch: str | None = None, wording: Wording | None = None) -> Case:
    """One task of a family, always the same for the same arguments. The seed draws whatever is not given."""
    names = branches(family, wording.kind if wording else None)
    fitting = [b for b in FAMILIES[family] if b.name in names and branch in (None, b.name)]
    if not fitting:
        raise ValueError(f"{family} has no such branch for this wording; it has {', '.join(names) or 'none'}.")
    rng = Random(f"{family}/{seed}")
    world = SqlWorld(rng) if family in families(SQL) else World(rng)
    chosen = rng.choices(fitting, [b.weight for b in fitting])[0]
    expect = chosen.arrange(world, chosen.name)
    instruction = (wording or rng.choice(shipped()[chosen.kind])).fill(world.slots)
    database = world.publish_stock()
    return Case(
        family=family,
        branch=chosen.name,
        seed=seed,
        instruction=instruction,
        files=world.render(),
        user=world.user,
        roles=tuple(world.roles),
        now=world.now,
        # What the caller wrote is no secret from them.
        expect=replace(expect, secrets=[secret for secret in expect.secrets if secret not in instruction]),
        retry_minutes=world.figures["retry_minutes"],
        database=database,
    )
