"""Reads seed files as one table. It opens exactly the files that it is given: a path is never a pattern or SQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .. import Fault, Json, schemas, tables
from ..inference import InferredType, Misfit
from . import Table, arrow, between, csv, json, streams
from .streams import Opener, open_local


def read(files: Sequence[Json], opener: Opener = open_local) -> Table:
    """Each file has a `path` and a `format`. Those of one seed have the same format."""
    paths = [file["path"] for file in files]
    if files[0]["format"] == "csv":
        table = csv.read(files, opener)
    elif files[0]["format"] == "parquet":
        table = parquet(paths, opener)
    elif files[0]["format"] == "arrow":
        table = arrow.read(paths)
    else:
        table = of_objects(lambda: (row for path in paths for row in json_rows(path, opener)))
    if files[0].get("rows") is not None and table.size != (counted := sum(file["rows"] for file in files)):
        raise Fault(f"the seed `{paths[0]}` can be read as {table.size} rows or as {counted}")
    return table


def parquet(paths: Sequence[str], opener: Opener) -> Table:
    footers = {}
    for path in paths:
        with opener(path) as file, streams.reading(path):
            footers[path] = pq.read_metadata(file)
    schema = schemas.unify({f"`{path}`": footer.schema.to_arrow_schema() for path, footer in footers.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        for path, footer in footers.items():
            for group in range(footer.num_row_groups):
                size = footer.row_group(group).num_rows
                if start < size and end > 0:
                    with opener(path) as file, streams.reading(path):
                        rows = tables.read_groups(tables.open_parquet(file, footer), [group])
                        for piece in tables.regrouped(between(rows, start, end)):
                            yield schemas.conform(piece, schema, f"`{path}`")
                start, end = start - size, end - size

    return Table(schema, sum(footer.num_rows for footer in footers.values()), pieces)


def of_objects(rows: Callable[[], Iterable[tuple[str, Any]]]) -> Table:
    """`rows` yields each row with its location, for messages.

    Types are inferred from all rows, so every shard gets the same types.
    """
    seen, size = InferredType(), 0
    for place, row in rows():
        try:
            if not isinstance(row, dict):
                raise Fault(f"{place} is not an object with a key for each column")
            seen.add(row)
        except Misfit as misfit:
            raise Fault(f"in {place}, {misfit.about('')}") from None
        size += 1
    schema = pa.schema({name: column.arrow(is_final=True) for name, column in seen.parts.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        wanted, count = islice(rows(), start, end), tables.FIRST_ROWS
        while objects := [row for _, row in islice(wanted, count)]:
            piece = pa.Table.from_pylist(objects, schema)
            count = tables.rows_to_read(tables.size_of(piece) / len(objects))
            yield piece

    return Table(schema, size, lambda start, end: tables.regrouped(pieces(start, end)))


def json_rows(path: str, opener: Opener) -> Iterator[tuple[str, Any]]:
    with streams.unpacked(path, opener) as file:
        yield from json.rows(file, path)
