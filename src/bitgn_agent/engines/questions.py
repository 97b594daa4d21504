"""The narrow questions that the extractor puts to a model, and how each reply is checked."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from bitgn_agent import policy
from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import PolicyDoubt, ProductDoubt
from bitgn_agent.engines.trial import Trial
from bitgn_agent.models.tools import ToolCall, ToolSpec

T = TypeVar("T")


@dataclass(frozen=True)
class Question(Generic[T]):
    """One thing to ask. `parse` raises ValueError for a reply that the model may mend."""

    prompt: str
    text: str
    tools: Sequence[ToolSpec]
    parse: Callable[[ToolCall], T]


class Choose(Value):
    """Name the products that the description means."""

    skus: tuple[str, ...]


class Conditions(Value):
    """List the checks that the passage adds. None means that it is no rule."""

    conditions: tuple[policy.Condition, ...]


class Elsewhere(Value):
    """The passage is about something else, and leaves this case alone."""

    quote: str
    """The fewest words of the note that name what it is about."""


class Repeats(Value):
    """The passage asks for nothing beyond rules that are applied anyway."""

    rules: tuple[int, ...]
    """Their numbers."""


async def which_product(trial: Trial, doubt: ProductDoubt) -> Question[tuple[str, ...]]:
    """Which of the resolver's candidates a description means."""

    def parse(call: ToolCall) -> tuple[str, ...]:
        skus = set(Choose.model_validate(call.arguments).skus)
        if strangers := sorted(skus - set(doubt.candidates)):
            raise ValueError(f"{strangers[0][:80]!r} is not a candidate.")
        return tuple(sorted(skus))

    products = await trial.shop.products(doubt.candidates)
    lines = [f"{p.sku}: {p.name} {json.dumps(dict(p.properties), ensure_ascii=False)}" for p in products]
    text = "\n".join(["Candidates:", *lines, "", f"Description: {doubt.description}"])
    return Question("product", text, [ToolSpec.of("choose", Choose)], parse)


def what_it_adds(trial: Trial, doubt: PolicyDoubt, may_set_aside: bool) -> Question[set[str]]:
    """Which checks a passage adds. Unless `may_set_aside`, one that is worded as a rule has to add some."""
    grounds = [ToolSpec.of("elsewhere", Elsewhere), ToolSpec.of("repeats", Repeats)]
    tools = [ToolSpec.of("conditions", Conditions), *(grounds if may_set_aside and doubt.note else ())]

    def parse(call: ToolCall) -> set[str]:
        if call.name not in (tool.name for tool in tools):
            raise ValueError(f"{call.name[:80]!r} is not on offer for this passage.")
        if call.name == "elsewhere":
            policy.settle_as_elsewhere(trial.shop, doubt, Elsewhere.model_validate(call.arguments).quote)
        elif call.name == "repeats":
            policy.settle_as_repeated(trial.shop, doubt, Repeats.model_validate(call.arguments).rules)
        else:
            conditions = Conditions.model_validate(call.arguments).conditions
            policy.settle(trial.shop, doubt, conditions)
            return set(map(str, conditions))
        return set()

    request = trial.request.model_dump_json(exclude={"format"}, exclude_none=True) if trial.request else ""
    note = "(The passage is all of it.)" if doubt.note == doubt.passage else doubt.note
    parts = {
        "Facts": [f"- {name}: {meaning}" for name, meaning in policy.FACTS.items()],
        "Rules that are applied anyway": [f"{number}. {rule}" for number, rule in enumerate(doubt.applied, 1)],
        "Case": [f"job: {doubt.job}", f"request: {request}", *doubt.case],
        f"Note, from {doubt.path}": [note or "(The passage is one of the policy's own checks.)"],
        "Passage": [doubt.passage],
    }
    text = "\n\n".join("\n".join((f"{title}:", *lines)) for title, lines in parts.items())
    return Question("policy", text, tools, parse)
