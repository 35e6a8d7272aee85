"""Turns a builder into the steps that make one record."""

import asyncio
import functools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from data_designer.engine.column_generators.generators import custom
from data_designer.engine.dataset_builders.utils.async_concurrency import ensure_async_engine_loop
from data_designer.engine.storage.media_storage import StorageMode

from .. import Fault, Json, attachments, forms, wire
from ..failures import one_line
from ..gate import Gate, Threads
from ..rows import CUT, as_made
from ..usage import Usage
from . import declared, hosted, media, models, parsing, steps, templates
from .answers import Checker
from .designer import KNOWN_PROCESSORS
from .graph import takes_batch
from .internals import replace

# Sampling is cheap per row but expensive per call. Constraints also get five tries for each row of a call.
MIN_SAMPLES, MAX_SAMPLES = 64, 1024
SPARE_THREADS, MAX_THREADS = 8, 1024
KNOWN_COLUMNS: dict[str, type[steps.Column]] = {
    "llm-text": steps.Text,
    "llm-code": steps.Text,
    "llm-structured": steps.Column,
    "llm-judge": steps.Column,
    "embedding": steps.Embedding,
    "expression": steps.Expression,
    "validation": steps.Validation,
}


def event_loop() -> asyncio.AbstractEventLoop:
    """Returns Data Designer's event loop, to which a plugin's threads send their requests."""
    loop: asyncio.AbstractEventLoop = ensure_async_engine_loop()
    return loop


def metrics(designer: Any, port: int | None) -> AbstractContextManager[None]:
    server: AbstractContextManager[None] = designer._open_telemetry.observe_create(port)
    return server


@functools.cache
def install() -> None:
    """Replaces the parts of Data Designer that would change, lose or leak something."""
    for module in (templates, parsing, hosted, models):
        module.install()
    # A custom column's `generate` would give up after 90 s, though its request may still wait for its turn.
    replace(custom, "_BRIDGE_TIMEOUT_FLOOR_S", math.inf)


class Pipeline:
    def __init__(
        self, designer: Any, builder: Any, name: str, records: range, usage: Usage, shard: wire.ShardOrder | None = None
    ) -> None:
        """A rehearsal has no `shard`."""
        install()
        media.install(shard["seed"]["files"] if shard else [])
        self.usage = usage
        resources = designer._create_resource_provider(name, builder)
        resources.artifact_storage.set_media_storage_mode(StorageMode.DISK)
        attachments.make_images_durable(resources.artifact_storage.media_storage)
        self.folder = resources.artifact_storage.base_dataset_path
        self.calls = attachments.Calls(self.folder)
        self.records = records
        self.batch_size = resources.run_config.buffer_size
        engine = designer._create_dataset_builder(builder.build(), resources)
        generators, graph = engine._initialize_generators_and_graph()
        self.processors = engine._processor_runner.processors
        self.plugins = [each for each in self.processors if each.config.processor_type not in KNOWN_PROCESSORS]

        self.sampler = next((each for each in generators if kind_of(each) == "sampler"), None)
        self.samples: deque[Json] = deque()
        self.samples_at_once = min(max(len(records), MIN_SAMPLES), MAX_SAMPLES)
        self.sampling = asyncio.Lock()

        columns = [column(each, graph) for each in generators if kind_of(each) not in ("sampler", "seed-dataset")]
        seeded = {each.name for each in engine.single_column_configs if each.column_type == "seed-dataset"}
        for each in columns:
            upstream = graph.get_upstream_columns(each.name)
            each.needs = [other for other in columns if other.name in upstream]
            each.reads_generated = bool(upstream - seeded)
        self.columns = columns
        self.sampled = [each.name for each in engine.single_column_configs if each.column_type == "sampler"]
        self.forms = {name: form for each in columns for name, form in declared.forms_of(each.config).items()}
        self.image_columns = [each.name for each in columns if each.config.column_type == "image"]
        self.column_order = [each.name for each in builder.get_column_configs()]
        self.column_order += sorted(name for each in columns for name in each.outputs[1:])
        cut_answers = shard["cut_answers"] if shard else None
        self.marks_cut = cut_answers == "keep"
        if self.marks_cut:
            self.forms[CUT] = forms.of_schema({"type": "array", "items": {"type": "string"}}, {})
            self.column_order.append(CUT)

        before = [each for each in self.plugins if each.implements("process_before_batch")]
        self.stages: list[Sequence[steps.Step]] = [
            [steps.BeforeBatch(each, self.calls, self.batch_size)] for each in before
        ]
        self.stages += stages_of(columns)
        self.stages += [[each] for each in self.after_batch(keeps=resources.run_config.preserve_dropped_columns)]

        settings = resources.run_config
        # Data Designer's metrics come from its throttle, and neither can be shared between workers.
        throttles = settings.otel_metrics_port is not None or settings.request_admission is not None
        keeps_state = any(each.generator.is_order_dependent for each in columns)
        self.is_divisible = not (self.takes_batches or keeps_state or throttles)

        # A plugin or a tool keeps a thread for as long as its call takes, so Python's default would cap the requests.
        threaded = [each for each in columns if each.service or each.config.column_type not in KNOWN_COLUMNS]
        aliases = {alias for each in threaded for alias in each.config.get_model_aliases()}
        self.threads = sum(
            each.inference_parameters.max_parallel_requests for each in builder.model_configs if each.alias in aliases
        )

        self.reserved_threads = 0
        self.models = []
        self.gates: dict[str, Gate] = {}
        deployed = shard["deployed"] if shard else {}
        used = {alias for each in columns for alias in each.config.get_model_aliases()}
        for config in (each for each in builder.model_configs if each.alias in used):
            facade = resources.model_registry.get_model(model_alias=config.alias)
            # A plan of release 0.1.0 has no setting, and keeps its cut answers without a mark.
            keeps_cut = cut_answers in ("keep", None)
            checker = Checker(keeps_cut=keeps_cut, keeps_reasoning=bool(shard and shard["keeps_reasoning"]))
            lead, is_hosted = deployed.get(config.alias, config.alias), config.alias not in deployed
            gate = self.gates.setdefault(lead, Gate(lead))
            self.models.append(
                models.Model(facade, config, gate, usage, checker, is_hosted=is_hosted, throttles=throttles)
            )
        self.has_pools = bool(shard and shard["has_pools"])
        # A processor of the seed may move values between records, so they cannot be saved one by one.
        self.saves_columns = self.has_pools and not before
        if self.has_pools:
            self.share_threads([each for each in threaded if each.config.column_type not in KNOWN_COLUMNS], deployed)

    def share_threads(self, columns: Sequence[steps.Column], leads: dict[str, str]) -> None:
        """A function keeps its thread while it waits for its model's turn, and must not leave the others none."""
        each_has = min(self.threads, MAX_THREADS)
        for step in (each for each in columns if each.config.get_model_aliases()):
            gates = {self.gates[leads.get(alias, alias)] for alias in step.config.get_model_aliases()}
            step.threads = Threads(each_has, gates.pop() if len(gates) == 1 else None)
            self.reserved_threads += each_has

    @property
    def takes_batches(self) -> bool:
        return any(step.takes_batch for stage in self.stages for step in stage)

    def batch_of(self, record: int) -> range:
        first = record - record % self.batch_size
        return range(max(first, self.records.start), min(first + self.batch_size, self.records.stop))

    def copy(self, draft: steps.Draft, stored: Json, names: Sequence[str]) -> None:
        """Gives the draft an earlier run's values of these columns, as if their steps had just run."""
        copied = [each for each in self.columns if each.name in names]
        sampled = [name for name in self.sampled if name in names]
        if absent := {*sampled, *(each.name for each in copied)} - stored.keys():
            raise Fault(f"the earlier run's rows have no column `{min(absent)}`; submit this run without `--reuse`")
        draft.values.update(as_made(stored, sampled, self.forms))
        draft.cut.update(name for name in stored.get(CUT) or [] if name in names)
        for step in copied:
            step.skips(draft.values)  # This marks a skipped column, which its readers may then skip too.
            draft.values.update(as_made(stored, [name for name in step.outputs if name in stored], self.forms))
            draft.done.add(step)

    def after_batch(self, *, keeps: bool) -> Iterator[steps.Step]:
        for processor in self.processors:
            if processor.config.processor_type == "drop_columns":
                yield steps.DropColumns(processor, keeps=keeps)
            elif processor.config.processor_type == "schema_transform":
                yield steps.SchemaTransform(processor)
            elif processor.implements("process_after_batch"):
                yield steps.AfterBatch(processor, self.calls, self.batch_size)

    async def warm_up(self) -> None:
        """The first sample loads libraries, and no server should wait for that."""
        if self.threads:
            asyncio.get_running_loop().set_default_executor(
                ThreadPoolExecutor(SPARE_THREADS + min(self.threads, MAX_THREADS) + self.reserved_threads)
            )
        self.samples.extendleft(await self.sample(1))

    async def sample(self, count: int) -> list[Json]:
        """Returns the values of all sampler columns for `count` records."""
        if self.sampler is None:
            return [{}] * count
        async with self.sampling:
            try:
                while len(self.samples) < count:
                    drawn = await self.sampler.agenerate_from_scratch(self.samples_at_once)
                    self.samples += steps.rows_of(drawn, self.samples_at_once, "sampling")
            except Exception as error:
                raise Fault(f"the samplers failed: {one_line(str(error))}") from error
            return [self.samples.popleft() for _ in range(count)]

    @property
    def pending_processors(self) -> list[str]:
        """Those that need the whole dataset. The merge runs them."""
        return [each.config.name for each in self.plugins if each.implements("process_after_generation")]


def kind_of(generator: Any) -> str:
    """Returns the column type. All samplers share one generator, and so do all seed columns."""
    return str(getattr(generator.config, "columns", [generator.config])[0].column_type)


def column(generator: Any, graph: Any) -> steps.Column:
    other = steps.WholeColumn if takes_batch(generator) else steps.Column
    return KNOWN_COLUMNS.get(kind_of(generator), other)(generator, graph)


def stages_of(columns: Sequence[steps.Step]) -> list[list[steps.Step]]:
    """Groups steps into stages.

    A step that takes a whole batch is a stage of its own. `columns` is in dependency order.
    """
    stages: list[list[steps.Step]] = []
    for step in columns:
        if not stages or step.takes_batch or stages[-1][0].takes_batch:
            stages.append([])
        stages[-1].append(step)
    return stages
