"""Looks a text up in a file of `keep.not_in`."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from .. import Fault, wire
from ..seeds import Table, files, streams
from . import words

RUN = 13  # So many words in a row are no coincidence.
SHORTEST = 4  # A shorter text is found inside too many others, and so counts only as a whole.
MOST_WORDS = 20_000_000  # Each worker has the file in memory, at 16 bytes or more for each word.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class ExcludedTexts:
    def __init__(self, path: str, field: str | None) -> None:
        """Without a `field`, each of the file's columns counts."""
        self.short: dict[int, set[int]] = {}  # The hashes of the texts that are shorter than a run, by their length.
        parts, count = [hashes([])], 0
        for text in texts_of(open_table(path), field):
            # No word is empty, so no run that spans two texts is ever found.
            parts.append(hashes([*text, ""]))
            if 0 < len(text) < RUN:
                self.short.setdefault(len(text), set()).update(runs(hashes(text), len(text)).tolist())
            if (count := count + len(text)) > MOST_WORDS:
                raise Fault(f"the file has over {MOST_WORDS:,} words", "name its `field`, or use a smaller file")
        if not count:
            raise Fault(
                "the file has no text there, so this rule would remove nothing",
                "check `field`, and that a CSV file has a header",
            )
        all_words = np.concatenate(parts)
        self.runs_of = cache(lambda length: np.sort(runs(all_words, length)))

    def has(self, text: Sequence[str]) -> bool:
        """Whether it shares a run with one of the texts, or the shorter of the two is all in the other."""
        own = hashes(text)
        for length, known in self.short.items():
            if (length >= SHORTEST or length == len(text)) and not known.isdisjoint(runs(own, length).tolist()):
                return True
        length = min(len(text), RUN)
        if length < SHORTEST or not len(ascending := self.runs_of(length)):
            return False
        wanted = runs(own, length)
        return bool((ascending.take(np.searchsorted(ascending, wanted), mode="clip") == wanted).any())


def open_table(path: str) -> Table:
    if not (form := streams.FORMATS.get(streams.ending(path).lower())):
        raise Fault("this is no table", "give a file that ends in `.parquet`, `.json`, `.jsonl`, `.csv` or `.tsv`")
    return files.read([wire.SeedFile(path=path, format=form, sha256="", rows=None, csv=None)])


def texts_of(table: Table, field: str | None) -> Iterator[list[str]]:
    names = table.schema.names
    if field and words.column_of(field, names) not in names:
        raise Fault(f"the file has no column `{field}`", "use one of " + ", ".join(f"`{name}`" for name in names))
    for piece in table.read(0, table.size):
        for row in piece.to_pylist(maps_as_pydicts="lossy"):
            # Each item of a list counts by itself, such as one turn of a dialogue.
            yield from map(
                words.of, words.texts_in([words.value_at(path, row) for path in ([field] if field else names)])
            )


def hashes(text: Sequence[str]) -> Any:
    return np.fromiter(map(hash, text), np.int64, len(text)).view(np.uint64)


def runs(of_words: Any, length: int) -> Any:
    """A hash of each run of so many words."""
    count = max(0, len(of_words) - length + 1)
    combined = np.zeros(count, np.uint64)
    for offset in range(length):
        combined = combined * MULTIPLIER + of_words[offset : offset + count]
    return combined
