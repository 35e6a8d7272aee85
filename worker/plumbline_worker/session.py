"""Carries out the dispatcher's orders for one shard, saves the finished rows, and reports."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from . import Json, pipe
from .batches import Batches
from .engine.pipeline import Pipeline
from .failures import RecordFailure
from .maker import Maker
from .rows import RECORD
from .seeds.records import Seeds
from .usage import Usage

MAX_SECONDS_UNSAVED = 10
SECONDS_BETWEEN_COUNTS = 0.5


class Session:
    def __init__(self, pipeline: Pipeline, seeds: Seeds | None, batches: Batches, usage: Usage, most_rows: int) -> None:
        self.seeds, self.batches, self.usage, self.most_rows = seeds, batches, usage, most_rows
        self.maker = Maker(pipeline, seeds, self.ask, self.deliver, batches.any_record())
        self.orders: asyncio.Queue[Json | BaseException | None] = asyncio.Queue()
        self.tasks: set[asyncio.Task[None]] = set()
        self.undecided: dict[int, asyncio.Future[str]] = {}
        self.unreported: list[int] = []
        self.unsaved: list[Json] = []
        self.saving = asyncio.Lock()

    async def run(self) -> Json | None:
        """Returns the order to finish, or None if the job has stopped. Either way, every finished row is saved."""
        self.spawn(self.save_periodically())
        self.spawn(self.count_periodically())
        try:
            while (order := await self.orders.get()) is not None:
                if isinstance(order, BaseException):
                    raise order
                if order["order"] == "make":
                    self.spawn(self.maker.make(order["records"]))
                elif order["order"] == "retry":
                    self.undecided.pop(order["record"]).set_result(order["scope"])
                elif order["order"] == "drop":
                    self.undecided.pop(order["record"]).set_result("drop")
                else:
                    return order
            return None
        finally:
            await self.save()
            self.count()
            for task in self.tasks:
                task.cancel()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def end(task: asyncio.Task[None]) -> None:
            self.tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.orders.put_nowait(error)

        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(end)

    async def ask(self, record: int, failure: RecordFailure, reads_generated: bool) -> str:
        if failure.cause != "busy":
            logging.warning("record %d, column %s: %s", record, failure.column, failure.message)
        decision: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.undecided[record] = decision
        pipe.send(
            {
                "event": "failed",
                "record": record,
                "seed_row": self.seeds.origin(record) if self.seeds else None,
                "column": failure.column,
                "cause": failure.cause,
                "message": failure.message,
                "is_outage": failure.is_outage,
                "reads_generated": reads_generated,
            }
        )
        return await decision

    def deliver(self, row: Json) -> None:
        if not self.unreported:
            asyncio.get_running_loop().call_soon(self.report_made)
        self.unreported.append(row[RECORD])
        self.unsaved.append(row)
        if len(self.unsaved) == self.most_rows:
            self.spawn(self.save())

    def report_made(self) -> None:
        if not self.usage.open_requests:
            self.count()  # These may be the last rows, and the shard's rate is taken when they are reported.
        pipe.send({"event": "made", "records": self.unreported})
        self.unreported = []

    async def save(self) -> None:
        async with self.saving:
            rows, self.unsaved = self.unsaved, []
            if rows:
                await asyncio.to_thread(self.batches.save, self.maker.encoder.table(rows))
                self.count()
                pipe.send({"event": "saved", "rows": self.batches.rows})

    async def save_periodically(self) -> None:
        """Saves the first rows early, so that progress is visible, and later rows less often, to write fewer files."""
        while True:
            await asyncio.sleep(min(1 + len(self.batches.batches), MAX_SECONDS_UNSAVED))
            await self.save()

    def count(self) -> None:
        pipe.send({"event": "counted", "usage": self.usage.take(), "open_requests": self.usage.open_requests})

    async def count_periodically(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_COUNTS)
            self.count()
