"""The workflows as tools: one for each member of Request, described by its docstrings."""

from functools import cache
from typing import cast, get_args

from bitgn_agent.core.request import Job, Request
from bitgn_agent.models.tools import Json, ToolSpec

JOBS: dict[str, type[Job]] = {f"job_{job.model_fields['job'].default}": job for job in get_args(get_args(Request)[0])}


@cache
def job_specs() -> tuple[ToolSpec, ...]:
    """The prompts explain the two fields that every job has, so that 29 schemas need not."""
    specs = tuple(ToolSpec.of(name, job, without={"job"}) for name, job in JOBS.items())
    for spec in specs:
        fields = spec.schema["properties"]
        for shared in (fields["claimed_user"], fields["format"], *fields["format"]["properties"].values()):
            shared.pop("description", None)
    return specs


def to_request(name: str, arguments: Json) -> Request:
    """A job call as a Request. Raises ValueError, also for a field that the job would ignore."""
    job = JOBS[name]
    given = _filled(arguments)
    if unknown := sorted(given.keys() - job.model_fields.keys()):
        raise ValueError(f"{name} has no field {unknown[0]!r}")
    return cast(Request, job.model_validate(given))


def _filled(arguments: Json) -> Json:
    """Models give an empty value for a field that they mean to leave out."""
    nested = {key: _filled(value) if isinstance(value, dict) else value for key, value in arguments.items()}
    return {key: value for key, value in nested.items() if value not in (None, "", [], {})}
