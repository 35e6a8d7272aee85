"""The saved batches of one shard, from all its workers and earlier attempts. Each row has its record's index."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from . import Json, pieces, schemas, tables
from .pieces import Piece
from .rows import RECORD

SORTED_BYTES = 64 << 20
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
            with tables.Writer(file, table.schema, has_checksums=True) as writer:
                writer.add(table)
            file.flush()
            os.fsync(file.fileno())
        path.with_suffix(".tmp").replace(path)
        self.count += 1


@dataclass(frozen=True)
class Batch:
    number: int
    piece: Piece
    first_record: int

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
        return self.ranges(self.batch_of < 0)

    def ranges(self, is_wanted: Any) -> list[list[int]]:
        edges = np.flatnonzero(np.diff(is_wanted, prepend=False, append=False)) + self.start
        ranges: list[list[int]] = edges.reshape(-1, 2).tolist()
        return ranges

    def find(self, work: str, *, checks_all_columns: bool) -> None:
        """Adds the batches of one attempt, but for those that are damaged."""
        paths = sorted(Path(work).glob("*/parquet-files/*.parquet"))
        for piece in pieces.of_intact_batches(paths, checks_all_columns=checks_all_columns):
            self.add(piece)

    def add_part(self, part: Json) -> None:
        """Adds rows that the job has pointed to, such as those of another run."""
        for piece in pieces.of_part(part):
            self.add(piece, part["records"])

    def add(self, piece: Piece, allowed: Sequence[Sequence[int]] | None = None) -> None:
        records = piece.records
        if allowed is not None:
            records = records[np.searchsorted(np.ravel(allowed), records, side="right") % 2 == 1]
        new = records[self.numbers_of(records) == UNSAVED]
        if len(new):
            self.batch_of[new - self.start] = number = len(self.batches)
            self.batches.append(Batch(number, replace(piece, records=None), int(new.min())))

    def numbers_of(self, records: Any) -> Any:
        """The batch of each record. The records of other shards count as left out."""
        is_inside = (records >= self.start) & (records < self.start + len(self.batch_of))
        return np.where(is_inside, self.batch_of.take(records - self.start, mode="clip"), LEFT_OUT)

    def saved(self) -> Any:
        """The records that have a row, in order."""
        return np.flatnonzero(self.batch_of >= 0) + self.start

    def in_order(self, first_columns: Sequence[str]) -> Iterator[pa.Table]:
        """Yields all rows in record order, with one schema, as the row groups of a file.

        Only about `SORTED_BYTES` of rows are in memory. A batch that has rows of several stretches is read again.
        """
        schema = schemas.unify({batch.name: batch.piece.schema for batch in self.batches}, first_columns)
        records = self.saved()
        sizes = np.array([batch.piece.bytes_per_row for batch in self.batches])[self.numbers_of(records)]
        stretches = np.split(records, np.flatnonzero(np.diff(sizes.cumsum() // SORTED_BYTES)) + 1)
        return tables.regrouped(
            by_record([schemas.conform(table, schema, batch.name) for batch, table in self.select(stretch)])
            for stretch in stretches
        )

    def select(self, records: Any) -> Iterator[tuple[Batch, pa.Table]]:
        """Yields the rows of these saved records, in any order, and keeps no other row in memory."""
        numbers = self.numbers_of(records)
        for number in np.unique(numbers):
            batch, wanted = self.batches[number], records[numbers == number]
            for table in batch.piece.read():
                yield batch, table.filter(np.isin(table[RECORD].to_numpy(), wanted))

    def read(self, batch: Batch) -> pa.Table:
        """The rows to use, in record order."""
        whole = batch.piece.read()
        return by_record([table.filter(self.numbers_of(table[RECORD].to_numpy()) == batch.number) for table in whole])


def by_record(parts: Sequence[pa.Table]) -> pa.Table:
    """One row for each record, in order."""
    table = pa.concat_tables(parts)
    positions = np.unique(table[RECORD].to_numpy(), return_index=True)[1]
    return table if np.array_equal(positions, np.arange(len(table))) else table.take(positions)
