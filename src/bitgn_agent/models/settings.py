"""What the user says about models. Importing this costs nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Api = Literal["auto", "chat", "responses"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh"]

OPENAI_URL = "https://api.openai.com/v1"
OPENROUTER_URL = "https://openrouter.ai/api/v1"


class SetupError(Exception):
    """The settings cannot work. The text is one sentence that says what to change."""


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """One endpoint, its models and their budgets. With no key, no model is used."""

    api_key: str = field(default="", repr=False)
    base_url: str = OPENAI_URL
    api: Api = "auto"
    extra_body: dict[str, Any] = field(default_factory=dict)

    model: str = "gpt-5.4-mini"
    helper_model: str = "gpt-5.4-nano"
    strong_model: str = ""
    strong_families: tuple[str, ...] = ()
    """The jobs that go straight to the stronger model."""
    effort: Effort | None = None
    """None leaves the reasoning effort to the model's default for its role."""
    helper_effort: Effort | None = None

    max_inflight_llm: int = 6
    max_cost: float | None = None
    """US dollars for the whole process."""
    request_seconds: float = 90.0
    max_retries: int = 4
    max_steps: int = 40
    trial_seconds: float = 900.0
    max_result_chars: int = 16384

    workflows: bool = True
    hint: str = ""
    skills: Path | None = None
    hermes_bin: Path = Path(".venv-hermes/bin/hermes")
