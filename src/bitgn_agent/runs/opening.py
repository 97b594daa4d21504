"""Getting hold of a run: checking a plan, then starting a run or finding one to resume."""

from dataclasses import replace
from datetime import datetime

from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.protocol.faults import Fault
from bitgn_agent.protocol.harness import Harness, RunStatus
from bitgn_agent.runs.plan import Plan, UsageError, Watcher, pick_tasks
from bitgn_agent.runs.run import Run
from bitgn_agent.runs.store import DRY_RUN, RunFolder, find_run


async def checked(harness: Harness, plan: Plan) -> Plan:
    """The plan under the platform's own id for its benchmark, once its tasks are known to exist. Spends no run."""
    try:
        benchmark = await harness.benchmark(plan.benchmark)
    except Fault as fault:
        if fault.code in ("not_found", "invalid_argument"):
            raise UsageError(f"{plan.platform} has no benchmark {plan.benchmark} ({fault.message}).") from None
        raise UsageError(f"No BitGN platform replies at {plan.platform} ({fault}); check BITGN_HOST.") from None
    pick_tasks(plan, benchmark.task_ids)
    return replace(plan, benchmark=benchmark.id)


async def start(harness: Harness, plan: Plan, watcher: Watcher) -> Run:
    """Spend a run."""
    try:
        run_id = await harness.start_run(plan.benchmark, plan.name, plan.key)
    except Fault as fault:
        if fault.code in ("unauthenticated", "permission_denied"):
            problem = "was refused" if plan.key else "is not set"
            raise UsageError(f"BITGN_API_KEY {problem} ({fault.message}).") from None
        raise
    try:
        return _new(run_id, await harness.run(run_id), plan, watcher)
    except Fault as fault:
        raise Fault(fault.code, f"{fault.message}; take it up with --resume {run_id}") from None


async def resume(harness: Harness, plan: Plan, run_id: str, watcher: Watcher) -> Run:
    """Take up a run by its id, or without one the newest open run on this platform."""
    found = find_run(plan.runs_root, plan.platform, run_id, watcher.note)
    if not (found or run_id):
        raise UsageError(f"There is no open, idle run on {plan.platform} under {plan.runs_root}/ to resume.")
    run_id = found[1].run_id if found else run_id
    try:
        status = await harness.run(run_id)
    except Fault as fault:
        if found:
            found[0].release()
        if fault.verdict:
            raise UsageError(f"{plan.platform} does not know run {run_id} ({fault.message}).") from None
        raise
    if found:
        return Run(found[1], found[0], status, watcher)
    return _new(run_id, status, replace(plan, benchmark=status.benchmark or plan.benchmark), watcher)


def _new(run_id: str, status: RunStatus, plan: Plan, watcher: Watcher) -> Run:
    benchmark = plan.benchmark + DRY_RUN * plan.dry_run
    task_ids = [trial.task_id or f"t{place:02}" for place, trial in enumerate(status.trials, 1)]
    places = pick_tasks(plan, task_ids)
    folder = RunFolder.create(plan.runs_root, benchmark, watcher.note)
    trials, taken = [], set()
    for place in places:
        task_id = task_ids[place]
        trace = folder.trace_of(f"{task_id}-{place + 1}" if task_id.lower() in taken else task_id, plan.log_dir)
        taken.add(task_id.lower())
        trials.append(
            TrialRecord(task_id=task_id, trial_id=status.trials[place].trial_id, state="not_started", trace=trace)
        )
    record = RunRecord(
        run_id=run_id,
        benchmark=benchmark,
        name=plan.name,
        platform=plan.platform,
        engine=plan.engine,
        model=plan.model,
        started_at=datetime.now().astimezone(),
        trials=tuple(trials),
    )
    return Run(record, folder, status, watcher)
