"""Reads and writes rows in pieces of a bounded size, so that memory depends neither on a file nor on its rows."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

PIECE_ROWS, PIECE_BYTES = 16_384, 16 << 20
# Rows of an unknown size are read a few at a time.
FIRST_ROWS, MOST_ROWS = 8, 1024
READ_BUFFER_BYTES = 1 << 18


def size_of(table: pa.Table) -> int:
    """The bytes in memory. A column's dictionary is left out, since all pieces share it."""
    chunks = (chunk for column in table.columns for chunk in column.chunks)
    return sum((chunk.indices if isinstance(chunk, pa.DictionaryArray) else chunk).nbytes for chunk in chunks)


def rows_to_read(bytes_per_row: float) -> int:
    return max(1, min(MOST_ROWS, int(PIECE_BYTES / max(1, bytes_per_row))))


def rows_within(table: pa.Table, rows: int, size: int) -> int:
    """How many of the first rows stay within both limits."""
    rows = min(rows, len(table))
    if size_of(table.slice(0, rows)) <= size:
        return rows
    return bisect_right(range(1, rows), size, key=lambda count: size_of(table.slice(0, count)))


def regrouped(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yields the same rows in full pieces. Only a piece of one row can be larger than `PIECE_BYTES`."""
    held: list[pa.Table] = []
    rows = size = 0
    for table in tables:
        while len(table):
            count = max(rows_within(table, PIECE_ROWS - rows, PIECE_BYTES - size), 0 if held else 1)
            if count:
                held.append(table.slice(0, count))
                table, rows, size = table.slice(count), rows + count, size + size_of(held[-1])
            if len(table):
                yield pa.concat_tables(held)
                held, rows, size = [], 0, 0
    if held:
        yield pa.concat_tables(held)


def open_parquet(file: BinaryIO, footer: pq.FileMetaData | None = None, *, checks: bool = False) -> pq.ParquetFile:
    """Without a buffer of its own, pyarrow reads a whole row group before it gives the first row."""
    return pq.ParquetFile(
        file, metadata=footer, buffer_size=READ_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=checks
    )


def read_groups(file: pq.ParquetFile, groups: Iterable[int]) -> Iterator[pa.Table]:
    """Yields the rows of these row groups, a few at a time."""
    for number in groups:
        group = file.metadata.row_group(number)
        # The footer counts a value that repeats only once, so the rows that were just read are measured too.
        stored = group.total_byte_size / max(1, group.num_rows)
        for batch in file.iter_batches(min(FIRST_ROWS, rows_to_read(stored)), [number], use_threads=False):
            table = pa.table(batch)
            file.reader.set_batch_size(rows_to_read(max(stored, size_of(table) / max(1, len(table)))))
            yield table


def read_file(path: Path) -> Iterator[pa.Table]:
    with path.open("rb") as stream:
        file = open_parquet(stream)
        yield from regrouped(read_groups(file, range(file.num_row_groups)))


def write_file(tables: Iterable[pa.Table], schema: pa.Schema, file: BinaryIO) -> int:
    """Returns the number of rows."""
    rows = 0
    with Writer(file, schema) as writer:
        for table in tables:
            writer.add(table)
            rows += len(table)
    return rows


class Writer(pq.ParquetWriter):  # type: ignore[misc]
    def __init__(self, file: BinaryIO, schema: pa.Schema, *, has_checksums: bool = False) -> None:
        # The statistics of text are whole values, and would add kilobytes to the footer for each row group.
        numeric: Sequence[str] = [field.name for field in schema if pa.types.is_primitive(field.type)]
        super().__init__(file, schema, write_statistics=numeric, write_page_checksum=has_checksums)

    def add(self, table: pa.Table) -> None:
        """A table never shares a row group with another, so files that are written side by side stay in step."""
        for piece in regrouped([table]):
            self.write_table(piece)
