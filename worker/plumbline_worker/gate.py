"""Keeps the open requests of one deployment or hosted alias within the share that the job has given this worker."""

import asyncio
import heapq
import itertools
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from . import wire


class Gate:
    """A semaphore whose limit can change. It also counts what the job needs to choose that limit.

    The lowest record goes first. So few records are half made at any time, and a crash loses few answers.
    """

    def __init__(self, alias: str) -> None:
        self.alias = alias
        self.limit = 0
        self.admitted = 0
        self.sent = 0
        self.coming = 0  # Records that wait for a thread, from which they will send a request.
        self.held: list[tuple[int, int, asyncio.Future[None]]] = []
        self.arrivals = itertools.count()
        self.counts: Counter[str] = Counter()

    def set_limit(self, limit: int) -> None:
        self.limit = limit
        self.admit()

    async def enter(self, record: int) -> None:
        if self.admitted < self.limit and not self.held:
            self.admitted += 1
            return
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self.held, (record, next(self.arrivals), turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self.admitted -= 1
        self.admit()

    def admit(self) -> None:
        while self.held and self.admitted < self.limit:
            if not (turn := heapq.heappop(self.held)[-1]).cancelled():
                self.admitted += 1
                turn.set_result(None)

    def take(self) -> wire.Traffic:
        """The present state, and the counts since the last call."""
        counts, self.counts = self.counts, Counter()
        return {
            "open": max(self.admitted, self.sent),  # A test for an outage is sent without being admitted.
            "held": len(self.held) + self.coming,
            "answers": counts["answers"],
            "tokens": counts["tokens"],
            "answer_millis": counts["answer_millis"],
            "refusals": counts["refusals"],
            "timeouts": counts["timeouts"],
        }


class Threads:
    """Limits the threads of one column. `gate` is that of its model, if it has only one."""

    def __init__(self, count: int, gate: Gate | None) -> None:
        self.free, self.gates = asyncio.Semaphore(count), [gate] if gate else []

    def announce(self, change: int) -> None:
        for gate in self.gates:
            gate.coming += change

    @asynccontextmanager
    async def one(self) -> AsyncIterator[None]:
        self.announce(1)
        try:
            await self.free.acquire()
        finally:
            self.announce(-1)
        try:
            yield
        finally:
            self.free.release()
