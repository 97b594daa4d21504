"""Which engines a process runs. A model library is imported only when a model is used."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from bitgn_agent.engines.rules import Rules
from bitgn_agent.engines.trial import Engine
from bitgn_agent.models.settings import ModelSettings, SetupError

if TYPE_CHECKING:
    from bitgn_agent.models.model import Model
    from bitgn_agent.models.provider import Provider


@dataclass
class Engines:
    """The chain that every trial of a process goes down. Use it as an async context manager."""

    chain: Sequence[Engine]
    provider: "Provider | None" = None
    models: "Sequence[Model]" = ()
    """Those that the chain may call."""

    @property
    def model(self) -> str:
        """The main model's name, or empty when none is used."""
        return self.provider.main.name if self.provider else ""

    async def check(self) -> None:
        """Raise SetupError for a key or model that would fail every trial. It costs one tiny request a model."""
        if self.provider is None:
            return
        from bitgn_agent.models.probe import probe

        distinct = {model.name: model for model in reversed(self.models)}
        for found in await asyncio.gather(*(probe(self.provider, model) for model in distinct.values())):
            if found.error:
                raise SetupError(f"A model does not work, so no run was started. {found.error}")
            if not found.priced and self.provider.settings.max_cost is not None:
                raise SetupError(f"The cost of {found.model} is unknown, so --max-cost cannot be kept.")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self.provider:
            await self.provider.close()


def build_engines(engine: Literal["auto", "rules", "loop", "hermes"], settings: ModelSettings) -> Engines:
    """The chain for `--engine`. Raises SetupError."""
    if engine == "rules" or (engine == "auto" and not settings.api_key):
        return Engines([Rules()])
    if not settings.api_key:
        raise SetupError(f"--engine {engine} needs a model: set OPENAI_API_KEY (any text will do for a local server).")

    from bitgn_agent.engines.extractor import Extractor
    from bitgn_agent.engines.hermes import Hermes
    from bitgn_agent.engines.loop import Loop
    from bitgn_agent.models.provider import Provider

    provider = Provider(settings)
    if engine == "hermes":
        return Engines([Hermes(provider)], provider, [provider.main])
    models = [provider.main, provider.strong] if provider.strong else [provider.main]
    if engine == "loop":
        return Engines([Loop(provider)], provider, models)
    return Engines([Rules(), Extractor(provider), Loop(provider)], provider, [*models, provider.helper])
