"""Gives each row its split. Only the row's own values decide, so it keeps its split when the dataset grows."""

import hashlib
import json
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from .. import Json, wire
from ..keep import words
from ..merge import plain

TRAIN, UNSPLIT = "train", "part"


class Splits:
    def __init__(self, shaping: wire.Shaping) -> None:
        shares = sorted(shaping.get("splits", {}).items())
        self.names = [*(name for name, _ in shares), TRAIN if shares else UNSPLIT]
        self.bounds = list(accumulate(share for _, share in shares))
        self.paths = shaping.get("split_by", [])

    def number_of(self, row: Json) -> int:
        """Its position in `names`. Datasets that exist depend on this hash, so it must never change."""
        key = json.dumps(whatever_type(plain({path: words.value_at(path, row) for path in self.paths})), sort_keys=True)
        return bisect_right(self.bounds, int.from_bytes(hashlib.sha256(key.encode()).digest()[:8], "big") / 2**64)


def whatever_type(value: Any) -> Any:
    """New seed rows may turn a column of integers into decimals or text, and may bring further columns or fields."""
    if isinstance(value, dict):
        return {str(key): whatever_type(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [whatever_type(each) for each in value]
    return None if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
