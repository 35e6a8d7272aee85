"""Gives the segments of the batches that release 0.1.0 has saved without a list."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from . import tables, wire
from .rows import RECORD
from .saved import writer


def main(request: wire.ListBatchesRequest) -> wire.ListBatchesReply:
    return {"segments": [segment for file in request["files"] for segment in unless_damaged(Path(file))]}


def unless_damaged(path: Path) -> Iterator[wire.Segment]:
    """Nothing has the file's digest, so all its pages are checked."""
    try:
        content = path.read_bytes()
        file = tables.open_parquet(pa.BufferReader(content), checks=True)
        records = [table[RECORD].to_numpy() for table in tables.read_groups(file, range(file.num_row_groups))]
    except (pa.ArrowInvalid, OSError) as error:
        logging.warning("%s cannot be read, so its rows are not used: %s", path, error)
    else:
        yield writer.describe(path, content, np.concatenate(records).astype(np.int64))
