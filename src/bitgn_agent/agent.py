"""One trial, top to bottom."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from bitgn_agent.core.decision import Abstain, Answer, Decision, Outcome
from bitgn_agent.core.events import Decided, Failed, HandedOn, Intent, Log
from bitgn_agent.core.workspace import WorkspaceError, WritableWorkspace
from bitgn_agent.engines.trial import Engine, Trial, open_trial
from bitgn_agent.guard import Refused, guard
from bitgn_agent.reading import MAX_CHARACTERS
from bitgn_agent.workflows.verdicts import denied

_ADD_A_MODEL = (
    " Set OPENAI_API_KEY or another provider's key, with the engine `auto`, to let a model take such requests."
)


@dataclass
class Result:
    """How a trial went."""

    answer: Answer | None = None
    decision: Decision | None = None
    engine: str = ""
    """The engine that decided; empty if all abstained."""
    family: str = ""
    error: str = ""
    blame: Literal["", "agent", "provider", "platform"] = ""


async def run_trial(
    instruction: str,
    workspace: WritableWorkspace,
    engines: Sequence[Engine],
    log: Log,
    *,
    url: str | None = None,
    dry_run: bool = False,
    resume: Intent | None = None,
) -> Result:
    """Decide and answer one instruction. A crash costs this trial only, and it still gets an answer if it can."""
    result, trial = Result(), None
    try:
        if resume:
            result.answer, result.engine = await guard.resume(workspace, resume, log), "journal"
        elif not 0 < len(instruction.strip()) <= MAX_CHARACTERS:
            size = (
                f"The instruction has {len(instruction.strip()):,} characters, and must have 1 to {MAX_CHARACTERS:,}."
            )
            result.answer = await _give_up(workspace, size, log, dry_run)
        else:
            trial = await open_trial(instruction, workspace, log, url=url, dry_run=dry_run)
            await _decide(trial, engines, result)
    except Abstain as abstention:
        hint = _ADD_A_MODEL if len(engines) == 1 and engines[0].name == "rules" else ""
        with suppress(WorkspaceError):
            why = await _discreet(trial, f"I can't be sure of the answer: {abstention.reason.rstrip('.')}.{hint}")
            result.answer = await _give_up(workspace, why, log, dry_run)
    except Exception as error:  # noqa: BLE001 (the boundary of a trial)
        blame: Literal["platform", "agent"] = "platform" if isinstance(error, WorkspaceError) else "agent"
        result.error, result.blame = f"{type(error).__name__}: {error}", blame
        log(Failed(blame=blame, error=result.error))
        with suppress(WorkspaceError):
            why = error.message if isinstance(error, WorkspaceError) else type(error).__name__
            result.answer = await _give_up(workspace, f"The trial failed: {why}", log, dry_run)
    finally:
        if trial:
            result.family = result.family or (trial.request.job if trial.request else "")
            trial.shop.forget()
    return result


async def _decide(trial: Trial, engines: Sequence[Engine], result: Result) -> None:
    """The screen, then each engine in turn until one decides. Raises Abstain if none does."""
    if trial.guard.locked:
        result.family = "" if trial.request else "injection"
        why = "The request claims or needs an authority that /bin/id and the policies do not give."
        await _submit(trial, "screen", denied(trial.shop, why, rule=trial.guard.locked), result)
        return
    handed: Abstain | None = None
    for engine in engines:
        try:
            await _submit(trial, engine.name, await engine.decide(trial, handed), result)
        except (Abstain, Refused) as stop:
            handed = stop if isinstance(stop, Abstain) else Abstain(f"the guard refused the draft: {stop}")
            trial.log(HandedOn(engine=engine.name, reason=handed.reason))
            trial.guard.discard()
            if trial.guard.committed:
                break
        else:
            return
    raise handed or Abstain("no engine is set up")


async def _submit(trial: Trial, engine: str, decided: Decision | Answer, result: Result) -> None:
    if isinstance(decided, Decision):
        trial.log(Decided(engine=engine, decision=decided))
        result.answer, result.decision = await trial.guard.submit(decided), decided
    else:
        result.answer = decided
    result.engine = engine


async def _discreet(trial: Trial | None, why: str) -> str:
    """An abstention's reason, unless it would tell the caller something that they may not see."""
    try:
        if trial:
            await trial.guard.review(Decision(outcome=Outcome.ERROR, message=why))
    except Refused:
        return "I can't be sure of the answer; the trace says why."
    return why


async def _give_up(workspace: WritableWorkspace, why: str, log: Log, dry_run: bool) -> Answer:
    answer = Answer(outcome=Outcome.ERROR, message=why.encode(errors="replace").decode())
    return answer if dry_run else await guard.send(workspace, answer, log)
