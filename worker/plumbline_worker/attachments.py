"""Gathers the files that a builder writes beside its rows: images, dropped columns and the output of processors."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from . import Fault, combining, privacy, tables
from .rows import RECORD, place_of

T = TypeVar("T")
FOLDER = "attachments"
PROCESSOR_FILES = "processors-files"
CALLS = "processor-calls"
IMAGES = "images"
FILTERED_FOLDER = "plumb-filtered"
TABLE = "batch_00000.parquet"
NOT_DELIVERED = ("parquet-files", CALLS, PROCESSOR_FILES)  # The last has only the files of an unfinished call.
# Data Designer saves an image under a random UUID.
IMAGE_NAME = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.\w+")


def is_image(name: str) -> bool:
    """Whether a column has generated this file of a worker's folder."""
    return name.startswith(IMAGES + "/") and bool(IMAGE_NAME.fullmatch(name.rpartition("/")[2]))


def make_images_durable(storage: Any) -> None:
    """An image must be on the disk before the row that names it.

    It goes into a subfolder, by its first two characters, since the Hub takes only 10,000 files in one folder.
    """
    save = storage.save_base64_image

    def saving(*arguments: Any, **named: Any) -> str:
        saved = Path(save(*arguments, **named))
        path = saved.parent / saved.name[:2] / saved.name
        (storage.base_path / path).parent.mkdir(exist_ok=True)
        combining.sync((storage.base_path / saved).rename(storage.base_path / path))
        return str(path)

    storage.save_base64_image = saving


class Calls:
    """Keeps the files of each call of a batch processor apart, so that only those of the calls that count are kept."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.count, self.lock = folder, 0, threading.Lock()

    def make(self, call: Callable[[], T]) -> tuple[T, str | None]:
        """Also returns the folder that has the call's files, if it wrote any."""
        with self.lock:
            self.count += 1
            kept = self.folder / CALLS / str(self.count)
            try:
                result = call()
            finally:
                # The folders stay, since a processor may have made them once, at its start.
                for file in combining.files_in(self.folder / PROCESSOR_FILES).values():
                    (target := kept / file.relative_to(self.folder)).parent.mkdir(parents=True, exist_ok=True)
                    combining.sync(file.rename(target))
        return result, str(kept) if kept.exists() else None


class Gathering:
    """`workers` are the folders of the workers of all the shard's attempts, oldest first."""

    def __init__(self, workers: Sequence[Path], start: int, target: Path, image_columns: Sequence[str]) -> None:
        self.target, self.image_columns = target, image_columns
        self.sources: defaultdict[str, dict[str, Path]] = defaultdict(dict)
        self.images: dict[str, tuple[str, Path]] = {}  # A failed try leaves images that no row names.
        self.calls: set[str] = set()
        for number, worker in enumerate(workers):
            for name, file in combining.files_in(worker).items():
                if is_image(name):
                    self.images[file.name] = (name, file)
                elif name.partition("/")[0] not in NOT_DELIVERED:
                    self.sources[deliverable(name)][f"{combining.label(start)}-{number}"] = file

    def set_aside(self, pieces: Iterator[pa.Table]) -> Iterator[pa.Table]:
        """Yields the dataset's own columns. When it ends, all else is in `target`."""
        with ExitStack() as files:
            writers: dict[str, tables.Writer] = {}
            for table in pieces:
                self.claim_images(table)
                folders: defaultdict[str, dict[str, Any]] = defaultdict(dict)
                for name in table.column_names:
                    folder, column = place_of(name)
                    folders[folder][column] = table[name]
                own = pa.table(folders.pop("")).drop_columns(RECORD)
                for calls in folders.pop(CALLS, {}).values():
                    self.claim_calls(calls.to_pylist(), table[RECORD].to_pylist())
                for folder, columns in folders.items():
                    piece = pa.table(columns)
                    if folder not in writers:
                        (self.target / folder).mkdir(parents=True, exist_ok=True)
                        file = files.enter_context((self.target / folder / TABLE).open("wb"))
                        writers[folder] = files.enter_context(tables.Writer(file, piece.schema))
                    writers[folder].add(piece)
                yield own
        for written in combining.files_in(self.target).values():
            combining.sync(written)
        for name, same in self.sources.items():
            for source in same.values() if not name.startswith((IMAGES + "/", FILTERED_FOLDER + "/")) else ():
                privacy.remove_secrets(source)
        combining.write(self.sources, self.target)

    def keep_filtered(self, name: str, pieces: Iterator[pa.Table]) -> None:
        """Writes the values of filtered records to this attachment. `set_aside` then copies their images."""
        first = next(pieces)
        (self.target / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.target / name).open("wb") as file, tables.Writer(file, first.schema) as writer:
            for table in chain([first], pieces):
                self.claim_images(table, FILTERED_FOLDER + "/")
                writer.add(table)

    def claim_calls(self, folders: Sequence[str | None], records: Sequence[int]) -> None:
        for folder, record in zip(folders, records, strict=True):
            if folder is None or folder in self.calls:
                continue
            self.calls.add(folder)
            if not os.path.isdir(folder):
                raise Fault(f"`{folder}` is gone, and it had a processor's files for saved rows")
            for name, file in combining.files_in(Path(folder)).items():
                same = self.sources[name]
                same[combining.label(record) + "+" * (combining.label(record) in same)] = file

    def claim_images(self, table: pa.Table, folder: str = "") -> None:
        for column in table.column_names if self.images or self.image_columns else ():
            for value in table[column].to_pylist():
                for image in IMAGE_NAME.findall(str(value)):
                    if image in self.images:
                        name, file = self.images[image]
                        self.sources[folder + name] = {"": file}
                    elif place_of(column)[1] in self.image_columns:
                        raise Fault(f"the image `{image}` of a saved row is gone from the attempt's `work` folder")


def deliverable(name: str) -> str:
    """The top of a dataset's folder and its `data` are kept for the merge's own files."""
    return (
        name if "/" in name and not name.startswith(("data/", FILTERED_FOLDER + "/")) else f"{PROCESSOR_FILES}/{name}"
    )
