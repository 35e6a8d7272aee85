"""Keeps a CSV or JSON seed as one Parquet file, so that it is parsed and typed once and not by every job.

The file is only a cache. Whoever cannot have it reads the seed itself, and gets the same rows.
"""

import fcntl
import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from .. import tables
from . import Table, parquet

UNREADABLE = (OSError, pa.ArrowInvalid)


def kept(folder: str | None, identity: object, parse: Callable[[], Table]) -> Table:
    """The rows that `parse` gives. `identity` is a JSON value that changes whenever they do."""
    if folder is None:
        return parse()
    path = Path(folder, hashlib.sha256(json.dumps(identity).encode()).hexdigest() + ".parquet")
    if table := stored(path, parse):
        return table
    with claim(path) as is_ours:
        # Another process may have finished the file in the meantime.
        if table := stored(path, parse):
            return table
        table = parse()
        if is_ours and table.schema.names:
            with suppress(OSError):  # Such as a full disk.
                write(table, path)
    return stored(path, parse) or table


@contextmanager
def claim(path: Path) -> Iterator[bool]:
    """Yields whether this process should write the file.

    The lock only keeps a hundred jobs from writing a hundred copies at once. Nobody waits for it, since its holder may
    be suspended, and the system frees it if the holder is killed.
    """
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)  # The seed may be private.
        lock = path.with_suffix(".lock").open("ab")
    except OSError:
        yield False
        return
    with lock:
        is_free = True
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            is_free = not isinstance(error, BlockingIOError)  # Some shared file systems have no locks.
        yield is_free


def write(table: Table, path: Path) -> None:
    """The file appears whole or not at all. `plumb clean` deletes the draft of a process that was killed."""
    draft = path.with_suffix(f".{uuid.uuid4()}.tmp")
    try:
        with draft.open("xb") as file:
            with tables.Writer(file, table.schema, has_checksums=True) as writer:
                # Reading past the last row lets the parser confirm that the files have not changed.
                for piece in tables.regrouped(table.read(0, sys.maxsize)):
                    writer.add(piece)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def stored(path: Path, parse: Callable[[], Table]) -> Table | None:
    """None if the file is missing or cut short. If it is damaged or lost later, the other rows come from the seed."""
    try:
        file = tables.open_parquet(pa.OSFile(str(path)), checks=True)
    except UNREADABLE:
        return None

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        try:
            for piece in parquet.rows_between(file, start, end):
                yield piece
                start += len(piece)
        except UNREADABLE:
            with suppress(OSError):
                path.unlink()
            yield from parse().read(start, end)

    return Table(file.schema_arrow, file.metadata.num_rows, pieces)
