"""Keeps the site's paths and the job's secrets out of the files of a dataset."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from . import Fault, scrubber, tables

# Data Designer's readers of folders put each file's whole path into this column.
SOURCE_PATH = "source_path"
PATH = re.compile(rb"(?:(?<![\w/:.<-])~?|file:/*|(?<=\w:))/[\w.~-]+/[\w.~-]")


def metadata_without_paths(metadata: Mapping[bytes, bytes]) -> dict[bytes, bytes]:
    """The program that wrote a seed may have noted where its input was."""
    return {key: value for key, value in metadata.items() if not PATH.search(value.replace(b"\\/", b"/"))}


def with_relative_sources(table: pa.Table, seed_folder: str | None) -> pa.Table:
    """Each `source_path` then starts at the name of the seed's folder."""
    at = table.schema.get_field_index(SOURCE_PATH)
    if seed_folder is None or at < 0 or table.field(at).type not in (pa.string(), pa.large_string()):
        return table
    paths = table[at]
    for parent in {PurePosixPath(seed_folder).parent, PurePosixPath(os.path.realpath(seed_folder)).parent}:
        start = str(parent).rstrip("/") + "/"
        paths = pc.if_else(pc.starts_with(paths, start), pc.utf8_slice_codeunits(paths, len(start)), paths)
    return table.set_column(at, table.field(at), paths)


def refuse_secrets(pieces: Iterable[pa.Table], source: str) -> None:
    for table in pieces:
        if problem := scrubber.objection([column.to_pylist() for column in table.columns]):
            raise Fault(f"{source} {problem}")


def remove_secrets(file: Path) -> None:
    """For a file that a plugin has written by itself."""
    if file.suffix == ".parquet":
        refuse_secrets(tables.read_file(file), f"the plugin's file `{file.name}`")
        return
    with file.open(errors="surrogateescape", newline="") as lines:
        if not any(map(scrubber.objection, lines)):
            return
    with file.open("r+", errors="surrogateescape", newline="") as text:
        clean = scrubber.scrub(text.read(), is_data=True)
        text.seek(0)
        text.write(clean)
        text.truncate()
