"""Carries a few rehearsed rows from one stage's rehearsal to the next, as its seed."""

import base64
import json
from collections.abc import Collection, Sequence

import pyarrow as pa

from .. import Json, schemas, tables
from ..merge import plain

MOST_ROWS, MOST_BYTES = 24, 2 << 20
FIXED = b"fixed"


def encode(rows: Sequence[Json], fixed: Collection[str]) -> str:
    """`fixed` are the columns whose real values have no other fields than these."""
    names = dict.fromkeys(name for row in rows for name in row)
    table = pa.table({name: column_of([row.get(name) for row in rows[:MOST_ROWS]]) for name in names})
    table = table.slice(0, max(1, tables.rows_within(table, MOST_ROWS, MOST_BYTES)))
    content = pa.BufferOutputStream()
    with pa.ipc.new_stream(content, table.schema.with_metadata({FIXED: json.dumps(sorted(fixed))})) as stream:
        stream.write_table(table)
    return base64.b64encode(content.getvalue()).decode()


def column_of(values: list[object]) -> pa.Array:
    """Values of several types become JSON text, as they do in a run."""
    try:
        return pa.array(values)
    except (*schemas.CAST_ERRORS, OverflowError):
        return pa.array([json.dumps(plain(each)) for each in values])


def decode(text: str) -> tuple[pa.Table, list[str]]:
    table = pa.ipc.open_stream(base64.b64decode(text)).read_all()
    return table, json.loads(table.schema.metadata[FIXED])
