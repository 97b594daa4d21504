"""One trial's tools. Whoever drives them, a model in the loop or an MCP host, passes the same guard."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from functools import cache

from pydantic import ValidationError

from bitgn_agent.core.decision import Abstain, Delete, Exec, Write
from bitgn_agent.core.workspace import WorkspaceError
from bitgn_agent.guard import Refused, is_read_only
from bitgn_agent.models.settings import ModelSettings
from bitgn_agent.models.tools import ToolCall, ToolSpec
from bitgn_agent.shop.layout import clean
from bitgn_agent.toolbox import calls, looking
from bitgn_agent.toolbox.compute import compute
from bitgn_agent.toolbox.draft import Draft
from bitgn_agent.toolbox.jobs import JOBS, job_specs, to_request
from bitgn_agent.toolbox.skills import load_skills

MAX_REFUSED_DRAFTS = 5
MAX_REPEATS = 8

_ORDERED = ("exec", "write", "delete", "discard", *JOBS)


@cache
def tool_specs(workflows: bool) -> tuple[ToolSpec, ...]:
    """The same list for every trial."""
    return (*(ToolSpec.of(name, kind) for name, kind in calls.RAW.items()), *(job_specs() if workflows else ()))


class Toolbox:
    """Every result is text, a failure too: a mistake that a model can mend goes back as a sentence."""

    def __init__(self, draft: Draft, settings: ModelSettings) -> None:
        self.draft, self._shop, self._settings = draft, draft.shop, settings
        self._made = Counter[str]()
        self._repeats = self._refused_drafts = self._failed_changes = 0

    @property
    def circling(self) -> bool:
        """Whether so many calls were repeats that it is time to answer."""
        return self._repeats >= MAX_REPEATS

    @property
    def refused_out(self) -> bool:
        """Whether so many drafts were sent back that no good one is coming."""
        return self._refused_drafts >= MAX_REFUSED_DRAFTS

    async def turn(self, turn: Sequence[ToolCall]) -> list[str]:
        """A result for each call. Reads run at once, then changes in order, and an answer last."""
        looks = [at for at, call in enumerate(turn) if call.name not in (*_ORDERED, "answer")]
        results = dict(zip(looks, await asyncio.gather(*(self.call(turn[at]) for at in looks)), strict=True))
        failed_before = self._failed_changes
        for at in sorted(set(range(len(turn))) - set(looks), key=lambda at: (turn[at].name == "answer", at)):
            if turn[at].name == "answer" and self._failed_changes > failed_before:
                results[at] = "Not sent, because a change in the same turn did not go through. Answer again."
            else:
                results[at] = await self.call(turn[at])
        return [results[at] for at in range(len(turn))]

    async def call(self, call: ToolCall) -> str:
        """One call's result."""
        if self.draft.accepted:
            return "The task is already answered."
        note = self._repetition(call)
        try:
            result = await self._run(call)
        except (Refused, Abstain, WorkspaceError, ValueError) as error:
            self._refused_drafts += call.name == "answer"
            self._failed_changes += call.name in _ORDERED
            result = explain(error)
        return looking.capped(result, self._settings.max_result_chars) + note

    def _repetition(self, call: ToolCall) -> str:
        key = json.dumps([call.name, call.arguments, len(self.draft.guard.staged)], sort_keys=True)
        self._made[key] += 1
        if self._made[key] == 1:
            return ""
        self._repeats += 1
        return "\n[You have made this very call before. Use what you have, or try something else.]"

    async def _run(self, call: ToolCall) -> str:
        if call.problem:
            raise ValueError(call.problem)
        if call.name in JOBS and self._settings.workflows:
            return await self.draft.run_job(to_request(call.name, call.arguments))
        if call.name not in calls.RAW:
            raise ValueError(f"There is no tool {call.name!r}.")
        return await self._raw(calls.RAW[call.name].model_validate(call.arguments))

    async def _raw(self, call: calls.Arguments) -> str:
        shop, draft = self._shop, self.draft
        match call:
            case calls.Read():
                return await looking.read(shop, call, draft.guard.staged, self._settings.max_result_chars)
            case calls.Compute():
                return looking.printed(shop, await compute(shop, call))
            case calls.Exec():
                return await self._exec(call)
            case calls.Write():
                return await draft.change(Write(path=self._spelt(call.path), content=call.content), call)
            case calls.Delete():
                return await draft.change(Delete(path=self._spelt(call.path)), call)
            case calls.Discard():
                return draft.discard()
            case calls.Skill():
                skills = load_skills(self._settings.skills)
                skill = skills.get(call.name.lower())
                return skill.text if skill else f"There is no such skill. There are: {', '.join(skills)}."
            case calls.Answer():
                return await draft.answer(call)
        assert isinstance(call, looking.Look)
        return await looking.look(shop, call)

    async def _exec(self, call: calls.Exec) -> str:
        path = self._shop.layout.spelt(call.path if "/" in call.path else f"/bin/{call.path}")
        if path is None:
            tools = ", ".join(self._shop.layout.tools)
            raise ValueError(f"There is no such tool, and no shell. Give `path` alone, one of: {tools}.")
        if is_read_only(path, call.args, call.stdin):
            output = await self._shop.workspace.query(path, call.args, call.stdin)
            return looking.printed(self._shop, output, call.args)
        return await self.draft.change(Exec(path=path, args=call.args, stdin=call.stdin), call)

    def _spelt(self, path: str) -> str:
        return self._shop.layout.spelt(path) or clean(path)


def explain(error: Exception) -> str:
    """A failure in words that a model can act on."""
    if isinstance(error, ValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return f"Wrong arguments. {'; '.join(faults)}."
    if isinstance(error, Refused):
        return f"Refused: {error}"
    if isinstance(error, Abstain):
        return f"Code cannot settle this: {error.reason}. Work it out with the other tools."
    return f"Failed: {error}" if isinstance(error, WorkspaceError) else str(error)
