"""New numbers for records, as text such as `0+50:0,50+50:70`: the first record, the count and the first new number."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

NOWHERE = -1


def apply(runs: str, records: Any) -> Any:
    first, count, target = parsed(runs)
    at = np.searchsorted(first, records, side="right") - 1
    return np.where((at >= 0) & (records < first[at] + count[at]), records - first[at] + target[at], NOWHERE)


@lru_cache(maxsize=16)
def parsed(runs: str) -> Any:
    return np.array(re.findall("[0-9]+", runs), dtype=np.int64).reshape(-1, 3).T


def text_of(ascending: Any, targets: Any) -> str:
    starts = np.flatnonzero((np.diff(ascending, prepend=-2) != 1) | (np.diff(targets, prepend=-2) != 1))
    counts = np.diff(starts, append=len(ascending))
    return ",".join(f"{ascending[at]}+{count}:{targets[at]}" for at, count in zip(starts, counts, strict=True))
