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

from . import Json
from .rows import RECORD, aside


@dataclass(frozen=True)
class Piece:
    path: Path
    records: Any
    schema: pa.Schema
    bytes_per_row: float
    read: Callable[[], pa.Table]


def of_part(part: Json) -> Iterator[Piece]:
    paths = [Path(each) for each in part["files"]]
    return of_intact_batches(paths, checks_all_columns=False) if part["order"] is None else of_output(paths, part)


def of_intact_batches(paths: Iterable[Path], *, checks_all_columns: bool) -> Iterator[Piece]:
    for path in paths:
        try:
            with path.open("rb") as file:
                parquet = pq.ParquetFile(file, page_checksum_verification=True)
                records = parquet.read(None if checks_all_columns else [RECORD])[RECORD].to_numpy().astype(np.int64)
        except (pa.ArrowInvalid, OSError) as error:
            logging.warning("%s cannot be read, so its rows are not used: %s", path, error)
            continue
        size = sum(parquet.metadata.row_group(each).total_byte_size for each in range(parquet.num_row_groups))
        yield Piece(path, records, parquet.schema_arrow, size / max(1, len(records)), partial(read_batch, path))


def read_batch(path: Path) -> pa.Table:
    with path.open("rb") as file:
        table = pq.ParquetFile(file).read(use_threads=False)
    return table.set_column(table.column_names.index(RECORD), RECORD, table[RECORD].cast(pa.int64()))


def of_output(paths: Iterable[Path], part: Json) -> Iterator[Piece]:
    """Gives each row group of a shard's file its record indices back, and the columns that were set aside."""
    order = np.concatenate([np.arange(start, end) for start, end in part["order"]] or [np.arange(0)])
    beside = {name.rpartition("/")[0]: Path(path) for name, path in part.get("table", [])}
    extra = [
        field.with_name(aside(folder, field.name))
        for folder, path in beside.items()
        for field in footer(path).schema_arrow
    ]

    def read(path: Path, schema: pa.Schema, rows: range, first_row: int) -> pa.Table:
        in_shard = range(first_row + rows.start, first_row + rows.stop)
        tables = [read_rows(path, rows), *(read_rows(each, in_shard) for each in beside.values())]
        columns = [column for table in tables for column in table.columns]
        return pa.table([*columns, order[in_shard.start : in_shard.stop]], schema=schema)

    first_row = 0
    for path in paths:
        file = footer(path)
        schema = pa.schema([*file.schema_arrow, *extra, (RECORD, pa.int64())])
        for number, rows in enumerate(row_groups(file)):
            size = file.metadata.row_group(number).total_byte_size / max(1, len(rows))
            records = order[first_row + rows.start : first_row + rows.stop]
            yield Piece(path, records, schema, size, partial(read, path, schema, rows, first_row))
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
        file = pq.ParquetFile(stream)
        groups = list(row_groups(file))
        wanted = [number for number, each in enumerate(groups) if each.start < rows.stop and rows.start < each.stop]
        return file.read_row_groups(wanted).slice(rows.start - groups[wanted[0]].start, len(rows))
