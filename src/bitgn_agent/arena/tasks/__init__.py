"""The task generators. Importing a module registers its families."""

from bitgn_agent.arena.tasks import baskets, discounts, payments
from bitgn_agent.arena.tasks.registry import FAMILIES

__all__ = ["FAMILIES", "baskets", "discounts", "payments"]
