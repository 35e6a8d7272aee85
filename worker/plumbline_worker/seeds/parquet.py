"""Reads Parquet files, and only the row groups that are asked for."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from .. import schemas, tables
from . import Table, between, streams


def read(paths: Sequence[str], opener: streams.Opener) -> Table:
    footers = {}
    for path in paths:
        with opener(path) as file, streams.reading(path):
            footers[path] = pq.read_metadata(file)
    schema = schemas.unify({f"`{path}`": footer.schema.to_arrow_schema() for path, footer in footers.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        for path, footer in footers.items():
            if start < footer.num_rows and end > 0:
                with opener(path) as file, streams.reading(path):
                    for piece in rows_between(tables.open_parquet(file, footer), start, end):
                        yield schemas.conform(piece, schema, f"`{path}`")
            start, end = start - footer.num_rows, end - footer.num_rows

    return Table(schema, sum(footer.num_rows for footer in footers.values()), pieces)


def rows_between(file: pq.ParquetFile, start: int, end: int) -> Iterator[pa.Table]:
    for group in range(file.num_row_groups):
        size = file.metadata.row_group(group).num_rows
        if start < size and end > 0:
            yield from tables.regrouped(between(tables.read_groups(file, [group]), start, end))
        start, end = start - size, end - size
