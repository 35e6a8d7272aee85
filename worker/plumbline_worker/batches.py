"""The saved batches of one shard, from all its workers and earlier attempts. Each row has its record's index."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from . import schemas
from .rows import RECORD

ROW_GROUP_ROWS = 16_384
ROW_GROUP_BYTES = 16 << 20
UNSAVED, LEFT_OUT = -1, -2


class BatchWriter:
    """Saves the batches of one worker."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "parquet-files"
        self.count = 0

    def save(self, table: pa.Table) -> None:
        """The file gets its final name only after it is complete and flushed to disk."""
        path = self.folder / f"batch_{self.count:05}.parquet"
        self.folder.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".tmp").open("wb") as file:
            pq.write_table(table, file)
            file.flush()
            os.fsync(file.fileno())
        path.with_suffix(".tmp").replace(path)
        self.count += 1


@dataclass(frozen=True)
class Batch:
    number: int
    path: Path
    schema: pa.Schema
    first_record: int
    bytes_per_row: float

    @property
    def name(self) -> str:
        return f"the batch from record {self.first_record}"


class Batches:
    """A record may be in two batches, if its worker died just after saving it. Only one of those rows is used."""

    def __init__(self, start: int, count: int, left_out: Sequence[Sequence[int]] = ()) -> None:
        self.start = start
        self.batch_of = np.full(count, UNSAVED, dtype=np.int32)
        for first, end in left_out:
            self.batch_of[first - start : end - start] = LEFT_OUT
        self.batches: list[Batch] = []

    def missing(self) -> list[list[int]]:
        """Returns the records without a row as ranges, each with its end excluded."""
        edges = np.flatnonzero(np.diff(self.batch_of < 0, prepend=False, append=False)) + self.start
        ranges: list[list[int]] = edges.reshape(-1, 2).tolist()
        return ranges

    def find(self, work: str, *, checks_all_columns: bool) -> None:
        """Adds the batches of one attempt, but for those that are damaged."""
        for path in sorted(Path(work).glob("*/parquet-files/*.parquet")):
            try:
                with path.open("rb") as file:
                    parquet = pq.ParquetFile(file)
                    self.add(path, parquet, parquet.read(None if checks_all_columns else [RECORD]))
            except (pa.ArrowInvalid, OSError) as error:
                logging.warning("%s cannot be read, so its rows are not used: %s", path, error)

    def add(self, path: Path, file: pq.ParquetFile, table: pa.Table) -> None:
        records = table[RECORD].to_numpy()
        new = records[self.batch_of[records - self.start] == UNSAVED]
        if len(new):
            self.batch_of[new - self.start] = number = len(self.batches)
            size = sum(file.metadata.row_group(each).total_byte_size for each in range(file.num_row_groups))
            self.batches.append(Batch(number, path, file.schema_arrow, int(new.min()), size / len(records)))

    def in_order(self, first_columns: Sequence[str]) -> Iterator[pa.Table]:
        """Yields all rows in record order, with one schema.

        Only the batches that overlap the current row group are in memory.
        """
        schema = schemas.unify({batch.name: batch.schema for batch in self.batches}, first_columns)
        unread = sorted(self.batches, key=lambda batch: -batch.first_record)
        bytes_per_row = np.median([batch.bytes_per_row for batch in self.batches])
        step = int(np.clip(ROW_GROUP_BYTES // bytes_per_row, 1, ROW_GROUP_ROWS))
        pending: list[pa.Table] = []
        for end in range(self.start + step, self.start + len(self.batch_of) + step, step):
            while unread and unread[-1].first_record < end:
                pending.append(self.read(unread.pop(), schema))
            counts = [int(np.searchsorted(table[RECORD].to_numpy(), end)) for table in pending]
            if any(counts):
                yield pa.concat_tables(map(pa.Table.slice, pending, [0] * len(counts), counts)).sort_by(RECORD)
            pending = [table.slice(count) for table, count in zip(pending, counts, strict=True) if count < len(table)]

    def read(self, batch: Batch, schema: pa.Schema) -> pa.Table:
        """The rows to use, in record order."""
        with batch.path.open("rb") as file:
            table = pq.ParquetFile(file).read(use_threads=False)
        records, positions = np.unique(table[RECORD].to_numpy(), return_index=True)
        is_used = self.batch_of[records - self.start] == batch.number
        return schemas.conform(table.take(positions[is_used]), schema, batch.name)
