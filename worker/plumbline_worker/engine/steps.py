"""The steps that follow a record's seed row and samplers: its other columns, and the builder's processors."""

import ast
import asyncio
import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any

import pandas as pd
from data_designer.engine.dataset_builders.utils.skip_evaluator import should_skip_column_for_record
from data_designer.engine.dataset_builders.utils.skip_tracker import (
    SKIPPED_COLUMNS_RECORD_KEY,
    apply_skip_to_record,
    strip_skip_metadata_for_dataframe_row,
)

from .. import Fault, Json
from ..attachments import CALLS, Calls
from ..gate import Threads
from ..rows import DROPPED_FOLDER
from . import reasoning, templates
from .alignment import in_input_order
from .blame import Control
from .internals import replace
from .tries import Replica


@dataclass
class Draft:
    """A record that is being generated."""

    index: int
    values: Json
    aside: dict[str, Json] = field(default_factory=dict)  # Columns for files other than the dataset, by folder.
    done: set["Step"] = field(default_factory=set)
    cut: set[str] = field(default_factory=set)  # The columns whose answers were cut, and are kept.
    failures: Counter[str] = field(default_factory=Counter)  # By step.
    avoided: set[Replica] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)  # The rules of `keep`.
    cleared: set[int] = field(default_factory=set)  # The stages in which no rule holds it back any more.
    tokens: dict[str, int] = field(default_factory=dict)  # The cost of each column that was made since its verdict.
    # A plugin's processor may have moved rows. So a regenerated record starts from that processor's output.
    processed: "Draft | None" = None

    def copy(self) -> "Draft":
        aside = {folder: dict(columns) for folder, columns in self.aside.items()}
        copy = Draft(self.index, dict(self.values), aside, set(self.done), set(self.cut))
        copy.passed, copy.cleared = set(self.passed), set(self.cleared)
        return copy

    def start_from(self, other: "Draft") -> None:
        self.values, self.aside, self.done, self.cut = other.values, other.aside, other.done, other.cut
        self.passed, self.cleared = other.passed, other.cleared

    def undo(self, steps: Collection["Step"]) -> None:
        outputs = {name for step in steps for name in step.outputs}
        self.values = {name: value for name, value in self.values.items() if name not in outputs}
        if skipped := self.values.get(SKIPPED_COLUMNS_RECORD_KEY):
            self.values[SKIPPED_COLUMNS_RECORD_KEY] = skipped - outputs
        self.done, self.cut = self.done - {*steps}, self.cut - outputs

    def row(self) -> Json:
        row: Json = strip_skip_metadata_for_dataframe_row(self.values)
        return row


class Step:
    name: str
    needs: Sequence["Step"] = ()
    outputs: Sequence[str] = ()
    reads_generated = True  # Whether regenerating the record changes this step's input.
    takes_batch = False  # Whether its result for one record may depend on the others.
    asks_for_reasoning = False  # Whether reasoning is a part of its answers.
    service: Control | None = None  # Set if the step may call a tool server, a remote validator or the like.

    async def run(self, drafts: Sequence[Draft]) -> None:
        raise NotImplementedError


class Column(Step):
    """A column whose generator takes one record."""

    def __init__(self, generator: Any, graph: Any) -> None:
        self.generator, self.config = generator, generator.config
        self.name = self.config.name
        self.outputs = [self.name, *self.config.side_effect_columns]
        self.is_structured = self.config.column_type in ("llm-structured", "llm-judge")
        self.threads: Threads | None = None
        self.required = graph.get_required_columns(self.name)
        if getattr(self.config, "tool_alias", None) or getattr(self.config, "validator_type", None) == "remote":
            self.service = Control()
        elif self.config.column_type == "custom" and not self.takes_batch:
            self.service = Control(is_user_code=True)

    async def run(self, drafts: Sequence[Draft]) -> None:
        if active := [draft for draft in drafts if not self.skips(draft.values)]:
            async with self.threads.one() if self.threads else nullcontext():
                results = await self.watched(active)
            for draft, result in zip(active, results, strict=True):
                draft.values.update({name: result[name] for name in self.outputs if name in result})

    async def watched(self, drafts: Sequence[Draft]) -> list[Json]:
        if self.service is None:
            return await self.generate(drafts)
        copies = [draft.copy() for draft in drafts]
        with self.service.watching(lambda: self.generate(copies)):
            return await self.generate(drafts)

    async def generate(self, drafts: Sequence[Draft]) -> list[Json]:
        return [await self.generator.agenerate(draft.row()) for draft in drafts]

    def skips(self, values: Json) -> bool:
        skip = self.config.skip
        is_skipped: bool = should_skip_column_for_record(
            values,
            propagate_skip=self.config.propagate_skip,
            required_columns=self.required,
            skip_config_when=skip and skip.when,
        )
        if is_skipped:
            apply_skip_to_record(
                values, column_name=self.name, cell_value=skip and skip.value, side_effect_columns=self.outputs[1:]
            )
        return is_skipped


class Text(Column):
    def __init__(self, generator: Any, graph: Any) -> None:
        super().__init__(generator, graph)
        prompts = f"{self.config.system_prompt} {self.config.prompt}"
        self.asks_for_reasoning = self.config.column_type == "llm-text" and reasoning.is_asked_for(prompts)


class Embedding(Column):
    def __init__(self, generator: Any, graph: Any) -> None:
        super().__init__(generator, graph)
        replace(generator, "_prepare_embedding_inputs", lambda row: texts_to_embed(row[self.config.target_column]))


def texts_to_embed(value: Any) -> list[str]:
    """A list of texts, also one that is written out, gives a vector for each.

    Data Designer also takes quoted text for a list, and then embeds each of its characters.
    """
    if isinstance(value, str) and value.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError):
                if (items := parse(value.strip())) and all(isinstance(each, str) for each in items):
                    return [each.strip() for each in items]
    texts = value if isinstance(value, list) else [value]
    if not texts or not all(isinstance(each, str) for each in texts):
        raise ValueError(f"only text can be embedded, and the value is `{value}`")
    return [each.strip() for each in texts]


class Expression(Column):
    """An expression column. Data Designer's generator would drop a failed record without giving the reason."""

    def __init__(self, generator: Any, graph: Any) -> None:
        super().__init__(generator, graph)
        generator.prepare_jinja2_template_renderer(self.config.expr, list(self.config.required_columns))

    async def generate(self, drafts: Sequence[Draft]) -> list[Json]:
        return [{self.name: self.evaluate(draft.values)} for draft in drafts]

    def evaluate(self, values: Json) -> Any:
        used = {name: values[name] for name in self.config.required_columns}
        text = self.generator.render_template(templates.for_templates(used))
        if not text.strip():
            raise ValueError("the expression gives empty text")
        # Its own conversion goes through a float, and so rounds a long integer.
        is_integer = self.config.dtype == "int" and re.fullmatch(r"\s*-?\d+\s*", text)
        return int(text) if is_integer else self.generator._cast_type(text)


class WholeColumn(Column):
    """A plugin's column whose generator takes a table."""

    takes_batch = True

    async def generate(self, drafts: Sequence[Draft]) -> list[Json]:
        source = f"the column `{self.name}`"
        if self.generator.can_generate_from_scratch and not self.required:
            return rows_of(await self.generator.agenerate_from_scratch(len(drafts)), len(drafts), source)
        given = rows_of(frame := frame_of(drafts), len(drafts), source)
        return in_input_order(given, rows_of(await self.generator.agenerate(frame), len(drafts), source), source)


class Validation(WholeColumn):
    """A validation column.

    Each record is validated independently, but a call is expensive, so all waiting records share one call.
    """

    takes_batch = False

    def __init__(self, generator: Any, graph: Any) -> None:
        super().__init__(generator, graph)
        self.lock = asyncio.Lock()
        self.waiting: list[Draft] = []
        self.results: dict[int, Json] = {}  # By the identity of a draft.
        replace(generator, "_validate_in_parallel", self.validate_in_parallel)
        # With several columns of code, Data Designer gives every row the result of the batch's first row.
        self.can_share = self.config.validator_type != "code" or len(self.config.target_columns) == 1

    async def generate(self, drafts: Sequence[Draft]) -> list[Json]:
        (draft,) = drafts
        if self.can_share:
            self.waiting.append(draft)
            async with self.lock:
                if any(each is draft for each in self.waiting):
                    await self.validate_waiting()
        return [self.results.pop(id(draft))] if id(draft) in self.results else await super().generate(drafts)

    async def validate_waiting(self) -> None:
        batch, self.waiting = self.waiting, []
        try:
            self.results.update(zip(map(id, batch), await super().generate(batch), strict=True))
        except Exception:
            return  # Each record is then tried alone, so only the records that cause the error fail.

    def validate_in_parallel(self, validator: Any, batches: list[list[Json]]) -> list[Any]:
        """Replaces Data Designer's method, which hides errors and stores `is_valid: null` for the whole batch."""
        with ThreadPoolExecutor(self.config.validator_params.max_parallel_requests) as threads:
            return [output for result in threads.map(validator.run_validation, batches) for output in result.data]


class DropColumns(Step):
    def __init__(self, processor: Any, *, keeps: bool) -> None:
        self.name, self.patterns, self.keeps = processor.config.name, processor.config.column_names, keeps

    async def run(self, drafts: Sequence[Draft]) -> None:
        for draft in drafts:
            dropped = {name: draft.values.pop(name) for name in draft.row() if is_among(name, self.patterns)}
            if self.keeps:
                draft.aside.setdefault(DROPPED_FOLDER, {}).update(dropped)


def is_among(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name, pattern) if "*" in pattern else name == pattern for pattern in patterns)


class SchemaTransform(Step):
    def __init__(self, processor: Any) -> None:
        self.name, self.processor = processor.config.name, processor

    async def run(self, drafts: Sequence[Draft]) -> None:
        for draft in drafts:
            (row,) = self.processor._transform(frame_of([draft])).to_dict("records")
            draft.aside[f"processors-files/{self.name}"] = row


class BatchProcessor(Step):
    """A plugin's processor that takes a batch."""

    takes_batch = True

    def __init__(self, processor: Any, calls: Calls, batch_size: int) -> None:
        self.name, self.processor, self.calls, self.batch_size = processor.config.name, processor, calls, batch_size

    def process(self, frame: pd.DataFrame, batch_number: int) -> pd.DataFrame:
        raise NotImplementedError

    async def run(self, drafts: Sequence[Draft]) -> None:
        frame, number = frame_of(drafts), drafts[0].index // self.batch_size
        source = f"the processor `{self.name}`"
        given = rows_of(frame, len(drafts), source)
        result, folder = await asyncio.to_thread(self.calls.make, lambda: self.process(frame, number))
        for draft, row in zip(drafts, in_input_order(given, rows_of(result, len(drafts), source), source), strict=True):
            if folder:
                draft.aside.setdefault(CALLS, {})[f"{type(self).__name__} {self.name}"] = folder
            draft.values = row
            draft.done.add(self)
            draft.processed = draft.copy()


class BeforeBatch(BatchProcessor):
    def process(self, frame: pd.DataFrame, _: int) -> pd.DataFrame:
        return self.processor.process_before_batch(frame)


class AfterBatch(BatchProcessor):
    def process(self, frame: pd.DataFrame, batch_number: int) -> pd.DataFrame:
        return self.processor.process_after_batch(frame, current_batch_number=batch_number)


def frame_of(drafts: Sequence[Draft]) -> pd.DataFrame:
    """Starts with dtype `object`, so that a missing value does not turn a column's integers into floats."""
    frame = pd.DataFrame([draft.row() for draft in drafts], dtype=object)
    return frame.apply(lambda column: column if column.isna().any() else column.infer_objects())


def rows_of(frame: pd.DataFrame, expected: int, source: str) -> list[Json]:
    if len(frame) != expected:
        raise Fault(f"{source} turned {expected} rows into {len(frame)}, but each record must stay exactly one row")
    if set(frame.index) == set(range(expected)):
        frame = frame.sort_index()  # A plugin may have sorted them.
    rows: list[Json] = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows
