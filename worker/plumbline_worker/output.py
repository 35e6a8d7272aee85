"""Writes a shard's result: the file of its rows and, next to its batches, the columns left out of the dataset."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from . import Json
from .rows import RECORD, place_of

FILE = "rows.parquet"


def set_aside(tables: Iterator[pa.Table], work: Path) -> Iterator[pa.Table]:
    """Writes the columns that belong in other files, with each row's record index, and yields the other columns."""
    with ExitStack() as files:
        writers: dict[str, pq.ParquetWriter] = {}
        for table in tables:
            folders: defaultdict[str, Json] = defaultdict(dict)
            for name in table.column_names:
                folder, column = place_of(name)
                folders[folder][column] = table[name]
            own = pa.table(folders.pop("")).drop_columns(RECORD)
            for folder, columns in folders.items():
                piece = pa.table({**columns, RECORD: table[RECORD]})
                if folder not in writers:
                    (work / folder).mkdir(parents=True, exist_ok=True)
                    file = files.enter_context((work / folder / "batch_00000.parquet").open("wb"))
                    writers[folder] = files.enter_context(pq.ParquetWriter(file, piece.schema))
                writers[folder].write_table(piece)
            yield own


def write(tables: Iterator[pa.Table], folder: Path, seed_metadata: Mapping[bytes, bytes]) -> Json:
    first = next(tables)
    # As in Data Designer's own files, the key `pandas` describes the columns.
    empty = first.schema.remove_metadata().empty_table().to_pandas()
    described = pa.Table.from_pandas(empty, first.schema.remove_metadata(), preserve_index=False).schema.metadata
    schema = first.schema.with_metadata({**seed_metadata, **described})
    rows = 0
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / FILE).open("wb") as file:
        with pq.ParquetWriter(file, schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                rows += len(table)
        file.flush()
        os.fsync(file.fileno())
    return {"file": FILE, "rows": rows, "schema": hashlib.sha256(schema.remove_metadata().serialize()).hexdigest()}
