"""Merges files whose schemas differ, splits them evenly into parts, or writes them as JSON Lines."""

import base64
import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from . import Json, privacy, schemas, tables, wire

# JSON allows these in a string, but some readers start a new line at them.
LINE_SEPARATORS = "\u0085\u2028\u2029"


def main(request: wire.MergeRequest) -> wire.MergeReply:
    inputs, count = request["inputs"], request["parts"]
    total = sum(pq.read_metadata(each["path"]).num_rows for each in inputs)
    write = tables.write_file if request["format"] == "parquet" else write_jsonl
    parts: list[wire.MergedPart] = []
    schema, pieces = schemas.joined([(each["name"], Path(each["path"])) for each in inputs])
    rows = Rows((privacy.with_relative_sources(each, request["seed_folder"]) for each in pieces), schema)
    for index in range(count):
        name = f"{request['prefix']}-{index:05}.{request['format']}"
        before = rows.taken
        with Path(request["folder"], name).open("xb") as file:
            write(rows.take(total // count + (index < total % count)), schema, file)
            file.flush()
            os.fsync(file.fileno())
        parts.append({"name": name, "rows": rows.taken - before})
    return {"parts": parts}


class Rows:
    """All the files' rows in order, a few at a time."""

    def __init__(self, pieces: Iterator[pa.Table], schema: pa.Schema) -> None:
        self.tables = pieces
        self.rest = schema.empty_table()
        self.taken = 0

    def take(self, count: int) -> Iterator[pa.Table]:
        while count:
            table = self.rest if len(self.rest) else next(self.tables)
            piece, self.rest = table.slice(0, count), table.slice(min(count, len(table)))
            count -= len(piece)
            self.taken += len(piece)
            yield piece


def write_jsonl(pieces: Iterator[pa.Table], _: pa.Schema, file: BinaryIO) -> None:
    for table in pieces:
        file.writelines(json_line(row) for row in table.to_pylist(maps_as_pydicts="lossy"))


def json_line(row: Json) -> bytes:
    text = json.dumps(plain(row), ensure_ascii=False)
    for separator in LINE_SEPARATORS:
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode() + b"\n"


def plain(value: Any) -> Any:
    """JSON has no NaN, bytes, times or decimals."""
    if isinstance(value, dict):
        return {plain(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
