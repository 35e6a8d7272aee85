"""Gives records the values that they take from an earlier run."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from . import Fault, Json
from .batches import Batches
from .rows import ASIDE, DROPPED_FOLDER, RECORD, place_of

# Records are handed out in order, so only the batches that the earlier run's workers had open at once are needed.
BATCHES_IN_MEMORY = 32


class Earlier:
    """The shard's records of which only some columns are copied."""

    def __init__(self, start: int, count: int, parts: Sequence[Json]) -> None:
        self.batches = Batches(start, count)
        self.columns: list[Sequence[str]] = []
        for part in (each for each in parts if not each["is_whole"]):
            self.batches.add_part(part)
            self.columns += [part["columns"]] * (len(self.batches.batches) - len(self.columns))
        self.table = lru_cache(BATCHES_IN_MEMORY)(self.read)

    def of(self, records: Sequence[int]) -> Iterator[tuple[int, Json, Sequence[str]]]:
        """Yields each record that has earlier values, with all that were stored and the columns to copy."""
        wanted = np.asarray(records)
        numbers = self.batches.numbers_of(wanted)
        for number in np.unique(numbers[numbers >= 0]):
            saved, table = self.table(int(number))
            for row in table.take(np.searchsorted(saved, wanted[numbers == number])).to_pylist(maps_as_pydicts="lossy"):
                yield row[RECORD], row, self.columns[number]

    def read(self, number: int) -> tuple[Any, pa.Table]:
        """A dropped column gets its own name back."""
        table = self.batches.read(self.batches.batches[number])
        kept = [
            name for name in table.column_names if not name.startswith(ASIDE) or place_of(name)[0] == DROPPED_FOLDER
        ]
        return table[RECORD].to_numpy(), table.select(kept).rename_columns([place_of(name)[1] for name in kept])


def require_same_seed(record: int, seed: Json, stored: Json) -> None:
    """An earlier release may have read the same file in another way, as when it took `007` for a number."""
    for name, value in seed.items():
        before = stored.get(name, value)
        is_missing = before is None or (isinstance(before, float) and math.isnan(before))
        if isinstance(value, str) and not is_missing and value != str(before):
            cause = f"the earlier run read the seed column `{name}` of record {record} as `{before}`, not `{value}`"
            raise Fault(f"{cause}, so its values do not fit this run; submit it without `--reuse`")


def link_images(shard: Json, folder: Path) -> None:
    """Puts the earlier images where the worker's own are. Those that no row names are left behind in the end."""
    for name, path in (image for part in shard["reused"] for image in part["image"]):
        if not (target := folder / name).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            os.link(path, target)


def loose_files(shard: Json) -> Iterator[tuple[int, str, Path]]:
    """The files of plugins go to the shard that has the first of their rows. Each comes with that row's record."""
    for part in shard["reused"]:
        if (first := part["records"][0][0]) >= shard["start"]:
            yield from ((first, name, Path(path)) for name, path in part["loose"])
