"""Finds each record of a shard in a list of segments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from .. import schemas, tables, wire
from ..rows import RECORD
from . import pieces
from .writer import ranges_of

SORTED_BYTES = 64 << 20
UNSAVED, LEFT_OUT = -1, -2


@dataclass(frozen=True)
class Source:
    """A piece from which some records are taken."""

    number: int
    piece: pieces.Piece
    columns: Sequence[str] | None
    name: str


class SavedValues:
    """If two segments have the same record, the first counts."""

    def __init__(
        self, records: range, segments: Iterable[wire.Segment], left_out: Sequence[Sequence[int]] = ()
    ) -> None:
        self.start = records.start
        self.source_of = np.full(len(records), UNSAVED, dtype=np.int32)
        for first, end in left_out:
            self.source_of[first - self.start : end - self.start] = LEFT_OUT
        self.sources: list[Source] = []
        for segment in segments:
            for piece in pieces.of(segment):
                if len(new := piece.records[self.numbers_of(piece.records) == UNSAVED]):
                    self.source_of[new - self.start] = number = len(self.sources)
                    name = f"the batch from record {new.min()}"
                    self.sources.append(Source(number, replace(piece, records=None), segment["columns"], name))

    def missing(self) -> list[list[int]]:
        return ranges_of(np.flatnonzero(self.source_of < 0) + self.start)

    def numbers_of(self, records: Any) -> Any:
        """The source of each record. The records of other shards count as left out."""
        is_inside = (records >= self.start) & (records < self.start + len(self.source_of))
        return np.where(is_inside, self.source_of.take(records - self.start, mode="clip"), LEFT_OUT)

    def in_order(self, first_columns: Sequence[str]) -> Iterator[pa.Table]:
        """Yields all rows in record order, with one schema, as the row groups of a file.

        Only about `SORTED_BYTES` of rows are in memory. A piece that has rows of several stretches is read again.
        """
        schema = schemas.unify({each.name: each.piece.schema for each in self.sources}, first_columns)
        records = np.flatnonzero(self.source_of >= 0) + self.start
        sizes = np.array([each.piece.bytes_per_row for each in self.sources])[self.numbers_of(records)]
        stretches = np.split(records, np.flatnonzero(np.diff(sizes.cumsum() // SORTED_BYTES)) + 1)
        return tables.regrouped(
            by_record([schemas.conform(table, schema, source.name) for source, table in self.select(stretch)])
            for stretch in stretches
        )

    def select(self, records: Any) -> Iterator[tuple[Source, pa.Table]]:
        """Yields the rows of these saved records, in any order, and keeps no other row in memory."""
        numbers = self.numbers_of(records)
        for number in np.unique(numbers):
            source = self.sources[number]
            yield from ((source, table) for table in source.piece.rows(records[numbers == number]))

    def read(self, source: Source) -> pa.Table:
        """The rows to use, in record order."""
        whole = source.piece.read()
        return by_record([table.filter(self.numbers_of(table[RECORD].to_numpy()) == source.number) for table in whole])


def by_record(parts: Sequence[pa.Table]) -> pa.Table:
    """One row for each record, in order."""
    table = pa.concat_tables(parts)
    positions = np.unique(table[RECORD].to_numpy(), return_index=True)[1]
    return table if np.array_equal(positions, np.arange(len(table))) else table.take(positions)
