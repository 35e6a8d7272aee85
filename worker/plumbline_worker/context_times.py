"""Finds the images, sounds and videos that saved rows name, and when the latest of them has changed."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow.parquet as pq

from . import wire
from .rows import DROPPED_FOLDER, aside

FILE_NAME = re.compile(r"(?!data:).{1,4096}\.\w{2,5}")


def main(request: wire.ContextTimesRequest) -> wire.ContextTimesReply:
    """Each of the `groups` lists the Parquet files that have the columns of some records."""
    os.chdir(request["folder"])
    return {"columns": {column: latest(column, request["groups"]) for column in request["columns"]}}


def latest(column: str, groups: Sequence[Sequence[str]]) -> wire.LatestFile:
    """Gives `doubt` if the files' times cannot show that they are unchanged."""
    newest = (0, "")
    try:
        for value in (value for files in groups for cell in cells(column, files) for value in values_of(cell)):
            if value.startswith(("http://", "https://")):
                return unknown("has addresses, and what they give has no pin")
            if FILE_NAME.fullmatch(value):
                path = os.path.abspath(value.removeprefix("file://"))
                newest = max(newest, (max(os.stat(path).st_ctime_ns, os.lstat(path).st_ctime_ns), path))
    except KeyError:
        return unknown("was not kept, so the files that it named are not known")
    except OSError as error:
        return unknown(f"names `{error.filename}`, which cannot be read")
    return {"nanos": newest[0], "path": newest[1], "doubt": None}


def unknown(doubt: str) -> wire.LatestFile:
    return {"nanos": 0, "path": "", "doubt": doubt}


def cells(column: str, files: Sequence[str]) -> Iterator[Any]:
    is_found = False
    for path in files:
        with open(path, "rb") as file:
            table = pq.ParquetFile(file)
            for name in {column, aside(DROPPED_FOLDER, column)}.intersection(table.schema_arrow.names):
                is_found = True
                for batch in table.iter_batches(batch_size=64, columns=[name]):
                    yield from batch[0].to_pylist()
    if not is_found:
        raise KeyError(column)


def values_of(cell: Any) -> Iterator[str]:
    """A cell has one value, a list, or a list as JSON text."""
    if isinstance(cell, str) and cell.startswith(("[", '"')):
        with suppress(ValueError):
            cell = json.loads(cell)
    if isinstance(cell, str):
        yield cell
    elif isinstance(cell, list):
        yield from (value for item in cell for value in values_of(item))
