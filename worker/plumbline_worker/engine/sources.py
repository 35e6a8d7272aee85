"""Opens a builder's seed. Files of rows are read by our own readers, and other sources by Data Designer's."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from copy import copy as shallow_copy
from typing import Any

import pyarrow as pa

from .. import Fault, Json, wire
from ..seeds import Table, files, streams

ONE_ROW_FOR_EACH_FILE = ("directory", "file_contents")
ROWS_AT_ONCE = 64  # Each may be a whole file.


def open_seed(
    config: Json,
    local_files: Sequence[wire.SeedFile],
    readers: Sequence[Any],
    commit: str | None = None,
    copy: str | None = None,
    *,
    converted_seeds: str | None = None,
) -> tuple[Table, Json]:
    """Returns the rows, and the `seed_config` that must still be applied to them.

    `readers` are the recipe's own. `copy` is the folder that has a seed from the Hub, if it was downloaded.
    `converted_seeds` is the folder that keeps CSV and JSON seeds as Parquet.
    """
    import data_designer.config as dd
    from data_designer.engine.resources.seed_reader import SeedReaderRegistry
    from data_designer.interface.data_designer import DEFAULT_SECRET_RESOLVER, DEFAULT_SEED_READERS

    kind = config["source"].get("seed_type", "local")
    own = [each for each in readers if each.get_seed_type() == kind]
    if local_files and not own:
        return files.read(local_files, converted_seeds=converted_seeds), config
    parsed = dd.SeedConfig.model_validate(config)
    source = parsed.source
    if commit:
        path = re.sub(r"^(?:hf://)?(datasets/[^/@]+/[^/@]+)(@[^/]+)?", rf"\1@{commit}", source.path)
        source = source.model_copy(update={"path": path})
    if kind == "hf" and not own and (form := streams.FORMATS.get(streams.ending(source.path))):
        paths, opener = (
            (sorted(glob.glob(in_copy(source.path, copy), recursive=True)), streams.open_local)
            if copy
            else on_hub(source, source.token and DEFAULT_SECRET_RESOLVER.resolve(source.token))
        )
        described = [wire.SeedFile(path=path, format=form, sha256="", rows=None, csv=None) for path in paths]
        # Without a commit, the files at a path may change.
        return files.read(described, opener, converted_seeds if commit else None), config
    reader = SeedReaderRegistry(readers=own or DEFAULT_SEED_READERS).get_reader(source, DEFAULT_SECRET_RESOLVER)
    if copy:
        reader = copy_of_reader(reader, in_copy(source.path, copy))
    if kind in ONE_ROW_FOR_EACH_FILE and not own:
        schema = pa.schema(dict.fromkeys(reader.get_column_names(), pa.string()))

        def pieces(start: int, end: int) -> Iterator[pa.Table]:
            for rows in batches(reader, dd.IndexRange(start=start, end=end - 1)):
                yield pa.Table.from_pylist(rows, schema)

        return Table(schema, reader.get_seed_dataset_size(), pieces), config

    # A reader may give any number of rows for a file. Its selection counts files, and only reading gives the size.
    bounds = parsed.selection_strategy
    if isinstance(bounds, dd.PartitionBlock):
        bounds = bounds.to_index_range(reader.get_seed_dataset_size())

    def numbered_rows() -> Iterator[tuple[str, Json]]:
        rows = (row for batch in batches(reader, bounds) for row in batch)
        return ((f"row {number} of the seed", row) for number, row in enumerate(rows))

    return files.of_objects(numbered_rows), {**config, "selection_strategy": None}


def in_copy(path: str, copy: str) -> str:
    """The pattern of the seed's files in the folder `copy`."""
    return os.path.join(glob.escape(copy), path.split("/", 3)[3])


def copy_of_reader(reader: Any, path: str) -> Any:
    """Data Designer's reader for the Hub gives its address to DuckDB, which reads a path in the same way."""
    local = shallow_copy(reader)
    local.get_dataset_uri = lambda: path.replace("'", "''")  # It goes into SQL as it is.
    return local


def on_hub(source: Any, token: str | None) -> tuple[list[str], streams.Opener]:
    from huggingface_hub import HfFileSystem

    hub = HfFileSystem(endpoint=source.endpoint, token=token)
    paths = sorted(hub.glob(source.path))
    if not paths:
        raise Fault(f"no file on the Hub matches the seed `{source.path}`")
    return paths, lambda path: hub.open(path, "rb")


def batches(reader: Any, bounds: Any) -> Iterator[list[Json]]:
    from data_designer.engine.resources.seed_reader import SeedReaderError

    try:
        source = reader.create_batch_reader(batch_size=ROWS_AT_ONCE, index_range=bounds, shuffle=False)
        for batch in iter(source.read_next_batch, None):
            if isinstance(batch, pa.RecordBatch):
                yield batch.to_pylist()
            else:
                frame = batch.to_pandas()
                yield frame.astype(object).where(frame.notna(), None).to_dict("records")
    except SeedReaderError as error:
        raise Fault(str(error)) from None
