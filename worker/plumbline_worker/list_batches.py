"""Gives one segment for the batches that release 0.1.0 has saved without a list."""

import logging
from pathlib import Path

import numpy as np
import pyarrow as pa

from . import tables, wire
from .rows import RECORD
from .saved import writer


def main(request: wire.ListBatchesRequest) -> wire.ListBatchesReply:
    """Nothing has these files' digests, so all their pages are checked."""
    files, records = [], [np.arange(0)]
    for path in map(Path, request["files"]):
        try:
            content = path.read_bytes()
            file = tables.open_parquet(pa.BufferReader(content), checks=True)
            records += [table[RECORD].to_numpy() for table in tables.read_groups(file, range(file.num_row_groups))]
            files.append(writer.pinned(path, content))
        except (pa.ArrowInvalid, OSError) as error:
            logging.warning("%s cannot be read, so its rows are not used: %s", path, error)
    return writer.of_batches(files, np.concatenate(records).astype(np.int64))
