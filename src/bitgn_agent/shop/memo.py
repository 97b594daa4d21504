"""Each read of a trial happens once, however many askers it has."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Shares a result between askers, also while it is on its way. A failure is not kept."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    async def get(self, key: Hashable, fetch: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """The value for a key, fetched if nobody has asked for it yet."""
        task = self._tasks.get(key)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._tasks[key] = asyncio.ensure_future(fetch())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        result: T = task.result() if task.done() else await asyncio.shield(task)
        return result

    def clear(self) -> None:
        """Forget everything, and stop what is still on its way."""
        for task in self._tasks.values():
            task.cancel()
        self._tasks.clear()
