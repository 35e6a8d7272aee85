"""Carries out the dispatcher's orders for one shard, saves the finished rows, and reports."""

import asyncio
import gc
import logging
import time
from collections import defaultdict
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from . import Json, pipe, wire
from .engine.pipeline import Pipeline
from .failures import RecordFailure
from .keep.rules import Rules
from .maker import Maker
from .rows import RECORD
from .saved.reused import ReusedValues
from .saved.unfinished import Columns
from .saved.writer import SegmentWriter
from .seeds.records import Seeds
from .usage import Usage

MAX_SECONDS_UNSAVED = 10
MAX_BYTES_UNSAVED = 32 << 20
SECONDS_BETWEEN_COUNTS = 0.1
SECONDS_TO_GATHER_RECORDS = 0.02


Orders = asyncio.Queue[wire.ToWorker | BaseException | None]  # Also a task's error, and None when the job has stopped.


class OrderLoop:
    def __init__(
        self,
        pipeline: Pipeline,
        rules: Rules,
        seeds: Seeds | None,
        earlier: ReusedValues,
        batches: SegmentWriter,
        usage: Usage,
        most_rows: int,
    ) -> None:
        self.seeds, self.batches, self.usage, self.most_rows = seeds, batches, usage, most_rows
        self.maker = Maker(pipeline, rules, seeds, earlier, self)
        self.pipeline = pipeline
        self.cpu_seconds = 0.0
        first = seeds and seeds.of(pipeline.records[:8])
        self.row_bytes = first.nbytes // len(first) if first else 0  # The seed's, until rows are saved.
        self.orders: Orders = asyncio.Queue()
        self.tasks: set[asyncio.Task[None]] = set()
        self.undecided: dict[int, asyncio.Future[str]] = {}
        self.unsteered: dict[int, asyncio.Future[wire.SteerOrder]] = {}
        self.unreported: list[int] = []
        self.filtered: defaultdict[tuple[str, Columns], list[Json]] = defaultdict(list)
        self.unsaved: list[Json] = []
        self.saving = asyncio.Lock()
        self.saver = ThreadPoolExecutor(1)  # Plugins may keep the shared threads busy for minutes.

    async def run(self) -> wire.FinishOrder | None:
        """Returns the order to finish, or None if the job has stopped. Either way, every finished row is saved."""
        await self.get_ready()
        self.spawn(self.save_periodically())
        self.spawn(self.count_periodically())
        for model in self.pipeline.models:
            self.spawn(model.greet_when_silent())
        try:
            while (order := await self.orders.get()) is not None:
                if isinstance(order, BaseException):
                    raise order
                if order["order"] == "make":
                    self.spawn(self.maker.make(order["records"]))
                elif order["order"] == "restore":
                    self.maker.unfinished.restore(order)
                elif order["order"] == "limit":
                    for alias, gate in self.pipeline.gates.items():
                        gate.set_limit(order["shares"].get(alias, 1))
                elif order["order"] == "save":
                    self.spawn(self.save())
                elif order["order"] == "retry":
                    self.maker.passed = order["passed"]
                    self.undecided.pop(order["record"]).set_result(order["scope"])
                elif order["order"] == "steer":
                    self.unsteered.pop(order["record"]).set_result(order)
                elif order["order"] == "drop":
                    self.undecided.pop(order["record"]).set_result("drop")
                elif order["order"] == "finish":
                    return order
                else:
                    raise RuntimeError(f"the worker has no code for the order `{order['order']}`")
            return None
        finally:
            await self.save()
            await self.save_unfinished()
            self.count()
            for task in self.tasks:
                task.cancel()

    async def get_ready(self) -> None:
        await self.pipeline.warm_up()
        # The collector would scan the libraries, and each open request, again and again.
        gc.freeze()
        gc.set_threshold(20_000)
        self.cpu_seconds = time.process_time()
        self.count()
        pipe.send({"event": "ready"})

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
        report: wire.Failure = {
            "record": record,
            "seed_row": self.seeds.origin(record) if self.seeds else None,
            "column": failure.column,
            "cause": failure.cause,
            "message": failure.message,
            "blame": failure.blame,
            "reads_generated": reads_generated,
        }
        pipe.send({"event": "failed", "failure": report})
        order = await decision
        await asyncio.sleep(failure.pause)
        return order

    async def steer(self, verdict: wire.Verdict) -> wire.SteerOrder:
        order: asyncio.Future[wire.SteerOrder] = asyncio.get_running_loop().create_future()
        self.unsteered[verdict["record"]] = order
        pipe.send({"event": "ruled", "verdict": verdict})
        return await order

    def set_aside(self, rule: str, columns: Columns, row: Json) -> None:
        self.filtered[rule, columns].append(row)

    def deliver(self, row: Json) -> None:
        if not self.unreported:
            asyncio.get_running_loop().call_later(SECONDS_TO_GATHER_RECORDS, self.report_made)
        self.unreported.append(row[RECORD])
        self.unsaved.append(row)
        if len(self.unsaved) == self.rows_in_a_batch():
            self.spawn(self.save())

    def rows_in_a_batch(self) -> int:
        return min(self.most_rows, 1 + MAX_BYTES_UNSAVED // max(1, self.row_bytes))

    def report_made(self) -> None:
        if self.unreported:
            pipe.send({"event": "made", "records": self.unreported})
            self.unreported = []

    async def save(self) -> None:
        async with self.saving:
            filtered, self.filtered = self.filtered, defaultdict(list)
            for (rule, columns), rows in filtered.items():
                await self.save_values(rows, columns, rule)
            while self.unsaved:
                self.report_made()
                table = self.maker.encoder.table(self.unsaved[: self.rows_in_a_batch()])
                segment = await asyncio.get_running_loop().run_in_executor(self.saver, self.batches.save, table)
                is_last = len(table) < self.rows_in_a_batch()
                del self.unsaved[: len(table)]
                self.row_bytes = table.nbytes // len(table)
                self.count()
                pipe.send({"event": "saved", "segment": segment})
                if is_last and len(self.unsaved) < self.rows_in_a_batch():
                    return

    async def save_unfinished(self) -> None:
        async with self.saving:
            for columns, rows in self.maker.unfinished.take().items():
                await self.save_values(rows, columns)

    async def save_values(self, rows: list[Json], columns: Columns, rule: str | None = None) -> None:
        """Of records that are no rows."""
        for start in range(0, len(rows), size := self.rows_in_a_batch()):
            table = self.maker.generated.table(rows[start : start + size])
            saving = partial(self.batches.save, table, list(columns), rule)
            segment = await asyncio.get_running_loop().run_in_executor(self.saver, saving)
            self.row_bytes = max(self.row_bytes, table.nbytes // len(table))
            pipe.send({"event": "saved", "segment": segment})

    async def save_periodically(self) -> None:
        """Saves the first rows early, so that progress is visible, and later rows less often, to write fewer files."""
        while True:
            await asyncio.sleep(min(1 + self.batches.count, MAX_SECONDS_UNSAVED))
            await self.save()
            await self.save_unfinished()

    def count(self) -> None:
        before, self.cpu_seconds = self.cpu_seconds, time.process_time()
        gates = self.pipeline.gates
        pace: wire.Pace = {
            "cpu_millis": round(1000 * (self.cpu_seconds - before)),
            "row_bytes": self.row_bytes,
            "unfinished": len(self.maker.unfinished.records),
            "traffic": {alias: gate.take() for alias, gate in gates.items()},
            "shares": {alias: gate.limit for alias, gate in gates.items()},
        }
        pipe.send(self.usage.take(pace))

    async def count_periodically(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_COUNTS)
            self.count()
