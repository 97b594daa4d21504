"""What a click on a cell shows, packed by run, since a page holds thousands of trials and opens few."""

import contextlib
import gzip
import hashlib
import json
import shlex
import zlib

from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.reports import story
from bitgn_agent.reports.causes import cause, family, standing
from bitgn_agent.reports.history import RUN_FILE, Run
from bitgn_agent.reports.inputs import BadInput

CACHE_FILE = ".page-cache"
CACHE_VERSION = 1
MAX_SPANS = 400
MAX_TEXT_CHARS = 8000


def packed(run: Run) -> bytes:
    """A run's trials as gzipped JSON. Traces are large and a finished run's never change, so it is kept beside them."""
    if run.path.name != RUN_FILE or run.record.state == "open":
        return _pack(run)
    cache = run.path.with_name(CACHE_FILE)
    key = hashlib.sha256(f"{CACHE_VERSION} {run!r}".encode()).digest()
    with contextlib.suppress(OSError, EOFError, zlib.error):
        if (kept := cache.read_bytes()).startswith(key) and gzip.decompress(kept[len(key) :]):
            return kept[len(key) :]
    fresh = _pack(run)
    with contextlib.suppress(OSError):
        cache.write_bytes(key + fresh)
    return fresh


def _pack(run: Run) -> bytes:
    trials = [_trial(run, trial) for trial in run.record.trials]
    return gzip.compress(json.dumps(trials, separators=(",", ":")).encode(), mtime=0)


def _trial(run: Run, trial: TrialRecord) -> dict[str, object]:
    try:
        events, problems = run.events(trial), []
    except BadInput as error:
        events, problems = [], [story.Row("Trace", str(error))]
    state, spans = standing(trial, run.record), story.timeline(events)
    rows = [*story.tell(trial, events), *problems]
    which = shlex.join((run.name, trial.task_id))
    return {
        "task": trial.task_id,
        "standing": state,
        "verdict": {"lost": f"lost: {cause(trial)}", "partial": f"partial: {trial.score or 0:.2f}"}.get(state, state),
        "about": " · ".join(filter(None, (family(trial), trial.engine, run.record.run_id, run.driver))),
        "rows": [(label, text[:MAX_TEXT_CHARS] + "…" * (len(text) > MAX_TEXT_CHARS)) for label, text in rows],
        "spans": spans[:MAX_SPANS],
        "calls": len(spans),
        "commands": [f"bitgn-agent {command} {which}" for command in ("trace", "snapshot") if events],
    }
