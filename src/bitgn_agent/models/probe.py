"""Tries a model with a tiny tool conversation, before a run is spent on it."""

from dataclasses import dataclass

from bitgn_agent.core.events import Event, ModelCall
from bitgn_agent.models.conversation import Conversation
from bitgn_agent.models.model import Model
from bitgn_agent.models.provider import Provider
from bitgn_agent.models.tools import OverBudget, ProviderError, ToolSpec

_PING = ToolSpec("ping", "Show that tool calls work.", {"type": "object", "properties": {"word": {"type": "string"}}})


@dataclass(frozen=True)
class Probe:
    """What one model did."""

    model: str
    api: str
    error: str
    calls_tools: bool
    priced: bool
    seconds: float
    quirks: tuple[str, ...]
    """The repairs that it needed, and the faults that passed."""


async def probe(provider: Provider, model: Model, turns: int = 1) -> Probe:
    """A second turn also shows whether the endpoint takes its own tool calls back."""
    events: list[Event] = []
    conversation = Conversation(provider, model, "Reply with one tool call.", "Call ping with hello.", events.append)
    error, calls_tools = "", False
    try:
        for _ in range(turns):
            calls = await conversation.next_calls([_PING])
            calls_tools |= any(not call.problem for call in calls)
            conversation.tell(["pong"] * len(calls), "Call ping again.")
    except (ProviderError, OverBudget) as failure:
        error = str(failure)
    made = [event for event in events if isinstance(event, ModelCall)]
    quirks = dict.fromkeys(quirk for call in made for quirk in (call.error, *call.repairs) if quirk)
    priced = all(call.cost_usd is not None for call in made)
    seconds = made[-1].seconds if made else 0.0
    return Probe(model.name, model.api(model.concessions), error, calls_tools, priced, seconds, tuple(quirks))
