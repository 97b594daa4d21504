"""The engine that needs no model."""

from bitgn_agent import workflows
from bitgn_agent.core.decision import Abstain, Decision, Outcome
from bitgn_agent.core.events import Understood
from bitgn_agent.core.request import Request
from bitgn_agent.engines.trial import Trial
from bitgn_agent.workflows.verdicts import trespass


class Rules:
    """Hands the reader's Request to its workflow."""

    name = "rules"

    async def decide(self, trial: Trial, handed: Abstain | None) -> Decision:
        """The workflow's decision, if the instruction could be read."""
        if trial.request is None:
            if refusal := await self._refusal(trial) or await trespass(trial.shop, trial.instruction):
                return refusal
            raise Abstain(trial.unread)
        self._log(trial, trial.request)
        return await workflows.decide(trial.request, trial.shop)

    async def _refusal(self, trial: Trial) -> Decision | None:
        """Whatever a remark on an order means, an order that cannot be carried out is not."""
        if trial.unproven is None:
            return None
        try:
            decision = await workflows.decide(trial.unproven, trial.shop)
        except Abstain:
            return None
        if decision.outcome == Outcome.OK:
            return None
        self._log(trial, trial.unproven)
        return decision

    def _log(self, trial: Trial, request: Request) -> None:
        trial.log(Understood(engine=self.name, request=request.model_dump(mode="json")))
