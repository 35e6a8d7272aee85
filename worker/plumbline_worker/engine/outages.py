"""Finds the evidence that tells an outage from a bad record. What follows from it is for the dispatcher."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager


class Control:
    """Repeats a call to a server that has succeeded before. A health check may pass while real calls fail."""

    def __init__(self) -> None:
        self.last_success: Callable[[], Awaitable[object]] | None = None
        self.open_calls = 0
        self.repeating: asyncio.Future[bool] | None = None

    @contextmanager
    def watching(self, again: Callable[[], Awaitable[object]]) -> Iterator[None]:
        """Surrounds a call, which `again` makes once more."""
        self.open_calls += 1
        try:
            yield
            self.last_success = again
        finally:
            self.open_calls -= 1

    async def passes(self) -> bool:
        """Records that fail at the same time share one call."""
        while self.last_success is None and self.open_calls:
            await asyncio.sleep(0.2)
        if self.repeating is None or self.repeating.done():
            self.repeating = asyncio.ensure_future(self.repeat())
        return await self.repeating

    async def repeat(self) -> bool:
        if self.last_success is None:
            return False
        try:
            await self.last_success()
        except Exception as error:
            return getattr(error, "shows_server_is_up", False)
        return True
