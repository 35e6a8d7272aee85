"""Reads saved rows a piece at a time. Each piece has the form of a batch, whatever file it comes from."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from . import Json, tables
from .rows import RECORD, aside
from .seeds import between


@dataclass(frozen=True)
class Piece:
    path: Path
    records: Any
    schema: pa.Schema
    read: Callable[[], Iterator[pa.Table]]

    @property
    def bytes_per_row(self) -> float:
        """Reads the piece, since a file's footer counts a value that repeats only once."""
        sizes, rows = zip(*((tables.size_of(table), len(table)) for table in self.read()), strict=True)
        return float(sum(sizes) / sum(rows))


def of_part(part: Json) -> Iterator[Piece]:
    paths = [Path(each) for each in part["files"]]
    return of_intact_batches(paths, checks_all_columns=False) if part["order"] is None else of_output(paths, part)


def of_intact_batches(paths: Iterable[Path], *, checks_all_columns: bool) -> Iterator[Piece]:
    """Yields each row group of each file, unless that file is damaged."""
    for path in paths:
        try:
            with path.open("rb") as stream:
                file = tables.open_parquet(stream, checks=True)
                groups = range(file.num_row_groups)
                for _ in tables.read_groups(file, groups if checks_all_columns else ()):
                    pass
                records = [file.read_row_group(group, [RECORD])[RECORD].to_numpy() for group in groups]
        except (pa.ArrowInvalid, OSError) as error:
            logging.warning("%s cannot be read, so its rows are not used: %s", path, error)
            continue
        for group in groups:
            yield Piece(path, records[group].astype(np.int64), file.schema_arrow, partial(read_batch, path, group))


def read_batch(path: Path, group: int) -> Iterator[pa.Table]:
    with path.open("rb") as file:
        for table in tables.regrouped(tables.read_groups(tables.open_parquet(file), [group])):
            yield table.set_column(table.column_names.index(RECORD), RECORD, table[RECORD].cast(pa.int64()))


def of_output(paths: Iterable[Path], part: Json) -> Iterator[Piece]:
    """Gives each row group of a shard's file its record indices back, and the columns that were set aside."""
    order = np.concatenate([np.arange(start, end) for start, end in part["order"]] or [np.arange(0)])
    beside = {name.rpartition("/")[0]: Path(path) for name, path in part.get("table", [])}
    extra = [
        field.with_name(aside(folder, field.name))
        for folder, path in beside.items()
        for field in footer(path).schema_arrow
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
            yield Piece(path, records, schema, partial(read, path, schema, rows, first_row))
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
