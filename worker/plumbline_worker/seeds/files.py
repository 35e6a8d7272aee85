"""Reads seed files as one table. It opens exactly the files that it is given: a path is never a pattern or SQL."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from .. import Fault, Json, schemas
from ..inference import InferredType, Misfit
from . import BATCH_ROWS, Table, between, csv

Opener = Callable[[str], BinaryIO]


def open_local(path: str) -> BinaryIO:
    return open(path, "rb")


def read(files: Sequence[Json], opener: Opener = open_local) -> Table:
    """Each file has a `path` and a `format`. Those of one seed have the same format."""
    paths = [file["path"] for file in files]
    if files[0]["format"] == "csv":
        table = csv.read(files)
    elif files[0]["format"] == "parquet":
        table = parquet(paths, opener)
    else:
        table = of_objects(lambda: (row for path in paths for row in json_rows(path, opener)))
    if files[0].get("rows") is not None and table.size != (counted := sum(file["rows"] for file in files)):
        raise Fault(f"the seed `{paths[0]}` can be read as {table.size} rows or as {counted}")
    return table


def parquet(paths: Sequence[str], opener: Opener) -> Table:
    footers = {}
    for path in paths:
        with opener(path) as file:
            footers[path] = pq.read_metadata(file)
    schema = schemas.unify({f"`{path}`": footer.schema.to_arrow_schema() for path, footer in footers.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        for path, footer in footers.items():
            for group in range(footer.num_row_groups):
                size = footer.row_group(group).num_rows
                if start < size and end > 0:
                    with opener(path) as file:
                        batches = pq.ParquetFile(file, metadata=footer).iter_batches(BATCH_ROWS, [group])
                        for piece in between(map(pa.table, batches), start, end):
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
        wanted = islice(rows(), start, end)
        while piece := [row for _, row in islice(wanted, BATCH_ROWS)]:
            yield pa.Table.from_pylist(piece, schema)

    return Table(schema, size, pieces)


def json_rows(path: str, opener: Opener) -> Iterator[tuple[str, Any]]:
    """Yields the rows of a JSON Lines file, of one JSON list, or of JSON objects that span several lines."""
    with opener(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig")
        for number, line in enumerate(text, start=1):
            try:
                values = [(0, json.loads(line))] if line.strip() else []
            except ValueError:
                values = list(json_values(without_trailing_commas(line + text.read()), path, number))
            for offset, value in values:
                if isinstance(value, list):
                    yield from ((f"item {item} of `{path}`", row) for item, row in enumerate(value, start=1))
                else:
                    yield f"line {number + offset} of `{path}`", value


def without_trailing_commas(text: str) -> str:
    """Removes trailing commas, which Data Designer's own reader allows."""
    return re.sub(r'("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[]}])', r"\1", text)


def json_values(text: str, path: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """Each value, with the number of lines before it."""
    decoder, end, counted, lines = json.JSONDecoder(), 0, 0, 0
    while (start := json.decoder.WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[attr-defined]
        lines, counted = lines + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise Fault(f"line {first_line + error.lineno - 1} of `{path}` is not valid JSON: {error.msg}") from None
        yield lines, value
