"""Gives records the values that they take from an earlier run."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .. import Fault, Json, wire
from ..rows import CUT, RECORD, with_own_names
from .segments import SavedValues

# Records are handed out in order, so only the batches that the earlier run's workers had open at once are needed.
BATCHES_IN_MEMORY = 32
Values = tuple[int, Json, Sequence[str]]  # A record, all that was stored for it, and the columns to copy.


class ReusedValues:
    """The shard's records of which only some columns are copied."""

    def __init__(self, records: range, segments: Sequence[wire.Segment]) -> None:
        self.saved = SavedValues(records, (each for each in segments if each["columns"] and not each["rule"]))
        self.table = lru_cache(BATCHES_IN_MEMORY)(self.read)

    def of(self, records: Sequence[int]) -> Iterator[Values]:
        """Leaves out the records that have no earlier values."""
        wanted = np.asarray(records)
        numbers = self.saved.numbers_of(wanted)
        for number in np.unique(numbers[numbers >= 0]):
            saved, table = self.table(int(number))
            for row in table.take(np.searchsorted(saved, wanted[numbers == number])).to_pylist(maps_as_pydicts="lossy"):
                yield row[RECORD], row, self.saved.sources[number].columns or ()

    def read(self, number: int) -> tuple[Any, pa.Table]:
        table = self.saved.read(self.saved.sources[number])
        return table[RECORD].to_numpy(), with_own_names(table)


def require_same_seed(record: int, seed: Json, stored: Json) -> None:
    """An earlier release may have read the same file in another way, as when it took `007` for a number."""
    for name, value in seed.items():
        before = stored.get(name, value)
        is_missing = before is None or (isinstance(before, float) and math.isnan(before))
        if isinstance(value, str) and not is_missing and value != str(before):
            cause = f"the earlier run read the seed column `{name}` of record {record} as `{before}`, not `{value}`"
            raise Fault(f"{cause}, so its values do not fit this run; submit it without `--reuse`")


def link_images(images: Sequence[wire.ReusedFile], folder: Path) -> None:
    """Puts the earlier images where the worker's own are. Those that no row names are left behind in the end."""
    for image in images:
        if not (target := folder / image["name"]).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            os.link(image["path"], target)


def cut_columns(records: range, segments: Sequence[wire.Segment]) -> Iterator[str]:
    """The column of each cut answer that these records take from an earlier run."""
    saved = SavedValues(records, (each for each in segments if not each["rule"]))
    for source in (each for each in saved.sources if CUT in each.piece.schema.names):
        marks = (name for names in saved.read(source)[CUT].to_pylist() for name in names)
        yield from (name for name in marks if source.columns is None or name in source.columns)
