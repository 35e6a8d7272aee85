"""Finds the steps that would give other rows in this run's shards than in one plain run."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from .. import Json, wire
from ..engine import designer, graph
from .findings import Steps, below, finding

CHANGE = re.compile(r"self\.(\w+)(?:(?:\[.*?\])? *[-+|]=|\.(?:add|append|extend|update)\()")
ALIGN = "make each shard's number of records a multiple of `run_config.buffer_size`, or run one shard"


def findings(config: Json, request: wire.ValidateRequest) -> Iterator[wire.Finding]:
    """`cuts_batches` says whether a shard ends within a batch of the plain run."""
    built = designer.load(config).build()
    positions = {each["name"]: index for index, each in enumerate(config["columns"])}
    for column in (each for each in built.columns if each.column_type not in designer.OWN_COLUMNS):
        generator = graph.generator(column)
        place: Steps = ["columns", positions[column.name], "name"]
        if request["shards"] > 1 and generator.is_order_dependent:
            cause = f"the column `{column.name}` depends on all the rows before it, and a shard has only its own"
            yield coded("shard-column", finding(place, cause, "run one shard"))
        elif request["cuts_batches"] and graph.takes_batch(generator):
            yield other_batches(place, f"the column `{column.name}`")

    positions = {each["name"]: index for index, each in enumerate(config.get("processors") or [])}
    for name, processor in graph.processors(built).items():
        place = ["processors", positions[name], "name"]
        if request["cuts_batches"] and processor.implements("process_before_batch"):
            cause = f"the processor `{name}` changes the seed batch by batch, and a shard ends within a batch"
            yield coded("shard-global-step", finding(place, cause, ALIGN))
        elif request["cuts_batches"] and processor.implements("process_after_batch"):
            yield other_batches(place, f"the processor `{name}`")
        if shared := shared_state(processor, request["shards"]):
            cause = f"the processor `{name}` collects `self.{shared}` over its batches, and no process sees them all"
            yield coded(
                "shard-global-step", finding(place, cause, "compute it from the rows in `process_after_generation`")
            )
        settings = below(config["processors"][positions[name]])
        used = [value for steps, value in settings if value in request["deployed"] and "alias" in str(steps)]
        if used and processor.implements("process_after_generation"):
            cause = f"the processor `{name}` runs in the merge, when the servers of `{used[0]}` have stopped"
            yield coded("shard-global-step", finding(place, cause, "give it a hosted model, or make it a second run"))


def shared_state(processor: Any, shards: int) -> str | None:
    """An attribute that a processor changes with each batch, and needs in a later shard or in the merge."""

    def code(*methods: str) -> str:
        return "".join(inspect.getsource(getattr(processor, each)) for each in methods if processor.implements(each))

    changed = CHANGE.findall(code("process_before_batch", "process_after_batch"))
    needed = re.findall(r"self\.(\w+)", code("process_after_generation"))
    return next((name for name in changed if shards > 1 or name in needed), None)


def other_batches(place: Steps, step: str) -> wire.Finding:
    cause = f"{step} takes whole batches, and these shards give it other batches than one run would"
    return coded("shard-batches", finding(place, cause, f"if a row depends on its batch, {ALIGN}", is_error=False))


def coded(code: wire.Code, found: wire.Finding) -> wire.Finding:
    return {**found, "code": code}
