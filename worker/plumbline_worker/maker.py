"""Generates records. Reports each failure to the dispatcher, and waits for its decision on whether to retry."""

import asyncio
import errno
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from . import Fault, Json, scrubber, wire
from .attachments import CALLS
from .engine import blame, tries
from .engine.pipeline import Pipeline
from .engine.steps import BeforeBatch, Draft, Step
from .failures import RecordFailure, causes_of
from .keep.course import Course
from .keep.rules import Rules
from .rows import CUT, Encoder
from .saved.reused import ReusedValues, Values, require_same_seed
from .saved.unfinished import Columns, Unfinished
from .seeds.records import Seeds

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
FAULTS_OF_ANSWERS = ("cut", "bad_answer", "no_answer")
Failures = dict[Step | None, RecordFailure]


class Job(Protocol):
    """Decides what becomes of each record."""

    async def ask(self, record: int, failure: RecordFailure, reads_generated: bool) -> str:
        """Gives `column`, `record` or `drop`."""

    async def steer(self, verdict: wire.Verdict) -> wire.SteerOrder: ...

    def deliver(self, row: Json) -> None: ...

    def set_aside(self, rule: str, columns: Columns, row: Json) -> None: ...


class Filtered(Exception):
    """The record has been set aside."""


class Maker:
    def __init__(self, pipeline: Pipeline, rules: Rules, seeds: Seeds | None, earlier: ReusedValues, job: Job) -> None:
        self.pipeline, self.seeds, self.earlier, self.job = pipeline, seeds, earlier, job
        self.course = Course(rules, pipeline)
        self.usage = pipeline.usage
        self.seed_columns = seeds.schema.names if seeds else []
        self.passed: int | None = None  # A record that some worker has made.
        self.generated = Encoder(pipeline.forms, seeds)
        # A plugin's processor may change any value, so its output has separate types.
        self.encoder = Encoder(pipeline.forms, None) if pipeline.plugins else self.generated
        self.unfinished = Unfinished(pipeline, self.generated)
        self.working: set[Step] = set()
        self.trying_passed = asyncio.Lock()

    async def make(self, records: Sequence[int]) -> None:
        """Generates each record independently. Records wait for each other only at a step that takes a whole batch."""
        stages = self.pipeline.stages
        drafts = await self.first_drafts(records)
        for position, stage in enumerate(stages):
            if stage[0].takes_batch:
                are_alive = await asyncio.gather(*(self.advance(draft, stages[:position]) for draft in drafts))
                drafts = [draft for draft, is_alive in zip(drafts, are_alive, strict=True) if is_alive]
                await self.together(stage[0], [draft for draft in drafts if stage[0] not in draft.done])
        if self.pipeline.plugins:
            self.encoder.follow_changed_types([draft.values for draft in drafts])
        await asyncio.gather(*(self.advance(draft, stages, is_last=True) for draft in drafts))

    async def first_drafts(self, records: Sequence[int]) -> list[Draft]:
        """A processor of the seed gets its whole batch, even if an earlier try has made some of those records."""
        before = [stage[0] for stage in self.pipeline.stages if isinstance(stage[0], BeforeBatch)]
        batch = self.pipeline.batch_of(records[0]) if before else records
        drafts = await self.begin(batch, self.unfinished.of(batch) if self.pipeline.has_pools else ())
        if len(batch) == len(records):
            return drafts
        for step in before:
            await self.together(step, drafts)
        wanted = set(records)
        for draft in drafts:
            for each in filter(None, [draft, draft.processed]):
                each.aside.pop(CALLS, None)  # The rows that are saved already have this batch's files.
        return [draft for draft in drafts if draft.index in wanted]

    async def begin(self, records: Sequence[int], saved: Sequence[Values] = ()) -> list[Draft]:
        """Each draft has its seed row, its samples, and its `saved` values or those of an earlier run."""
        seeded = self.seeds.of(records).to_pylist(maps_as_pydicts="lossy") if self.seeds else [{}] * len(records)
        drafts = {record: Draft(record, dict(row)) for record, row in zip(records, seeded, strict=True)}
        earlier = {values[0]: values for values in (*self.earlier.of(records), *saved)}.values()
        for record, stored, _ in earlier:
            require_same_seed(record, drafts[record].values, stored)
        for draft, drawn in zip(drafts.values(), await self.pipeline.sample(len(records)), strict=True):
            draft.values.update(drawn)
        for record, stored, columns in earlier:
            self.pipeline.copy(drafts[record], stored, columns)
        return list(drafts.values())

    async def together(self, step: Step, drafts: list[Draft]) -> None:
        """Runs a batch step.

        If it fails, it is repeated without the records that also fail alone. `advance` reports those records.
        """
        if drafts and await self.run(step, drafts) and not any(step in draft.done for draft in drafts):
            valid = [draft for draft in drafts if not await self.run(step, [draft.copy()])]
            if valid:
                await self.run(step, valid)

    async def advance(self, draft: Draft, stages: Sequence[Sequence[Step]], *, is_last: bool = False) -> bool:
        """Runs the record's remaining steps. Returns false if the record is dropped or filtered."""
        while True:
            failures: Failures = {}
            try:
                while not await self.run_stages(stages, draft, failures):
                    continue
            except Filtered:
                self.unfinished.forget(draft)
                return False
            if not failures and is_last:
                marks = {CUT: sorted(draft.cut)} if self.pipeline.marks_cut else {}
                self.course.require_compared(draft)
                try:
                    if self.pipeline.plugins:  # A plugin's processor may have changed any column.
                        for name, value in draft.row().items():
                            refuse_secret(name, value)
                    self.job.deliver(self.encoder.row(draft.index, draft.row() | marks, draft.aside))
                except RecordFailure as failure:
                    failures[None] = failure
            if not failures:
                if is_last:
                    self.unfinished.forget(draft)
                return True
            step, first = next(iter(failures.items()))
            order = await self.job.ask(draft.index, first, step is None or step.reads_generated)
            if order != "column":
                self.unfinished.discard(draft)
            if order == "drop":
                return False
            if order == "record" and first.column in self.course.remade:
                self.course.undo(first.column, draft)  # New samples would filter out those that the rule cannot judge.
            elif order == "record":
                await self.start_over(draft)
            elif step and first.blame == "setup":
                await self.try_passed_record(step)

    async def run_stages(self, stages: Sequence[Sequence[Step]], draft: Draft, failures: Failures) -> bool:
        """In each stage, the columns that no rule needs wait for the rules. False if some must be made again."""
        for number, stage in enumerate([(), *stages]):
            while not failures and self.course.is_due(number, draft):
                try:
                    verdict = self.course.verdict(number, draft)
                    for name in self.pipeline.sampled:  # The other columns were checked when they were made.
                        self.generated.value(name, draft.values.get(name))
                except RecordFailure as failure:
                    failures[None] = failure
                    break
                order = await self.job.steer(verdict)
                rule = order["rule"] or ""
                if order["step"] == "filter":
                    self.job.set_aside(rule, *self.unfinished.encode(draft, self.seed_columns))
                    raise Filtered
                if order["step"] == "remake":
                    self.course.undo(rule, draft)
                    return False
                if order["step"] == "judge":
                    await self.run_stage(self.course.steps[rule], draft, failures)
                else:
                    draft.cleared.add(number)
            await self.run_stage(stage, draft, failures)
        return True

    async def start_over(self, draft: Draft) -> None:
        draft.start_from(draft.processed.copy() if draft.processed else await self.new_draft(draft.index))

    async def new_draft(self, record: int) -> Draft:
        (draft,) = await self.begin([record])
        return draft

    async def try_passed_record(self, failing: Step) -> None:
        """Makes a record again that has passed before, to test whether the failing step works at all.

        This is needed when all remaining records are bad.
        """
        async with self.trying_passed:
            if self.passed is not None and failing not in self.working:
                draft = await self.new_draft(self.passed)
                for step in (step for stage in self.pipeline.stages for step in stage):
                    is_copied = step in draft.done and step is not failing
                    if (not is_copied and await self.run(step, [draft])) or step is failing:
                        return

    async def run_stage(self, stage: Sequence[Step], draft: Draft, failures: Failures) -> None:
        """Generates independent columns concurrently.

        After a failure, no new column starts, and running columns finish.
        """
        tasks: dict[Step, asyncio.Future[None]] = {}

        async def run_when_ready(step: Step) -> None:
            for needed in step.needs:
                if needed in tasks:
                    await tasks[needed]
            if not failures and (failure := await self.run(step, [draft], self.unfinished.answered)):
                failures[step] = failure
            elif step in draft.done:
                self.unfinished.advanced(draft)

        todo = [step for step in stage if step not in draft.done]
        if len(todo) == 1:
            await run_when_ready(todo[0])
        elif todo:
            tasks.update({step: asyncio.ensure_future(run_when_ready(step)) for step in todo})
            await asyncio.gather(*tasks.values())

    async def run(
        self, step: Step, drafts: Sequence[Draft], on_answer: Callable[[int], None] | None = None
    ) -> RecordFailure | None:
        first = drafts[0]
        this = tries.begin(tries.Try(step.name, first.index, first.avoided, step.asks_for_reasoning, on_answer))
        try:
            await step.run(drafts)
        except Exception as error:
            if fatal := next(filter(ends_attempt, causes_of(error)), None):
                raise fatal from None
            failure = await blame.explain(error, step.name, step.service, first.failures[step.name])
            first.failures[step.name] += 1
            if this.replica and failure.cause in FAULTS_OF_ANSWERS:
                self.usage.judge(this.replica, is_bad=True)
                first.avoided.add(this.replica)
            return failure
        self.working.add(step)
        self.usage.judge(this.replica, is_bad=this.has_repeated_answer)
        if this.has_trimmed_answer:
            self.usage.columns[step.name]["trimmed"] += 1
        for draft in drafts:
            draft.tokens[step.name] = this.tokens
            draft.cut = draft.cut | {step.name} if this.has_cut_answer else draft.cut - {step.name}
        return next(filter(None, [self.accept(step, draft) for draft in drafts]), None)

    def accept(self, step: Step, draft: Draft) -> RecordFailure | None:
        """Checks that the step's values can be stored, before any model call is spent on a column that reads them."""
        try:
            for name in step.outputs:
                self.generated.value(name, draft.values.get(name))
                refuse_secret(name, draft.values.get(name))
        except RecordFailure as failure:
            return failure
        draft.done.add(step)
        return None


def refuse_secret(column: str, value: Any) -> None:
    if problem := scrubber.objection(value):
        raise RecordFailure(column, "bad_value", f"`{column}` {problem}")


def ends_attempt(error: BaseException) -> bool:
    return isinstance(error, Fault) or (isinstance(error, OSError) and error.errno in DISK_FULL)
