"""Stages effects, gates the answer, and commits once."""

import asyncio

from bitgn_agent.core.decision import Abstain, Answer, Decision, Delete, Effect, Exec, Outcome, Write
from bitgn_agent.core.events import Answered, Blocked, Change, Committed, Intent, Log
from bitgn_agent.core.format import Format
from bitgn_agent.core.request import Request
from bitgn_agent.core.workspace import Output, WritableWorkspace, digest
from bitgn_agent.guard import gate
from bitgn_agent.guard.commit import CommitFailed, commit, finish
from bitgn_agent.guard.effects import Permit, permit
from bitgn_agent.guard.refusal import Citation, Refused
from bitgn_agent.shop import Shop

MAX_EFFECTS = 300


class Guard:
    """The only holder of a writable workspace. It judges effects, not words, and fails closed."""

    def __init__(
        self, workspace: WritableWorkspace, shop: Shop, instruction: str, log: Log, dry_run: bool = False
    ) -> None:
        self._workspace, self._shop, self._instruction, self._log = workspace, shop, instruction, log
        self.dry_run = dry_run
        self._asked: Request | None = None
        self._format = Format()
        self._permits: dict[str, Permit] = {}
        self._done: list[Effect] = []
        self.locked: str | None = None
        """Why nothing but a denial can pass."""
        self.committed = False
        """Whether a change may have reached the workspace. Nothing hands on after that."""

    @property
    def staged(self) -> tuple[Effect, ...]:
        """The effects that an OK answer will commit."""
        return tuple(staged.effect for staged in self._permits.values())

    def expect(self, request: Request | None, format: Format) -> None:
        """Hold later effects and drafts to what the instruction was read as."""
        self._asked, self._format = request, format

    async def stage(self, effect: Effect, citation: Citation | None = None) -> tuple[str, ...]:
        """Check an effect and keep it for the commit; a later one on the same file replaces it. Raises Refused."""
        try:
            if self.locked:
                raise Refused(f"Nothing may be changed, and the answer is {Outcome.DENIED}: {self.locked}")
            if effect in self._done:
                raise Refused("This change has been made already; a change happens once.")
            if len(self._permits) >= MAX_EFFECTS:
                raise Refused(f"A trial may change at most {MAX_EFFECTS} files.")
            granted = await permit(self._shop, self._instruction, self._asked, effect, citation)
        except Refused as refusal:
            self._log(Blocked(what=str(effect), reason=str(refusal)))
            raise
        self._permits[granted.witness or granted.effect.model_dump_json()] = granted
        return granted.evidence

    def discard(self) -> None:
        """Drop what is staged."""
        self._permits.clear()

    async def review(self, decision: Decision) -> None:
        """The answer gate. It stages the decision's effects and changes nothing. Raises Refused."""
        if decision.outcome == Outcome.OK:
            for effect in decision.effects:
                if effect not in self.staged:
                    await self.stage(effect)
        try:
            await self._check(decision)
        except (Refused, Abstain) as refusal:
            self._log(Blocked(what="answer", reason=str(refusal)))
            raise Refused(str(refusal)) from None

    async def commit(self) -> list[Output]:
        """Make the staged changes now, for a tool whose output is needed before the answer. Raises Refused."""
        if self.dry_run:
            return [Output(stdout="Dry run: nothing was changed.") for _ in self._permits]
        try:
            outputs = await self._commit(None)
        except CommitFailed as failure:
            raise Refused(f"{failure}.") from None
        await self._shop.refresh()
        return outputs

    async def submit(self, decision: Decision) -> Answer:
        """Review, commit if the outcome is OK, and answer. A change that fails is reported, never claimed."""
        await self.review(decision)
        answer = decision.answer
        if self.dry_run:
            return answer
        if decision.outcome == Outcome.OK:
            try:
                await self._commit(answer)
            except CommitFailed as failure:
                answer = _failure(failure, answer, nothing_changed=not self._done)
        return await send(self._workspace, answer, self._log)

    async def _check(self, decision: Decision) -> None:
        if self.locked and decision.outcome != Outcome.DENIED:
            raise Refused(f"The answer must be {Outcome.DENIED}, citing the security policy: {self.locked}")
        written = {effect.path for effect in (*self.staged, *self._done) if isinstance(effect, Write)}
        await gate.check_refs(self._shop, decision, written)
        await gate.check_privacy(self._shop, self._instruction, decision)
        gate.check_claims(self._asked, decision, changes=bool(self._permits or self._done))
        gate.check_format(self._shop, self._asked, self._format, decision)

    async def _commit(self, answer: Answer | None) -> list[Output]:
        changes = [await self._change(staged) for staged in self._permits.values()]
        self._permits.clear()
        if not changes:
            return []
        self._log(Intent(changes=tuple(changes), answer=answer))
        self.committed = True
        if all(isinstance(change.effect, Delete) for change in changes):
            return list(await asyncio.gather(*map(self._make, changes)))
        return [await self._make(change) for change in changes]

    async def _change(self, staged: Permit) -> Change:
        compared = staged.witness if isinstance(staged.effect, Exec) else None
        before = digest(await self._shop.text(compared)) if compared else None
        return Change(effect=staged.effect, witness=staged.witness, before=before)

    async def _make(self, change: Change) -> Output:
        output = await commit(self._workspace, change)
        if not output.exit_code:
            self._done.append(change.effect)
            self._log(Committed(effect=change.effect))
        return output


async def resume(workspace: WritableWorkspace, intent: Intent, log: Log) -> Answer:
    """Finish a journalled commit without making any change twice, and give its answer."""
    unknown = Answer(
        outcome=Outcome.ERROR, message="The trial was interrupted after a change, before it had an answer."
    )
    answer = intent.answer or unknown
    try:
        for change in intent.changes:
            await finish(workspace, change, intent.at)
            log(Committed(effect=change.effect))
    except CommitFailed as failure:
        answer = _failure(failure, answer, nothing_changed=len(intent.changes) == 1)
    return await send(workspace, answer, log)


async def send(workspace: WritableWorkspace, answer: Answer, log: Log) -> Answer:
    """Give the platform an answer that needs no review."""
    await workspace.answer(answer)
    log(Answered(answer=answer))
    return answer


def _failure(failure: CommitFailed, draft: Answer, nothing_changed: bool) -> Answer:
    outcome = Outcome.UNSUPPORTED if failure.certain and nothing_changed else Outcome.ERROR
    return Answer(outcome=outcome, message=f"The change was not confirmed: {failure}.", refs=draft.refs)
