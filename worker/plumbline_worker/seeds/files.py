"""Reads seed files as one table. It opens exactly the files that it is given: a path is never a pattern or SQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from .. import Fault, tables, wire
from ..inference import InferredType, Misfit
from . import Table, arrow, converted, csv, parquet, text
from .streams import Opener, ending, open_local


def read(files: Sequence[wire.SeedFile], opener: Opener = open_local, converted_seeds: str | None = None) -> Table:
    """Each file has a `path` and a `format`. Those of one seed have the same format.

    Text is kept as Parquet in the folder `converted_seeds`. A file is known there by its `sha256`. A file from the Hub
    has none, but its path names a commit.
    """
    paths = [file["path"] for file in files]
    if files[0]["format"] == "parquet":
        table = parquet.read(paths, opener)
    elif files[0]["format"] == "arrow":
        table = arrow.read(paths)
    else:
        identity = [[ending(file["path"]), file.get("sha256") or file["path"]] for file in files]
        table = converted.kept(converted_seeds, identity, lambda: of_text(files, opener))
    if files[0].get("rows") is not None and table.size != (counted := sum(file["rows"] or 0 for file in files)):
        raise Fault(f"the seed `{paths[0]}` can be read as {table.size} rows or as {counted}")
    return table


def of_text(files: Sequence[wire.SeedFile], opener: Opener) -> Table:
    lines = text.Parsed(files, opener)
    if files[0]["format"] == "csv":
        return csv.of_batches(lambda: lines)
    return of_objects(lambda: ((line["place"], line["row"]) for line in lines))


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
