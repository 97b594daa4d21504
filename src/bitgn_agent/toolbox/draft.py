"""What a model has staged and may answer with. Evidence gathers here, so that the model need not retype it."""

import re
from contextlib import suppress

from bitgn_agent import workflows
from bitgn_agent.core.decision import Abstain, Decision, Effect, Exec, Outcome
from bitgn_agent.core.request import Request
from bitgn_agent.core.workspace import WorkspaceError
from bitgn_agent.guard import Citation, Guard, Refused
from bitgn_agent.shop import Shop
from bitgn_agent.toolbox import calls
from bitgn_agent.toolbox.looking import printed
from bitgn_agent.workflows.verdicts import denied

_HANDLE = re.compile(r"@job\d+")
_STAGED = "Not done yet: an OUTCOME_OK answer commits it, and any other outcome, or `discard`, drops it."


class Draft:
    """Changes, job results and drafts of one trial. Each method returns what the model is told, or raises Refused."""

    def __init__(self, shop: Shop, guard: Guard) -> None:
        self.shop, self.guard = shop, guard
        self.accepted: Decision | None = None
        self._jobs: dict[str, Decision] = {}
        self._jobs_run = 0
        self._ran = False
        self._rests_on: dict[Effect, tuple[str, ...]] = {}
        self._committed_on: list[str] = []
        self._refusals: list[Refused] = []
        self._drafts: list[Decision] = []

    async def change(self, effect: Effect, call: calls.Change) -> str:
        """Stage an effect. A tool that only a document vouches for runs at once, since its output is unknown."""
        before = self.guard.staged
        try:
            evidence = await self._stage(effect)
        except Refused:
            if not (call.policy and call.quote):
                raise
            if isinstance(effect, Exec) and self.guard.staged:
                raise Refused(
                    "This tool runs at once, so `discard` what is staged, run it, then stage again."
                ) from None
            evidence = await self._stage(effect, Citation(path=call.policy, quote=call.quote))
            if isinstance(effect, Exec):
                return await self._run_now(effect, evidence)
        cited = f" OUTCOME_OK will also cite: {', '.join(evidence)}." if evidence else ""
        return f"Staged: {effect}. {self._replaced(before)}{_STAGED}{cited}"

    async def run_job(self, request: Request) -> str:
        """Run a workflow, and stage what it wants changed."""
        if self.guard.locked:
            raise Refused(f"The answer must be {Outcome.DENIED}: {self.guard.locked}")
        before, decision = self.guard.staged, await workflows.decide(request, self.shop)
        for effect in decision.effects:
            await self._stage(effect)
        self._jobs_run += 1
        handle = f"@job{self._jobs_run}"
        self._jobs[handle] = decision
        lines = [f"{handle}: {decision.outcome}", f"message: {decision.message}"]
        lines += [f"rule: {decision.rule}"] * bool(decision.rule)
        if decision.effects:
            lines.append(f"Staged: {', '.join(map(str, decision.effects))}. {self._replaced(before)}{_STAGED}")
        return "\n".join([*lines, f"evidence: {', '.join(decision.evidence) or 'none'}"])

    def discard(self) -> str:
        """Forget what is staged, and the jobs."""
        self.guard.discard()
        self._jobs.clear()
        return "Nothing is staged, and no job will be cited."

    async def answer(self, call: calls.Answer) -> str:
        """Put a draft to the gate."""
        if call.outcome == Outcome.ERROR:
            raise Refused("Giving up is never right. Look further, then choose the likeliest of the other outcomes.")
        self._drafts.append(decision := self._decision(call))
        if len(self._drafts) == 1 and decision.outcome != Outcome.OK and not decision.evidence:
            raise Refused("This outcome cites nothing. Check the policy and the records, and cite what it rests on.")
        try:
            await self.guard.review(decision)
        except Refused as refusal:
            self._refusals.append(refusal)
            raise
        self.accepted = decision
        return "Accepted. The task is over: stop here."

    async def last_resort(self, asked: Request | None) -> Decision | None:
        """The best answer that passes the gate and changes nothing more, for when the model gave none."""
        fallbacks = await self._fallbacks(asked)
        self.discard()
        for decision in fallbacks:
            with suppress(Refused, Abstain, WorkspaceError):
                await self.guard.review(decision)
                return decision.model_copy(update={"notes": ("The model gave no answer that could be sent.",)})
        return None

    async def _run_now(self, effect: Exec, evidence: tuple[str, ...]) -> str:
        outputs = await self.guard.commit()
        if not any(output.exit_code for output in outputs):
            self._ran = True
            self._committed_on += evidence
        return "\n".join(
            [f"Ran {effect}, which cannot be undone.", *(printed(self.shop, output) for output in outputs)]
        )

    async def _stage(self, effect: Effect, citation: Citation | None = None) -> tuple[str, ...]:
        try:
            self._rests_on[effect] = await self.guard.stage(effect, citation)
        except Refused as refusal:
            self._refusals.append(refusal)
            raise
        return self._rests_on[effect]

    def _replaced(self, before: tuple[Effect, ...]) -> str:
        dropped = set(before) - set(self.guard.staged)
        return "It replaces the change staged earlier on the same file. " if dropped else ""

    def _decision(self, call: calls.Answer) -> Decision:
        message, done = call.message.strip(), call.outcome == Outcome.OK
        handles = [text for text in (message, *call.refs) if _HANDLE.fullmatch(text)]
        if unknown := [handle for handle in handles if handle not in self._jobs]:
            raise Refused(f"There is no job result {unknown[0]}.")
        latest = [job for job in list(self._jobs.values())[-1:] if job.outcome == call.outcome]
        jobs = [self._jobs[handle] for handle in handles] or latest
        evidence = [self._spelt(ref) for ref in call.refs if ref not in handles]
        evidence += [path for job in jobs for path in job.evidence]
        if done:
            evidence += [path for effect in self.guard.staged for path in self._rests_on.get(effect, ())]
            evidence += self._committed_on
        return Decision(
            outcome=call.outcome,
            message=self._jobs[message].message if message in handles else message,
            evidence=tuple(dict.fromkeys(evidence)),
            effects=self.guard.staged if done else (),
            rule=jobs[-1].rule if jobs else "",
        )

    def _spelt(self, ref: str) -> str:
        path, mark, fragment = ref.strip().partition("#")
        return (self.shop.layout.spelt(path) or path) + mark + fragment

    async def _fallbacks(self, asked: Request | None) -> list[Decision]:
        """What was done, then the guard's verdict, then the model's drafts less their false refs, then its jobs."""
        found = [Decision(outcome=Outcome.OK, message="Done.", evidence=tuple(self._committed_on))] if self._ran else []
        with suppress(Abstain, WorkspaceError):
            found += await self._verdicts(asked)
        for draft in reversed(self._drafts):
            seen = tuple(ref for ref in draft.evidence if ref.partition("#")[0] in self.shop.seen)
            found.append(draft.model_copy(update={"evidence": seen}))
        return [decision for decision in (*found, *reversed(self._jobs.values())) if not decision.effects]

    async def _verdicts(self, asked: Request | None) -> list[Decision]:
        """Once the guard has refused: the policy's own refusal, or else a plain denial if it called for one."""
        verdicts = [refusal.decision for refusal in reversed(self._refusals) if refusal.decision]
        if asked and self._refusals:
            with suppress(Abstain):
                verdict = await workflows.decide(asked, self.shop)
                verdicts = [verdict, *verdicts] if verdict.outcome != Outcome.OK else verdicts
        if any(Outcome.DENIED in str(refusal) for refusal in self._refusals):
            verdicts.append(denied(self.shop, "The security policy does not allow it."))
        return verdicts
