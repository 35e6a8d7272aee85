"""Gives each record its own seed row: record i has row i of the selection, modulo the selection's size."""

import hashlib
import re
from typing import Any

import numpy as np
import pyarrow as pa

from . import Json

RECORD = "plumb_record_index"


class Seeds:
    """The seed rows of the records from `start` on, whatever part of them is asked for and however often."""

    def __init__(self, seed_config: Any, request: Json) -> None:
        self.start, count = request["start"], request["count"]
        self.rows = None
        if seed_config is None:
            return
        reader = open_reader(seed_config.source, request["seed_commit"])
        first, size = selection(seed_config.selection_strategy, reader.get_seed_dataset_size())
        if seed_config.sampling_strategy == "shuffle":
            # The run's id fixes the order, so that a retry goes on with the same one.
            chance = np.random.default_rng(list(hashlib.sha256(request["run_id"].encode()).digest()))
            self.rows = read(reader, first, size).take(np.roll(chance.permutation(size), -self.start)[:count])
        else:
            offset, wanted = self.start % size, min(count, size)
            head = min(wanted, size - offset)
            parts = [read(reader, first + offset, head), *([read(reader, first, wanted - head)] if wanted > head else [])]
            self.rows = pa.concat_tables(parts, promote_options="permissive")

    @property
    def columns(self) -> list[str]:
        return [] if self.rows is None else list(self.rows.column_names)

    def of(self, records: Any) -> pa.Table:
        """A seed for exactly these records. Each row carries its record's index, which shows what is lost."""
        if self.rows is None:
            return pa.table({RECORD: records})
        return self.rows.take((records - self.start) % len(self.rows)).append_column(RECORD, pa.array(records))


def open_reader(source: Any, commit: str | None) -> Any:
    from data_designer.engine.resources.seed_reader import SeedReaderRegistry
    from data_designer.interface.data_designer import DEFAULT_SECRET_RESOLVER, DEFAULT_SEED_READERS

    if commit:
        path = re.sub(r"^(?:hf://)?(datasets/[^/@]+/[^/@]+)(@[^/]+)?", rf"\1@{commit}", source.path)
        source = source.model_copy(update={"path": path})
    return SeedReaderRegistry(readers=DEFAULT_SEED_READERS).get_reader(source, DEFAULT_SECRET_RESOLVER)


def selection(strategy: Any, size: int) -> tuple[int, int]:
    if strategy is None:
        return 0, size
    bounds = strategy.to_index_range(size) if hasattr(strategy, "to_index_range") else strategy
    return bounds.start, bounds.end - bounds.start + 1


def read(reader: Any, first: int, count: int) -> pa.Table:
    from data_designer.config import IndexRange

    rows = IndexRange(start=first, end=first + count - 1)
    batches = reader.create_batch_reader(batch_size=count, index_range=rows, shuffle=False)
    tables: list[pa.Table] = []
    while sum(map(len, tables)) < count:
        batch = batches.read_next_batch()
        is_arrow = isinstance(batch, pa.RecordBatch)
        tables.append(pa.table(batch) if is_arrow else pa.Table.from_pandas(batch.to_pandas(), preserve_index=False))
    return pa.concat_tables(tables, promote_options="permissive")
