"""Gives each record its own seed row: record i has row i of the selection, modulo the selection's size."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from .. import Fault, Json
from . import Table


class Seeds:
    """The seed rows of one shard's records. Other rows are not kept in memory."""

    def __init__(self, table: Table, config: Json, shard: Json) -> None:
        self.start = shard["start"]
        first, size = selection(config.get("selection_strategy"), table.size)
        self.origins = (self.start + np.arange(min(shard["count"], size))) % size
        if config.get("sampling_strategy") == "shuffle":
            # The run's id fixes the order, so that a retry uses the same order.
            generator = np.random.default_rng(list(hashlib.sha256(shard["run_id"].encode()).digest()))
            self.origins = generator.permutation(size)[self.origins]
        self.origins += first
        self.rows = take(table, self.origins)

    def of(self, records: Sequence[int]) -> pa.Table:
        positions = (np.asarray(records) - self.start) % len(self.rows)
        # `take` concatenates all chunks of its table, so slice the table first.
        first, last = int(positions.min()), int(positions.max())
        return self.rows.slice(first, last - first + 1).take(positions - first)

    def origin(self, record: int) -> int:
        return int(self.origins[(record - self.start) % len(self.rows)])


def selection(strategy: Json | None, size: int) -> tuple[int, int]:
    """Returns the selection's first row and its number of rows."""
    import data_designer.config as dd

    if not strategy:
        first, last = 0, size - 1
    else:
        bounds = dd.IndexRange(**strategy) if "end" in strategy else dd.PartitionBlock(**strategy).to_index_range(size)
        first, last = bounds.start, bounds.end
    if not first <= last < size:
        raise Fault(f"the seed has {size} rows, and the builder selects the rows {first} to {last}")
    return first, last - first + 1


def take(table: Table, wanted: Any) -> pa.Table:
    """The rows of these distinct indices, in that order."""
    ascending = np.sort(wanted)
    position = int(ascending[0])
    pieces = []
    for piece in table.read(position, int(ascending[-1]) + 1):
        low, high = np.searchsorted(ascending, [position, position + len(piece)])
        pieces.append(piece.take(ascending[low:high] - position))
        position += len(piece)
    rows = pa.concat_tables(pieces)
    return rows if np.array_equal(ascending, wanted) else rows.take(np.searchsorted(ascending, wanted))
