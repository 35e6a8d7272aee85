"""Reads Arrow files, and the Arrow streams that the `datasets` library saves."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from .. import schemas, tables
from . import Table, between, streams

FILE_MAGIC = b"ARROW1"


def read(paths: Sequence[str]) -> Table:
    own, sizes = {}, {}
    for path in paths:
        with streams.reading(path):
            own[f"`{path}`"], batches = opened(path)
            sizes[path] = sum(map(len, batches))
    schema = schemas.unify(own)

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        for path, size in sizes.items():
            if start < size and end > 0:
                with streams.reading(path):
                    for piece in between(map(pa.table, opened(path)[1]), start, end):
                        piece.validate()
                        yield schemas.conform(piece, schema, f"`{path}`")
            start, end = start - size, end - size

    return Table(schema, sum(sizes.values()), lambda start, end: tables.regrouped(pieces(start, end)))


def opened(path: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """The file is mapped, so that only the rows that are used are read, however large a batch is."""
    content = pa.memory_map(path)
    if content.read_at(len(FILE_MAGIC), 0) != FILE_MAGIC:
        stream = pa.ipc.open_stream(content)
        return stream.schema, iter(stream)
    file = pa.ipc.open_file(content)
    return file.schema, map(file.get_batch, range(file.num_record_batches))
