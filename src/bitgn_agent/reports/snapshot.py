"""From a recorded trial to a saved case."""

from collections.abc import Sequence
from pathlib import Path

from bitgn_agent.core.events import Call, Committed, Event, Intent
from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.protocol.replay import Recording
from bitgn_agent.reports import cases, expectation, story
from bitgn_agent.reports.causes import faults
from bitgn_agent.reports.history import Run
from bitgn_agent.reports.inputs import BadInput
from bitgn_agent.shop.opening import moment, parse_actor


def take(run: Run, trial: TrialRecord, folder: Path, whole: cases.Contents | None = None) -> cases.Metadata:
    """Save what the trial saw before it changed anything, or the `whole` shop, and what its grade shows to be right."""
    trace, events = run.trace_path(trial), run.events(trial)
    calls = [event for event in events if isinstance(event, Call)]
    if trace is None:
        why = "its trace is gone" if run.ours and trial.state == "done" else "bitgn-agent has not recorded it"
        raise BadInput(f"{trial.task_id} of run {run.record.run_id} cannot be saved: {why}.")
    if not any(call.response for call in calls):
        raise BadInput(f"The trace of {trial.task_id} holds no replies; run it again without --no-raw-capture.")
    actor, effects = (
        parse_actor(story.printed(events, "/bin/id")),
        [e.effect for e in events if isinstance(e, Committed)],
    )
    metadata = cases.Metadata(
        version=cases.CASE_VERSION,
        instruction=trial.instruction or " ",
        actor_id=actor.id,
        roles=actor.roles,
        context_date=moment(story.printed(events, "/bin/date")),
        recorded=cases.Origin(
            run_id=run.record.run_id,
            task_id=trial.task_id,
            score=trial.score,
            complaints=faults(trial),
            answer=trial.answer,
            effects=tuple(effects),
        ),
        **expectation.derive(trial, _changed(events)),
    )
    cases.save(folder, metadata, whole or cases.Contents(Recording(calls).texts), trace)
    return metadata


def _changed(events: Sequence[Event]) -> list[str] | None:
    """The files that the trial changed, or None if a tool changed who knows what."""
    witnesses = {c.effect: c.witness for event in events if isinstance(event, Intent) for c in event.changes}
    paths = {witnesses.get(event.effect) for event in events if isinstance(event, Committed)}
    return None if None in paths else sorted(filter(None, paths))
