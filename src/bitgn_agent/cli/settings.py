"""A run's settings from flags, the environment and `.env`, in that order. Models have their own."""

import codecs
import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bitgn_agent.runs.plan import UsageError

Seconds = Annotated[float, Field(gt=0, le=1e6)]


def _set_by(*variables: str, default: object) -> Any:
    return Field(default=default, validation_alias=AliasChoices(*variables))


class RunSettings(BaseSettings):
    """Each setting, and the variables that set it."""

    model_config = SettingsConfigDict(frozen=True, extra="ignore", env_ignore_empty=True, hide_input_in_errors=True)

    key: SecretStr = _set_by("BITGN_API_KEY", default=SecretStr(""))
    url: str = _set_by("BITGN_HOST", "BITGN_BASE_URL", "BENCHMARK_HOST", default="https://api.bitgn.com")
    benchmark: str = _set_by("BENCH_ID", "BENCHMARK_ID", "BITGN_BENCHMARK", default="bitgn/ecom1-dev")
    name: str = _set_by("RUN_NAME", default="bitgn-agent")
    workers: Annotated[int, Field(ge=1)] = _set_by("MAX_PARALLEL_TASKS", "TRIAL_BATCH_SIZE", "WORKERS", default=8)
    trial_seconds: Seconds = _set_by("TASK_TIMEOUT_SEC", "HERMES_TIMEOUT_SEC", default=900)
    grace_seconds: Annotated[float, Field(ge=0, le=1e6)] = _set_by("TASK_TIMEOUT_GRACE_SEC", default=20)
    log_dir: Path | None = _set_by("LOG_DIR", "BITGN_TRACE_RAW_DIR", default=None)
    raw_capture: bool = _set_by("BITGN_TRACE_RAW_RESPONSES", default=True)
    hedge_ms: Annotated[int, Field(ge=0)] | None = _set_by("AGENT_RUNTIME_TIMEOUT_MS", default=None)
    read_ms: Annotated[int, Field(ge=0)] = _set_by("AGENT_RUNTIME_RETRY_TIMEOUT_MS", default=10_000)
    harness_ms: Annotated[int, Field(gt=0)] = _set_by("BITGN_TIMEOUT_MS", default=30_000)
    otel_endpoint: str = _set_by("OTEL_EXPORTER_OTLP_ENDPOINT", default="")

    @field_validator("*", mode="before")
    @classmethod
    def _trimmed(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    @field_validator("key")
    @classmethod
    def _typeable(cls, key: SecretStr) -> SecretStr:
        if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
            raise ValueError("it holds a character that no key has, so paste it again")
        return key

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must be an http or https address, such as https://api.bitgn.com")
        return url.rstrip("/")

    @property
    def host(self) -> str:
        """The platform's host and port, without any password that its address holds."""
        return urlsplit(self.url).netloc.rpartition("@")[2]


def variables(setting: str) -> list[str]:
    """The names that set one setting, the strongest first."""
    alias = RunSettings.model_fields[setting].validation_alias
    return [str(name) for name in alias.choices] if isinstance(alias, AliasChoices) else []


def env_file() -> Path:
    """`.env` in the current folder, unless ECOM_ENV_FILE names another file."""
    named = os.environ.get("ECOM_ENV_FILE", "").strip()
    if named and not os.path.isfile(named):
        raise UsageError(f"ECOM_ENV_FILE names {named}, which is not a file.")
    return Path(named or ".env")


def encoding_of(dotenv: Path | None) -> str:
    """UTF-8, unless PowerShell or an old editor saved the file."""
    content = dotenv.read_bytes() if dotenv and dotenv.is_file() else b""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if content.decode(errors="replace").encode() == content else "cp1252"


def load_run_settings(dotenv: Path | None, **flags: object) -> RunSettings:
    """Build the settings; a flag of None was not given. Raises UsageError."""
    given: dict[str, Any] = {variables(setting)[0]: value for setting, value in flags.items() if value is not None}
    try:
        return RunSettings(_env_file=dotenv, _env_file_encoding=encoding_of(dotenv), **given)
    except ValidationError as error:
        problem = error.errors()[0]
        names = next(names for names in map(variables, RunSettings.model_fields) if problem["loc"][0] in names)
        also = f" (or {', '.join(names[1:])})" if names[1:] else ""
        raise UsageError(f"{names[0]}{also} is not valid: {problem['msg'].removeprefix('Value error, ')}.") from None
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{dotenv} cannot be read as text ({type(error).__name__}).") from None
