"""Products as people describe them, from the descriptions that the catalogue's data keeps beside each."""

from bitgn_agent.arena.bundle import table
from bitgn_agent.arena.world import Record, World


def one_product(w: World, physical: bool = False) -> tuple[Record, str]:
    """A product, and a description that fits it alone."""
    family = w.rng.choice([f for f in table("catalogue")["family"] if not (physical and f.get("digital"))])
    variant = w.rng.choice(family["variants"])
    return w.product(f"{family['sku']}-{variant['sku']}"), w.rng.choice(variant["said"])


def two_products(w: World) -> tuple[list[Record], str]:
    """Two physical products of one family, in any order, and a description that fits both and no other."""
    family = w.rng.choice([f for f in table("catalogue")["family"] if "pairs" in f])
    said, variants = w.rng.choice(list(family["pairs"].items()))
    return [w.product(f"{family['sku']}-{variant}") for variant in w.rng.sample(variants, 2)], said
