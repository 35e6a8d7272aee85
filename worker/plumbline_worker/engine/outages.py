"""Collects evidence to distinguish an outage from a bad record. The dispatcher decides what to do about it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager


class Control:
    """Detects an outage by repeating a call that succeeded before.

    A health check is not enough, because it may pass while real calls fail.
    """

    def __init__(self) -> None:
        self.last_success: Callable[[], Awaitable[object]] | None = None
        self.open_calls = 0
        self.repeating: asyncio.Future[bool] | None = None

    @contextmanager
    def watching(self, again: Callable[[], Awaitable[object]]) -> Iterator[None]:
        """Wraps a call. `again` repeats that call, and is remembered if the call succeeds."""
        self.open_calls += 1
        try:
            yield
            self.last_success = again
        finally:
            self.open_calls -= 1

    async def passes(self) -> bool:
        """Whether the server still works. Records that fail at the same time share one test call."""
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
