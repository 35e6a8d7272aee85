"""Reads a segment a piece at a time. Each piece has the form of a batch, whatever file it comes from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import Json, tables, wire
from ..rows import RECORD, aside, with_own_names
from ..seeds import between
from . import moves


@dataclass(frozen=True)
class Piece:
    records: Any  # Those that the segment offers. `read` may give more.
    schema: pa.Schema
    read: Callable[[], Iterator[pa.Table]]

    @property
    def bytes_per_row(self) -> float:
        """Reads the piece, since a file's footer counts a value that repeats only once."""
        sizes, rows = zip(*((tables.size_of(table), len(table)) for table in self.read()), strict=True)
        return float(sum(sizes) / sum(rows))

    def rows(self, records: Any) -> Iterator[pa.Table]:
        return (table.filter(np.isin(table[RECORD].to_numpy(), records)) for table in self.read())


def of(segment: wire.Segment) -> Iterator[Piece]:
    """One for each row group."""
    paths, output, ends = (
        [Path(each["path"]) for each in segment["files"]],
        segment["output"],
        np.ravel(segment["records"]),
    )
    for piece in chain.from_iterable(map(of_batch, paths)) if output is None else of_output(paths, output):
        own = moved(piece, segment["moves"]) if "moves" in segment else piece
        yield replace(own, records=own.records[are_in(own.records, ends)])


def moved(piece: Piece, runs: str) -> Piece:
    """The same rows under the numbers that their records have now."""

    def read() -> Iterator[pa.Table]:
        for table in piece.read():
            records = pa.array(moves.apply(runs, table[RECORD].to_numpy()))
            yield table.set_column(table.column_names.index(RECORD), RECORD, records)

    return Piece(moves.apply(runs, piece.records), piece.schema, read)


def are_in(numbers: Any, ends: Any) -> Any:
    """`ends` has the start and the excluded end of each of some ascending ranges."""
    return np.searchsorted(ends, numbers, side="right") % 2 == 1


def values_of(segment: wire.Segment) -> Iterator[pa.Table]:
    """The segment's records in any order, with their dropped columns."""
    return (with_own_names(table) for piece in of(segment) if len(piece.records) for table in piece.rows(piece.records))


def among(segments: Iterable[wire.Segment], ranges: Sequence[Sequence[int]]) -> Iterator[tuple[Piece, Any]]:
    """Yields each piece that is the first to have some of these records, with those records."""
    ends = np.ravel(ranges)
    is_seen = np.zeros(int(ends[-1]) if len(ends) else 0, dtype=bool)
    for piece in (piece for segment in segments for piece in of(segment)):
        records = piece.records[are_in(piece.records, ends)]
        if len(new := records[~is_seen[records]]):
            is_seen[new] = True
            yield piece, new


def rows_of(table: pa.Table, columns: Iterable[str], count: int) -> Iterator[tuple[list[int], list[Json]]]:
    """Yields `count` records at a time, with these of their values."""
    for batch in table.select([*columns, RECORD]).to_batches(count):
        yield batch[RECORD].to_pylist(), batch.to_pylist(maps_as_pydicts="lossy")


def of_batch(path: Path) -> Iterator[Piece]:
    with path.open("rb") as stream:
        file = tables.open_parquet(stream)
        groups = [file.read_row_group(group, [RECORD])[RECORD].to_numpy() for group in range(file.num_row_groups)]
    for group, records in enumerate(groups):
        yield Piece(records.astype(np.int64), file.schema_arrow, partial(read_batch, path, group))


def read_batch(path: Path, group: int) -> Iterator[pa.Table]:
    with path.open("rb") as file:
        for table in tables.regrouped(tables.read_groups(tables.open_parquet(file), [group])):
            yield table.set_column(table.column_names.index(RECORD), RECORD, table[RECORD].cast(pa.int64()))


def of_output(paths: list[Path], output: wire.SegmentOutput) -> Iterator[Piece]:
    """Gives the rows their record indices back, and the columns that were set aside."""
    order = np.concatenate([np.arange(start, end) for start, end in output["order"]] or [np.arange(0)])
    beside = {name.rpartition("/")[0]: Path(each) for name, each in output["tables"].items()}
    extra = [
        field.with_name(aside(folder, field.name))
        for folder, each in beside.items()
        for field in footer(each).schema_arrow
    ]

    def read(path: Path, schema: pa.Schema, rows: range, first_row: int) -> Iterator[pa.Table]:
        in_shard = range(first_row + rows.start, first_row + rows.stop)
        sides = [read_rows(path, rows), *(read_rows(each, in_shard) for each in beside.values())]
        columns = [column for table in sides for column in table.columns]
        yield pa.table([*columns, order[in_shard.start : in_shard.stop]], schema=schema)

    first_row = 0
    for path in paths:
        file = footer(path)
        schema = pa.schema([*file.schema_arrow, *extra, (RECORD, pa.int64())])
        for rows in row_groups(file):
            records = order[first_row + rows.start : first_row + rows.stop]
            yield Piece(records, schema, partial(read, path, schema, rows, first_row))
        first_row += file.metadata.num_rows


def footer(path: Path) -> pq.ParquetFile:
    with path.open("rb") as file:
        return pq.ParquetFile(file)


def row_groups(file: pq.ParquetFile) -> Iterator[range]:
    start = 0
    for number in range(file.num_row_groups):
        yield range(start, start := start + file.metadata.row_group(number).num_rows)


def read_rows(path: Path, rows: range) -> pa.Table:
    with path.open("rb") as stream:
        file = tables.open_parquet(stream)
        groups = list(row_groups(file))
        wanted = [number for number, each in enumerate(groups) if each.start < rows.stop and rows.start < each.stop]
        first = rows.start - groups[wanted[0]].start
        return pa.concat_tables(between(tables.read_groups(file, wanted), first, first + len(rows)))
