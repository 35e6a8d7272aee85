"""Makes records. It reports each failure, and waits to be told whether to try again."""

import asyncio
import errno
from collections.abc import Awaitable, Callable, Sequence

from . import Fault, Json
from .engine import models
from .engine.pipeline import Pipeline
from .engine.steps import Draft, Step
from .failures import RecordFailure
from .rows import Encoder
from .seeds.records import Seeds

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
# Takes a record, its failure, and whether the failed step reads generated values. Gives `column`, `record` or `drop`.
Ask = Callable[[int, RecordFailure, bool], Awaitable[str]]


class Maker:
    def __init__(self, pipeline: Pipeline, seeds: Seeds | None, ask: Ask, deliver: Callable[[Json], None]) -> None:
        self.pipeline, self.seeds, self.ask, self.deliver = pipeline, seeds, ask, deliver
        self.encoder = Encoder(pipeline.forms, None if pipeline.plugins else seeds)

    async def make(self, records: Sequence[int]) -> None:
        """Each record goes its own way, and waits for the others only at a step that takes a whole batch."""
        stages = self.pipeline.stages
        drafts = [Draft(index, values) for index, values in zip(records, await self.begin(records), strict=True)]
        for position, stage in enumerate(stages):
            if stage[0].takes_batch:
                are_alive = await asyncio.gather(*(self.advance(draft, stages[:position]) for draft in drafts))
                drafts = await self.together(stage[0], [d for d, alive in zip(drafts, are_alive, strict=True) if alive])
        await asyncio.gather(*(self.advance(draft, stages, is_last=True) for draft in drafts))

    async def begin(self, records: Sequence[int]) -> list[Json]:
        seeded = self.seeds.of(records).to_pylist() if self.seeds else [{}] * len(records)
        return [{**row, **drawn} for row, drawn in zip(seeded, await self.pipeline.sample(len(records)), strict=True)]

    async def together(self, step: Step, drafts: list[Draft]) -> list[Draft]:
        """Gives the records that go on. If the step fails, each is tried alone."""
        failure = await self.run(step, drafts) if drafts else None
        if failure is None:
            return drafts
        go_on = await asyncio.gather(*(self.report(draft, failure, step.reads_generated) for draft in drafts))
        return [draft for draft, goes_on in zip(drafts, go_on, strict=True) if goes_on]

    async def advance(self, draft: Draft, stages: Sequence[Sequence[Step]], *, is_last: bool = False) -> bool:
        """Does the steps that the record has not had. False if it is dropped."""
        while True:
            failures: dict[Step | None, RecordFailure] = {}
            for stage in stages:
                await self.run_stage(stage, draft, failures)
            if not failures and is_last:
                try:
                    self.deliver(self.encoder.row(draft.index, draft.row(), draft.aside))
                except RecordFailure as failure:
                    failures[None] = failure
            if not failures:
                return True
            step, first = next(iter(failures.items()))
            if not await self.report(draft, first, step is None or step.reads_generated):
                return False

    async def report(self, draft: Draft, failure: RecordFailure, reads_generated: bool) -> bool:
        order = await self.ask(draft.index, failure, reads_generated)
        if order == "record":
            (draft.values,), draft.aside, draft.done = await self.begin([draft.index]), {}, set()
        return order != "drop"

    async def run_stage(self, stage: Sequence[Step], draft: Draft, failures: dict[Step | None, RecordFailure]) -> None:
        """Columns that do not need each other are made at once. After a failure none starts, and the open ones end."""
        tasks: dict[Step, asyncio.Future[None]] = {}

        async def in_turn(step: Step) -> None:
            for needed in step.needs:
                if needed in tasks:
                    await tasks[needed]
            if not failures and (failure := await self.run(step, [draft])):
                failures[step] = failure

        todo = [step for step in stage if step not in draft.done]
        if len(todo) == 1:
            await in_turn(todo[0])
        else:
            tasks.update({step: asyncio.ensure_future(in_turn(step)) for step in todo})
            await asyncio.gather(*tasks.values())

    async def run(self, step: Step, drafts: Sequence[Draft]) -> RecordFailure | None:
        models.COLUMN.set(step.name)
        try:
            await step.run(drafts)
            # A value that cannot be stored fails here, before any column that reads it is paid for.
            for draft in drafts:
                for name in step.outputs:
                    self.encoder.value(name, draft.values.get(name))
                draft.done.add(step)
        except RecordFailure as failure:
            return failure
        except Exception as error:
            if isinstance(error, Fault) or is_disk_full(error):
                raise
            has_failed_before = step.name in drafts[0].failed_before
            drafts[0].failed_before.add(step.name)
            return await models.explain(error, step.name, has_failed_before=has_failed_before)
        return None


def is_disk_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (isinstance(error, OSError) and error.errno in DISK_FULL) or is_disk_full(error.__cause__)
