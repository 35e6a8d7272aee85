"""The finished batches of one shard, from this attempt and from earlier ones, and the one file that they become."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from . import Json, schemas
from .seeds import RECORD

ROW_GROUP_ROWS = 16_384


@dataclass(frozen=True)
class Batch:
    path: Path
    schema: pa.Schema
    positions: Any  # Of the file's rows that count.
    records: Any  # Their indices in the dataset.


class Batches:
    def __init__(self, start: int, count: int, mend: Callable[[pa.Table], pa.Table]) -> None:
        self.start = start
        self.mend = mend
        self.is_made = np.zeros(count, dtype=bool)
        self.batches: list[Batch] = []

    @property
    def rows(self) -> int:
        return int(self.is_made.sum())

    def missing(self) -> Any:
        return np.flatnonzero(~self.is_made) + self.start

    def add(self, path: Path) -> None:
        """Takes the rows of records that no batch has yet."""
        file = pq.ParquetFile(path)
        if RECORD not in file.schema_arrow.names:
            raise schemas.Conflict(f"a processor removes the column `{RECORD}`, which tells the records apart")
        records, positions = np.unique(file.read([RECORD])[RECORD].to_numpy().astype(np.int64), return_index=True)
        is_new = ~self.is_made[records - self.start]
        if is_new.any():
            self.is_made[records - self.start] = True
            schema = self.mend(file.schema_arrow.empty_table()).schema
            self.batches.append(Batch(path, schema, positions[is_new], records[is_new]))

    def inherit(self, earlier: Sequence[str], work: Path) -> None:
        """An earlier attempt may still be writing, or have died in the middle of a file. So this takes copies."""
        folder = work / "kept" / "parquet-files"
        for number, source in enumerate(path for each in earlier for path in finished(Path(each))):
            copy = folder / f"batch_{number:05}.parquet"
            folder.mkdir(parents=True, exist_ok=True)
            before = len(self.batches)
            try:
                link_or_copy(source, copy)
                pq.read_table(copy)
                self.add(copy)
            except (pa.ArrowInvalid, OSError) as error:
                print(f"plumb: {source} cannot be kept: {error}")
            if len(self.batches) == before:
                copy.unlink(missing_ok=True)

    def write(self, output: Path, columns: Sequence[str]) -> Json:
        """In the order of the records, with one schema, and without the column that numbers them."""
        schema = schemas.unify({self.name(batch): batch.schema for batch in self.batches}, columns)
        public = schema.remove(schema.get_field_index(RECORD))
        output.mkdir(parents=True, exist_ok=True)
        with (output / "rows.parquet").open("xb") as file:
            with pq.ParquetWriter(file, public) as writer:
                for table in self.in_order(schema):
                    writer.write_table(table.drop_columns(RECORD))
            file.flush()
            os.fsync(file.fileno())
        return {"file": "rows.parquet", "rows": self.rows, "schema": hashlib.sha256(public.serialize()).hexdigest()}

    def in_order(self, schema: pa.Schema) -> Iterator[pa.Table]:
        """Only the batches that reach into one row group are in memory at a time."""
        unread = sorted(self.batches, key=lambda batch: -int(batch.records[0]))
        held = schema.empty_table()
        for end in range(self.start + ROW_GROUP_ROWS, self.start + len(self.is_made) + ROW_GROUP_ROWS, ROW_GROUP_ROWS):
            tables = [held]
            while unread and unread[-1].records[0] < end:
                batch = unread.pop()
                table = self.mend(pq.read_table(batch.path).take(batch.positions))
                tables.append(schemas.conform(table, schema, self.name(batch)))
            held = pa.concat_tables(tables).sort_by(RECORD)
            count = int(np.searchsorted(held[RECORD].to_numpy(), end))
            if count:
                yield held.slice(0, count)
            held = held.slice(count)

    @staticmethod
    def name(batch: Batch) -> str:
        return f"the batch from record {batch.records[0]}"


def finished(work: Path) -> list[Path]:
    return sorted(work.glob("*/parquet-files/*.parquet"))


def number_dropped_columns(batch: Path) -> None:
    """Their file has the batch's name and row order, and outlives it."""
    dropped = batch.parent.parent / "dropped-columns-parquet-files" / batch.name
    if dropped.exists():
        table, rows = pq.read_table(dropped), pq.read_table(batch, columns=[RECORD])
        if len(table) == len(rows) and RECORD in rows.column_names and RECORD not in table.column_names:
            pq.write_table(table.append_column(RECORD, rows[RECORD]), dropped)


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def ranges(records: Any) -> list[list[int]]:
    """Sorted indices as ranges, each with its end excluded."""
    runs = np.split(records, np.flatnonzero(np.diff(records) != 1) + 1)
    return [[int(run[0]), int(run[-1]) + 1] for run in runs if len(run)]
