"""Carries a few rehearsed rows from one stage's rehearsal to the next, as its seed."""

import base64
import json
from collections.abc import Collection, Iterator, Sequence

import pyarrow as pa

from .. import Json, schemas, tables, wire
from ..merge import plain
from .findings import finding

MOST_ROWS, MOST_BYTES = 24, 2 << 20
FIXED = b"fixed"
DECIMALS = "decimals"
KINDS = {
    "lists or objects": pa.types.is_nested,
    "text": lambda it: pa.types.is_string(it) or pa.types.is_large_string(it),
    "integers": pa.types.is_integer,
    DECIMALS: pa.types.is_floating,
}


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


def review_findings(replaced: str, reviewed: pa.Schema, *, is_csv: bool) -> Iterator[wire.Finding]:
    """What saving a stage's rows has changed, though the reviewer has not."""
    made = decode(replaced)[0].schema
    for field in reviewed:
        if field.name not in made.names:
            if field.name.startswith("__index_level_"):
                cause = f"the reviewed file has the index of a DataFrame as its column `{field.name}`"
                yield finding(["seed_config"], cause, "save it with `index=False`", about="seed_values")
            continue
        before, now = kind_of(made.field(field.name).type), kind_of(field.type)
        if is_csv and before and now and before != now and before != DECIMALS:
            cause = f"the column `{field.name}` had {before}, but in the reviewed file it has {now}"
            advice = "save the file as Parquet, which keeps the types, or leave that column out"
            yield finding(["seed_config"], cause, advice, about="seed_values")


def kind_of(arrow_type: pa.DataType) -> str | None:
    return next((name for name, test in KINDS.items() if test(arrow_type)), None)
