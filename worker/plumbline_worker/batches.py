"""The saved batches of one shard, from this attempt and from earlier ones. Each row has its record's index."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from . import schemas
from .rows import RECORD

ROW_GROUP_ROWS = 16_384


@dataclass(frozen=True)
class Batch:
    path: Path
    schema: pa.Schema
    positions: Any  # The positions in the file of the rows to use.
    records: Any  # Their indices in the dataset.

    @property
    def name(self) -> str:
        return f"the batch from record {self.records[0]}"


class Batches:
    def __init__(self, start: int, count: int, folder: Path) -> None:
        self.start = start
        self.folder = folder / "parquet-files"
        self.is_saved = np.zeros(count, dtype=bool)
        self.batches: list[Batch] = []

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.is_saved))

    def any_record(self) -> int | None:
        return int(self.batches[0].records[0]) if self.batches else None

    def missing(self) -> list[list[int]]:
        """Returns the unsaved records as ranges, each with its end excluded."""
        edges = np.flatnonzero(np.diff(~self.is_saved, prepend=False, append=False)) + self.start
        ranges: list[list[int]] = edges.reshape(-1, 2).tolist()
        return ranges

    def inherit(self, work_folders: Sequence[str]) -> None:
        for path in (path for work in work_folders for path in sorted(Path(work).glob("*/parquet-files/*.parquet"))):
            try:
                with path.open("rb") as file:
                    self.add(path, pq.ParquetFile(file).read())
            except (pa.ArrowInvalid, OSError) as error:
                logging.warning("%s cannot be read, so its records are made again: %s", path, error)

    def save(self, table: pa.Table) -> None:
        """Saves a batch. The file gets its final name only after it is complete and flushed to disk."""
        path = self.folder / f"batch_{len(self.batches):05}.parquet"
        self.folder.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".tmp").open("wb") as file:
            pq.write_table(table, file)
            file.flush()
            os.fsync(file.fileno())
        self.add(path.with_suffix(".tmp").replace(path), table)

    def add(self, path: Path, table: pa.Table) -> None:
        """Adds the rows whose records are not yet in any batch."""
        records, positions = np.unique(table[RECORD].to_numpy().astype(np.int64), return_index=True)
        is_new = ~self.is_saved[records - self.start]
        if is_new.any():
            self.is_saved[records - self.start] = True
            self.batches.append(Batch(path, table.schema, positions[is_new], records[is_new]))

    def in_order(self, first_columns: Sequence[str]) -> Iterator[pa.Table]:
        """Yields all rows in record order, with one schema.

        Only the batches that overlap the current row group are in memory.
        """
        schema = schemas.unify({batch.name: batch.schema for batch in self.batches}, first_columns)
        unread = sorted(self.batches, key=lambda batch: -int(batch.records[0]))
        pending = schema.empty_table()
        for end in range(self.start + ROW_GROUP_ROWS, self.start + len(self.is_saved) + ROW_GROUP_ROWS, ROW_GROUP_ROWS):
            tables = [pending]
            while unread and unread[-1].records[0] < end:
                batch = unread.pop()
                with batch.path.open("rb") as file:
                    tables.append(
                        schemas.conform(pq.ParquetFile(file).read().take(batch.positions), schema, batch.name)
                    )
            pending = pa.concat_tables(tables).sort_by(RECORD)
            count = int(np.searchsorted(pending[RECORD].to_numpy(), end))
            if count:
                yield pending.slice(0, count)
            pending = pending.slice(count)
