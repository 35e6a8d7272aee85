"""Gives each record its own seed row: record i has row i of the selection, modulo the selection's size."""

import hashlib
import re
from typing import Any

import numpy as np
import pyarrow as pa

from . import Json

RECORD = "plumb_record_index"
BATCH_ROWS = 16_384


class Seeds:
    """The seed rows of the records from `start` on, whatever part of them is asked for and however often."""

    def __init__(self, seed_config: Any, request: Json) -> None:
        self.start, count = request["start"], request["count"]
        self.rows = None
        if seed_config is None:
            return
        reader = open_reader(seed_config.source, request["seed_commit"])
        first, size = selection(seed_config.selection_strategy, reader.get_seed_dataset_size())
        self.origins = (self.start + np.arange(min(count, size))) % size
        if seed_config.sampling_strategy == "shuffle":
            # The run's id fixes the order, so that a retry goes on with the same one.
            chance = np.random.default_rng(list(hashlib.sha256(request["run_id"].encode()).digest()))
            self.origins = chance.permutation(size)[self.origins]
        self.origins += first
        self.rows = read(reader, self.origins)

    @property
    def columns(self) -> list[str]:
        return [] if self.rows is None else list(self.rows.column_names)

    def of(self, records: Any) -> pa.Table:
        """A seed for exactly these records. Each row carries its record's index, which shows what is lost."""
        if self.rows is None:
            return pa.table({RECORD: records})
        return self.rows.take((records - self.start) % len(self.rows)).append_column(RECORD, pa.array(records))

    def describe(self, record: int) -> str:
        if self.rows is None:
            return f"record {record}"
        return f"record {record} (seed row {self.origins[(record - self.start) % len(self.rows)]})"

    def restore(self, table: pa.Table) -> pa.Table:
        """Puts back the seed's own values, which pandas has rounded or retyped on their way through."""
        own = self.of(table[RECORD].to_numpy().astype(np.int64))
        for name in set(own.column_names) & set(table.column_names):
            table = table.set_column(table.column_names.index(name), name, own[name])
        return table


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


def read(reader: Any, wanted: Any) -> pa.Table:
    """The rows of these distinct indices, in that order. The others are never held."""
    from data_designer.config import IndexRange

    ascending = np.sort(wanted)
    position, last = int(ascending[0]), int(ascending[-1])
    span = IndexRange(start=position, end=last)
    batches = reader.create_batch_reader(batch_size=BATCH_ROWS, index_range=span, shuffle=False)
    tables = []
    while position <= last:
        batch = batches.read_next_batch()
        is_arrow = isinstance(batch, pa.RecordBatch)
        table = pa.table(batch) if is_arrow else pa.Table.from_pandas(batch.to_pandas(), preserve_index=False)
        low, high = np.searchsorted(ascending, [position, position + len(table)])
        tables.append(table.take(ascending[low:high] - position))
        position += len(table)
    return pa.concat_tables(tables, promote_options="permissive").take(np.searchsorted(ascending, wanted))
