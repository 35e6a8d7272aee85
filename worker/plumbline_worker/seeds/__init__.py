"""Reads a seed, and gives each record its row. Every value stays as its file has it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class Table:
    """A seed's rows. `read(start, end)` gives them in order and in pieces, with the end excluded."""

    schema: pa.Schema
    size: int
    read: Callable[[int, int], Iterator[pa.Table]]


def between(pieces: Iterator[pa.Table], start: int, end: int) -> Iterator[pa.Table]:
    """For a source that can only be read from its first row."""
    position = 0
    for piece in pieces:
        if position + len(piece) > start:
            first = max(0, start - position)
            yield piece.slice(first, min(len(piece), end - position) - first)
        position += len(piece)
        if position >= end:
            return
