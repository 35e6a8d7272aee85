"""Writes the file of a shard's rows."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import pyarrow as pa

from . import privacy, tables, wire

FILE = "rows.parquet"


def write(pieces: Iterator[pa.Table], folder: Path, seed_metadata: Mapping[bytes, bytes]) -> wire.WrittenRows:
    first = next(pieces)
    # As in Data Designer's own files, the key `pandas` describes the columns.
    empty = first.schema.remove_metadata().empty_table().to_pandas()
    described = pa.Table.from_pandas(empty, first.schema.remove_metadata(), preserve_index=False).schema.metadata
    schema = first.schema.with_metadata({**privacy.metadata_without_paths(seed_metadata), **described})
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / FILE).open("wb") as file:
        rows = tables.write_file(chain([first], pieces), schema, file)
        file.flush()
        os.fsync(file.fileno())
    return {
        "file": str(folder / FILE),
        "rows": rows,
        "schema": hashlib.sha256(schema.remove_metadata().serialize()).hexdigest(),
    }
