"""One trial told from its events, for the terminal and the page alike."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from bitgn_agent.core import events as e
from bitgn_agent.core.decision import Answer, Decision
from bitgn_agent.core.runfile import TrialRecord

MAX_LABEL_CHARS = 160


class Row(NamedTuple):
    """A labelled fact. Its text may be hostile, and may have several lines."""

    label: str
    text: str


class Span(NamedTuple):
    """A call, in milliseconds from the trial's start."""

    start: float
    length: float
    op: str
    what: str
    error: str


def tell(trial: TrialRecord, events: Sequence[e.Event]) -> list[Row]:
    """The instruction and the grader's words, then how the answer came about."""
    rows = [Row("Asked", trial.instruction), Row("Grader", "\n".join(trial.complaints))]
    rows += reasoning(events) + answered(trial.answer)
    if not any(isinstance(event, e.Failed | e.HandedOn) for event in events):
        rows.append(Row("Error", trial.error))
    return [row for row in (*rows, Row("Took", _took(trial))) if row.text]


def reasoning(events: Sequence[e.Event]) -> list[Row]:
    """Who asked, how the request was read, which rule decided and what was done, in order."""
    caller = ", ".join(filter(None, (" ".join(printed(events, tool).split()) for tool in ("/bin/id", "/bin/date"))))
    return [row for row in (Row("Caller", caller), *(row for event in events for row in _rows(event))) if row.text]


def answered(answer: Answer | None) -> list[Row]:
    """An answer's three parts."""
    if answer is None:
        return []
    return [Row("Outcome", answer.outcome), Row("Message", answer.message), Row("Refs", "\n".join(answer.refs))]


def printed(events: Sequence[e.Event], tool: str) -> str:
    """What a tool printed when it was first run without arguments, if that was recorded."""
    for call in (event for event in events if isinstance(event, e.Call) and event.request.get("path") == tool):
        if isinstance(call.response, dict) and "stdout" in call.response and not call.request.get("args"):
            return str(call.response["stdout"])
    return ""


def _rows(event: e.Event) -> Iterator[Row]:
    match event:
        case e.Understood():
            slots = {key: value for key, value in event.request.items() if key != "job"}
            yield Row("Read as", f"{event.request.get('job', '')}({_slots(slots)}), by {event.engine}")
        case e.HandedOn():
            yield Row("Handed on", f"{event.engine}: {event.reason}")
        case e.Decided():
            yield from _decision(event.engine, event.decision)
        case e.Blocked():
            yield Row("Blocked", f"{event.what}: {event.reason}")
        case e.Committed():
            yield Row("Change", str(event.effect))
        case e.Failed():
            yield Row("Failed", f"{event.blame}: {event.error}")


def _decision(engine: str, decision: Decision) -> Iterator[Row]:
    yield Row("Decided", f"{decision.outcome.name.lower()}, by {engine}")
    yield Row("Rule", decision.rule)
    yield Row("Working", "\n".join(decision.notes))


def _slots(slots: dict[str, JsonValue]) -> str:
    """The filled slots of a request, with those of its format among them."""
    parts = (
        _slots(value) if isinstance(value, dict) else f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in slots.items()
        if value is not None and value is not False and value != []
    )
    return ", ".join(filter(None, parts))


def _took(trial: TrialRecord) -> str:
    usage, parts = trial.usage, [f"{trial.seconds:.3f} s, {trial.calls} calls"] if trial.seconds else []
    if usage.calls:
        cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        parts.append(
            f"{usage.calls} model calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
        )
    return ", ".join(parts)


def conversations(events: Sequence[e.Event]) -> Iterator[Row]:
    """Each message to or from a model: its text as it was written, and whatever else it has as JSON."""
    for talk in (event.messages for event in events if isinstance(event, e.Transcript)):
        for message in talk if isinstance(talk, list) else [talk]:
            parts = dict(message) if isinstance(message, dict) else {"content": message}
            role, content = str(parts.pop("role", "")), parts.pop("content", "")
            texts = (
                part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)
                for part in (content, parts)
                if part
            )
            yield Row(role if role.isalpha() else "message", "\n".join(texts))


def timeline(events: Sequence[e.Event]) -> list[Span]:
    """The workspace and model calls, in the order in which they began."""
    calls = [event for event in events if isinstance(event, e.Call | e.ModelCall)]
    origin = min((*(call.at - call.seconds for call in calls), *(event.at for event in events[:1])), default=0)
    spans = (
        Span(round((call.at - call.seconds - origin) * 1000, 1), round(call.seconds * 1000, 1), *describe(call))
        for call in calls
    )
    return sorted(spans, key=lambda span: span.start)


def describe(call: e.Call | e.ModelCall) -> tuple[str, str, str]:
    """A call's operation, its subject in short, and its error if it had one."""
    if isinstance(call, e.ModelCall):
        repairs = "".join(f", repaired {repair}" for repair in call.repairs)
        return "model", f"{call.model}, {call.input_tokens} in, {call.output_tokens} out{repairs}", call.error
    values = (call.request.get(key) for key in ("path", "root", "name", "pattern", "args", "stdin"))
    words = (str(word) for value in values if value for word in (value if isinstance(value, list) else [value]))
    code = call.response.get("exit_code") if isinstance(call.response, dict) else None
    return call.op, " ".join(words)[:MAX_LABEL_CHARS], call.error_code or (f"exit {code}" if code else "")
