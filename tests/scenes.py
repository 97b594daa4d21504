"""Arena cases with their files changed, and ways to put the agent's parts to work on them."""

import json
import re
from dataclasses import replace

from bitgn_agent import arena, workflows
from bitgn_agent.engines.trial import open_trial
from bitgn_agent.shop import Shop


class Scene:
    """One branch of an arena family. Its `effect` is the change that the arena expects, if any."""

    def __init__(self, family, branch, seed=1):
        self.case = arena.pose(family, seed, branch=branch)
        self.files, self.events = dict(self.case.files), []
        self.effect = next(iter(self.case.expect.effects), None)

    def edit(self, path, old, new):
        assert old in self.files[path]
        self.files[path] = self.files[path].replace(old, new)
        return self

    def append(self, path, text):
        self.files[path] = self.files.get(path, "") + text
        return self

    def named(self):
        """The paths of the JSON files whose ids the arena's instruction holds."""
        words = set(re.findall(r"[\w-]+", self.case.instruction))
        return [path for path in self.files if path.endswith(".json") and path.rpartition("/")[2][:-5] in words]

    def record(self, path):
        return json.loads(self.files[path])

    def sandbox(self, kind=arena.Sandbox):
        return kind(replace(self.case, files=self.files))

    async def shop(self):
        return await Shop.open(self.sandbox())

    async def decide(self, request):
        return await workflows.decide(request, await self.shop())

    async def guard(self, instruction=None, workspace=None):
        """A trial whose guard knows nothing but the words, as when the rules could not read them."""
        self.workspace = workspace or self.sandbox()
        self.trial = await open_trial(instruction or self.case.instruction, self.workspace, self.events.append)
        self.trial.guard.expect(None, self.trial.guard._format)
        return self.trial.guard
