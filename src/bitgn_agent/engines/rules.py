"""The engine that needs no model."""

from bitgn_agent import workflows
from bitgn_agent.core.decision import Abstain, Decision
from bitgn_agent.core.events import Understood
from bitgn_agent.engines.trial import Trial
from bitgn_agent.workflows.verdicts import trespass


class Rules:
    """Hands the reader's Request to its workflow."""

    name = "rules"

    async def decide(self, trial: Trial, handed: Abstain | None) -> Decision:
        """The workflow's decision, if the instruction could be read."""
        if trial.request is None:
            if denial := await trespass(trial.shop, trial.instruction):
                return denial
            raise Abstain(trial.unread)
        trial.log(Understood(engine=self.name, request=trial.request.model_dump(mode="json")))
        return await workflows.decide(trial.request, trial.shop)
