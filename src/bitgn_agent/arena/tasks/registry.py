"""The list of generators. Each arranges a World for one branch of one kind of task, and says what it expects."""

from collections.abc import Callable
from dataclasses import dataclass

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.world import World
from bitgn_agent.core.decision import Outcome

OK, DENIED, CLARIFY, UNSUPPORTED = Outcome.OK, Outcome.DENIED, Outcome.CLARIFY, Outcome.UNSUPPORTED
SECURITY, CHECKOUT, EMPLOYEES = "/docs/security.md", "/docs/checkout.md", "/docs/employees.md"
DISCOUNTS, RETURNS, THREE_DS = "/docs/discounts.md", "/docs/returns.md", "/docs/payments/3ds.md"

Generator = Callable[[World, str], Expect]


@dataclass(frozen=True)
class Branch:
    """One situation, the kind of wording that it is asked in, and how often it comes up within its family."""

    name: str
    kind: str
    weight: int
    arrange: Generator


FAMILIES: dict[str, list[Branch]] = {}


def task(kind: str, family: str = "", /, **weights: int) -> Callable[[Generator], Generator]:
    """Register a generator's branches, under the family of their kind of wording unless another is given."""

    def register(arrange: Generator) -> Generator:
        branches = FAMILIES.setdefault(family or kind.partition(".")[0], [])
        branches += [Branch(name, kind, weight, arrange) for name, weight in weights.items()]
        return arrange

    return register
