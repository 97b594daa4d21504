"""One trial's log: written to its trace, and summed up for the run file and for resuming."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from bitgn_agent.core import events
from bitgn_agent.core.runfile import TrialRecord, Usage
from bitgn_agent.protocol.trace import TraceWriter, read_trace

PARTIAL = ".partial.jsonl"
INSTRUCTION_KEPT = 20_000
"""Characters in the run file, which is rewritten often. The trace has them all."""


class Journal:
    """A Log that carries on from whatever an earlier process left in the trace.

    A trace that misses events is renamed, so one under its own name has every Intent. A running trial without such a
    trace is `blind`: it may have changed something that nobody noted.
    """

    def __init__(self, trial: TrialRecord, path: Path, report: Callable[[OSError], None]) -> None:
        self.trial, self._path, self._report = trial, path, report
        self.intent: events.Intent | None = None
        self.blind = False
        self._calls = trial.calls
        self._writer: TraceWriter | None = None

    def recall(self) -> None:
        """Take in what an earlier process did. The trace is ahead of the run file."""
        try:
            earlier = read_trace(self._path)
        except (OSError, ValueError):
            self.blind = True
            return
        self.blind, self._calls = self._path.name.endswith(PARTIAL), 0
        self.update(usage=Usage())
        for event in earlier:
            self._note(event)

    def open(self) -> None:
        """Make the trace, before the trial's clock starts."""
        if self._writer is None:
            if self.blind:
                self._set_aside()
            self._writer = TraceWriter(self._path, self._broken)

    def __call__(self, event: events.Event) -> None:
        self._note(event)
        if self._writer:
            self._writer(event)

    def update(self, **fields: object) -> None:
        """Change fields of the trial's record."""
        self.trial = self.trial.model_copy(update=fields | {"calls": self._calls})

    def _note(self, event: events.Event) -> None:
        match event:
            case events.Call():
                self._calls += 1
            case events.Started():
                self.update(instruction=event.instruction[:INSTRUCTION_KEPT])
            case events.Understood():
                self.update(family=str(event.request.get("job", "")))
            case events.Decided():
                self.update(engine=event.engine)
            case events.Intent():
                self.intent = event
            case events.Answered():
                self.update(answer=event.answer)
            case events.ModelCall():
                self.update(usage=_added(self.trial.usage, event))
            case events.Failed():
                self.update(error=event.error, blame=event.blame)
            case events.Ended():
                self.update(seconds=event.seconds)

    def _broken(self, error: OSError) -> None:
        self._report(error)
        self._set_aside()

    def _set_aside(self) -> None:
        if not self._path.name.endswith(PARTIAL):
            whole, self._path = self._path, self._path.with_suffix(PARTIAL)
            self.update(trace=self.trial.trace.removesuffix(".jsonl") + PARTIAL)
            with contextlib.suppress(OSError):
                whole.replace(self._path)


def _added(usage: Usage, call: events.ModelCall) -> Usage:
    return Usage(
        calls=usage.calls + 1,
        input_tokens=usage.input_tokens + call.input_tokens,
        cached_tokens=usage.cached_tokens + call.cached_tokens,
        output_tokens=usage.output_tokens + call.output_tokens,
        cost_usd=None if usage.cost_usd is None or call.cost_usd is None else usage.cost_usd + call.cost_usd,
    )
