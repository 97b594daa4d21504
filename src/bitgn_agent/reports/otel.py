"""A run as OpenTelemetry spans, one trace a trial, sent where the standard OTEL_* variables say."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bitgn_agent.core.events import Call, Event, ModelCall
from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.reports import story
from bitgn_agent.reports.causes import family
from bitgn_agent.reports.history import RUN_FILE, Run

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

_Attributes = dict[str, str | int | float | Sequence[str] | None]
BATCH = 512


class ExportError(OSError):
    """The spans were not delivered. The text is one sentence."""


def export(run: RunRecord, folder: Path) -> int:
    """Send a finished run from its folder's traces, so that tracing costs a trial no time. Returns the spans sent."""
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    except ImportError:
        raise ExportError("--otel needs the extra: run pip install '.[otel]' in the project's folder.") from None

    resource = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "bitgn-agent")})
    provider, made = TracerProvider(resource=resource, shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(made))
    saved = Run(run, folder / RUN_FILE)
    for trial in run.trials:
        if trial.state != "not_started":
            _trial(provider.get_tracer("bitgn-agent"), run, trial, saved.events(trial))
    spans, exporter = made.get_finished_spans(), OTLPSpanExporter()
    try:
        for start in range(0, len(spans), BATCH):
            if exporter.export(spans[start : start + BATCH]) is not SpanExportResult.SUCCESS:
                raise ExportError("The collector at OTEL_EXPORTER_OTLP_ENDPOINT did not take the spans.")
    finally:
        exporter.shutdown()  # type: ignore[no-untyped-call]
    return len(spans)


def _trial(tracer: "Tracer", run: RunRecord, trial: TrialRecord, events: Sequence[Event]) -> None:
    from opentelemetry.context import Context
    from opentelemetry.trace import Span, StatusCode, set_span_in_context

    def span(name: str, parent: Context, start: float, end: float, attributes: _Attributes, error: str) -> Span:
        known = {key: value for key, value in attributes.items() if value is not None}
        made = tracer.start_span(name, parent, attributes=known, start_time=int(start * 1e9))
        if error:
            made.set_status(StatusCode.ERROR, error)
        made.end(int(end * 1e9))
        return made

    start = events[0].at if events else run.started_at.timestamp()
    end = events[-1].at if events else start + trial.seconds
    root = span(f"{trial.task_id} {family(trial)}", Context(), start, end, _of_trial(run, trial), trial.error)
    for call in (event for event in events if isinstance(event, Call | ModelCall)):
        op, what, error = story.describe(call)
        name, attributes = (f"chat {call.model}", _of_model(call)) if isinstance(call, ModelCall) else (op, {})
        attributes["bitgn.call"] = what
        span(name, set_span_in_context(root), call.at - call.seconds, call.at, attributes, error)


def _of_trial(run: RunRecord, trial: TrialRecord) -> _Attributes:
    answer = trial.answer
    return {
        "bitgn.benchmark": run.benchmark,
        "bitgn.run_id": run.run_id,
        "bitgn.task_id": trial.task_id,
        "bitgn.family": trial.family,
        "bitgn.engine": trial.engine,
        "bitgn.score": trial.score,
        "bitgn.complaints": trial.complaints,
        "bitgn.outcome": answer.outcome.value if answer else None,
        "bitgn.refs": answer.refs if answer else None,
        "input.value": trial.instruction,
        "output.value": answer.message if answer else None,
    }


def _of_model(call: ModelCall) -> _Attributes:
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": call.model,
        "gen_ai.usage.input_tokens": call.input_tokens,
        "gen_ai.usage.output_tokens": call.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": call.cached_tokens,
        "bitgn.cost_usd": call.cost_usd,
    }
