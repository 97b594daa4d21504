"""Model settings from flags, the environment and `.env`, in that order."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from bitgn_agent.core.request import Request
from bitgn_agent.models.settings import OPENAI_URL, OPENROUTER_URL, Api, Effort, ModelSettings, SetupError

_Count = Annotated[int, Field(ge=1)]
_Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Lower = BeforeValidator(str.lower)
_Names = Annotated[tuple[str, ...], BeforeValidator(lambda text: re.findall(r"[^\s,;]+", text.lower()))]

VARIABLES: dict[str, tuple[Any, tuple[str, ...]]] = {
    "model": (str, ("MODEL_ID", "AGENT_MODEL")),
    "helper_model": (str, ("HELPER_MODEL", "BITGN_CLASSIFIER_MODEL")),
    "strong_model": (str, ("PRO_MODEL_ID",)),
    "strong_families": (_Names, ("PRO_FAMILIES",)),
    "effort": (Annotated[Effort, _Lower], ("AGENT_REASONING_EFFORT",)),
    "helper_effort": (Annotated[Effort, _Lower], ("HELPER_REASONING_EFFORT",)),
    "api": (Annotated[Api, _Lower], ("MODEL_API",)),
    "extra_body": (Annotated[dict[str, Any], BeforeValidator(json.loads)], ("MODEL_EXTRA_BODY",)),
    "max_inflight_llm": (_Count, ("MAX_INFLIGHT_LLM",)),
    "max_cost": (_Amount, ("MAX_COST_USD",)),
    "request_seconds": (_Amount, ("LLM_HTTP_TIMEOUT_SEC", "OPENAI_TIMEOUT_SECONDS")),
    "max_retries": (Annotated[int, Field(ge=0)], ("OPENAI_MAX_RETRIES",)),
    "max_steps": (_Count, ("MAX_STEPS", "AGENT_MAX_STEPS", "HERMES_MAX_TURNS")),
    "trial_seconds": (_Amount, ("TASK_TIMEOUT_SEC", "HERMES_TIMEOUT_SEC")),
    "max_result_chars": (Annotated[int, Field(ge=256)], ("MAX_TOOL_RESULT_BYTES",)),
    "workflows": (bool, ("AGENT_WORKFLOWS",)),
    "hint": (str, ("HINT",)),
    "skills": (Path, ("AGENT_SKILLS",)),
    "hermes_bin": (Path, ("HERMES_BIN",)),
}
"""Each setting's type, and the variables that set it."""


def load_model_settings(env_file: Path | None, **flags: object) -> ModelSettings:
    """Build the settings; a flag of None was not given. Raises SetupError."""
    sources = [_given(os.environ), _given(_dotenv(env_file))]
    values: dict[str, Any] = {}
    for field, (kind, names) in VARIABLES.items():
        found = [(name, source[name]) for source in sources for name in names if name in source]
        if flags.get(field) is not None:
            values[field] = _parse(kind, f"--{field.replace('_', '-')}", flags[field])
        elif found:
            values[field] = _parse(kind, *found[0])
    url, key = _endpoint(sources, values.get("model", ""))
    settings = ModelSettings(base_url=url, api_key=key, **_default_models(url, values.get("model")) | values)
    _check(settings)
    return settings


def _dotenv(path: Path | None) -> Mapping[str, str | None]:
    if path is None or not path.is_file():
        return {}
    from dotenv import dotenv_values

    from bitgn_agent.cli.settings import encoding_of

    try:
        return dotenv_values(path, encoding=encoding_of(path))
    except (OSError, UnicodeError) as error:
        raise SetupError(f"{path} cannot be read as text ({type(error).__name__}).") from None


def _given(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {name.upper(): value.strip() for name, value in variables.items() if value and value.strip()}


def _parse(kind: Any, name: str, value: object) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise SetupError(f"{name} is not valid: {error.errors()[0]['msg']}.") from None


def _endpoint(sources: list[dict[str, str]], model: str) -> tuple[str, str]:
    """A key goes only to the address that it belongs with."""
    merged = sources[1] | sources[0]
    defaults = {"CLIPROXY": "", "OPENAI": OPENAI_URL, "OPENROUTER": OPENROUTER_URL}

    def rank(vendor: str) -> tuple[bool, bool, bool]:
        in_environment = f"{vendor}_API_KEY" in sources[0]
        return in_environment, f"{vendor}_BASE_URL" in merged, (vendor == "OPENROUTER") == ("/" in model)

    keyed = [vendor for vendor in defaults if f"{vendor}_API_KEY" in merged]
    if not keyed:
        return OPENAI_URL, ""
    vendor = max(keyed, key=rank)
    url, key = merged.get(f"{vendor}_BASE_URL", defaults[vendor]), merged[f"{vendor}_API_KEY"]
    if not is_web_address(url):
        raise SetupError(f"{vendor}_BASE_URL must be an http or https address, such as http://127.0.0.1:8080/v1.")
    if not (key.isascii() and key.isprintable()):
        raise SetupError(f"{vendor}_API_KEY holds a character that no key has; paste it again.")
    return url.rstrip("/"), key


def is_web_address(url: str) -> bool:
    """Whether a client could connect to this."""
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _default_models(url: str, model: str | None) -> dict[str, Any]:
    """Another vendor's endpoint has no small OpenAI model, so there the main model also helps."""
    if model and url != OPENAI_URL:
        return {"helper_model": model}
    prefix = "openai/" if url == OPENROUTER_URL else ""
    return {"model": prefix + ModelSettings.model, "helper_model": prefix + ModelSettings.helper_model}


def _check(settings: ModelSettings) -> None:
    jobs = [member.model_fields["job"].default for member in get_args(get_args(Request)[0])]
    if unknown := [name for name in settings.strong_families if name not in jobs]:
        raise SetupError(f"PRO_FAMILIES names {unknown[0]!r}, which is none of: {', '.join(jobs)}.")
    if settings.strong_families and not settings.strong_model:
        raise SetupError("PRO_FAMILIES needs PRO_MODEL_ID, the model that takes those families.")
    if settings.skills and not settings.skills.is_dir():
        raise SetupError(f"The skills folder {settings.skills} does not exist.")
