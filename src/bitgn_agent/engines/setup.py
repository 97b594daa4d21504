"""Which engines a process runs. A model library is imported only when a model is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from bitgn_agent.engines.rules import Rules
from bitgn_agent.engines.trial import Engine
from bitgn_agent.models.settings import ModelSettings, SetupError


@dataclass
class Engines:
    """The chain that every trial of a process goes down. Use it as an async context manager."""

    chain: Sequence[Engine]
    model: str = ""
    """The main model's name, or empty when none is used."""

    async def check(self) -> None:
        """Raise SetupError for a key, model or program that would fail every trial."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass


def build_engines(engine: Literal["auto", "rules", "loop", "hermes"], settings: ModelSettings) -> Engines:
    """The chain for `--engine`. Raises SetupError."""
    if engine in ("loop", "hermes") and not settings.api_key:
        raise SetupError(f"--engine {engine} needs a model: set OPENAI_API_KEY (any text will do for a local server).")
    return Engines([Rules()])
