"""Saves one worker's batches. Each row has its record's index."""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .. import tables, wire
from ..rows import RECORD


class SegmentWriter:
    """A batch counts once the list has its line, which is added after the batch is on the disk."""

    def __init__(self, segment_list: Path) -> None:
        self.list = segment_list
        self.count = 0
        segment_list.parent.mkdir(parents=True, exist_ok=True)
        segment_list.touch()

    def save(self, table: pa.Table, columns: list[str] | None = None, rule: str | None = None) -> wire.Segment:
        """`columns` are those that the records have so far, if they are no rows. `rule` has filtered them."""
        content, path = io.BytesIO(), self.list.with_name(f"batch_{self.count:05}.parquet")
        with tables.Writer(content, table.schema, has_checksums=True) as writer:
            writer.add(table)
        append(path.with_suffix(".tmp"), content.getbuffer())
        path.with_suffix(".tmp").replace(path)
        segment = of_batches([pinned(path, content.getbuffer())], table[RECORD].to_numpy())
        segment["columns"], segment["rule"] = columns, rule
        append(self.list, json.dumps(segment).encode() + b"\n")
        self.count += 1
        return segment


def of_batches(files: list[wire.SegmentFilesItem], records: Any) -> wire.Segment:
    return {"files": files, "records": ranges_of(np.unique(records)), "columns": None, "output": None, "rule": None}


def pinned(path: Path, content: bytes | memoryview) -> wire.SegmentFilesItem:
    return {"path": str(path), "sha256": hashlib.sha256(content).hexdigest()}


def ranges_of(ascending: Any) -> list[list[int]]:
    """Pairs of a start and an excluded end."""
    if not len(ascending):
        return []
    gaps = np.flatnonzero(np.diff(ascending) != 1)
    ranges: list[list[int]] = np.stack([ascending[[0, *gaps + 1]], ascending[[*gaps, -1]] + 1], axis=1).tolist()
    return ranges


def text_of(records: Any) -> str:
    """As in `0-4,7`."""
    return ",".join(f"{first}-{end - 1}" for first, end in ranges_of(np.unique(records)))


def append(path: Path, content: bytes | memoryview) -> None:
    with path.open("ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
