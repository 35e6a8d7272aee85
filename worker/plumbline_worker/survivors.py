"""Keeps the files beside a dataset in step with it, when a processor removes, repeats or sorts its rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from . import attachments, combining, tables

Cells = Mapping[str, Sequence[int]]


def cells_of(frame: Any) -> Cells:
    """A hash of each value. A processor may change the frame that it is given."""
    return {name: [hash(repr(value)) for value in column] for name, column in frame.items()}


def origins(before: Cells, result: Any) -> list[int] | None:
    """The generated row that each row of the result comes from, or None if that cannot be told.

    The columns that the processors have left unchanged decide, since a processor may reset the index.
    """
    after = cells_of(result)
    unchanged = [name for name in after if name in before and set(after[name]) <= set(before[name])]
    keys_before, keys_after = (list(zip(*map(each.get, unchanged), strict=True)) for each in (before, after))
    if not unchanged:
        return None
    if keys_after == keys_before:
        return list(range(len(keys_before)))
    alike = defaultdict(list)
    for position, key in enumerate(keys_before):
        alike[key].append(position)
    labels = list(result.index)
    is_labelled = all(type(label) is int and 0 <= label < len(keys_before) for label in labels)
    if is_labelled and labels != list(range(len(labels))) and [keys_before[each] for each in labels] == keys_after:
        return labels
    # Of rows that are the same in every column, any one will do.
    whole = list(zip(*before.values(), strict=True))
    if any(len({whole[position] for position in alike.get(key, ())}) != 1 for key in set(keys_after)):
        return None
    choices = {key: cycle(positions) for key, positions in alike.items()}
    return [next(choices[key]) for key in keys_after]


def remove_unnamed_images(folder: Path, pieces: Iterable[pa.Table]) -> None:
    """Deletes the generated images that none of these rows names, and the folders that are then empty."""
    images = combining.files_in(folder / attachments.IMAGES).values()
    unnamed = {file.name: file for file in images if attachments.IMAGE_NAME.fullmatch(file.name)}
    for piece in pieces if unnamed else ():
        for name in attachments.IMAGE_NAME.findall(str(piece.to_pydict())):
            unnamed.pop(name, None)
    for file in unnamed.values():
        file.unlink()
        for parent in file.relative_to(folder).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()


def keep(file: Path, rows: Sequence[int]) -> None:
    """Rewrites the file with these rows, in this order."""
    pieces = list(tables.read_file(file))
    starts = np.cumsum([0, *map(len, pieces)])

    def taken() -> Iterator[pa.Table]:
        step = tables.rows_to_read(sum(map(tables.size_of, pieces)) / starts[-1])
        for first in range(0, len(rows), step):
            ascending, order = np.unique(rows[first : first + step], return_inverse=True)
            numbers = np.searchsorted(starts, ascending, side="right") - 1
            parts = [pieces[each].take(ascending[numbers == each] - starts[each]) for each in np.unique(numbers)]
            yield pa.concat_tables(parts).take(order)

    combining.rewrite(file, tables.regrouped(taken()))
