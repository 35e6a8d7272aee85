"""Gives each record its seed row.

With k records for each row, record i has row i div k of the shuffled or ordered selection, modulo its size.
"""

import hashlib
import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .. import Fault, Json, wire
from . import Table


class Seeds:
    """The seed rows of one shard's records, in a folder that its workers share. No row stays in memory."""

    def __init__(self, folder: Path, start: int, per_row: int = 1) -> None:
        """`copy_rows` has written the folder, for the same records and `per_row`."""
        self.start, self.per_row = start, per_row
        self.origins = np.load(folder / "origins.npy", mmap_mode="r")
        self.first_rows, self.offsets = np.load(folder / "pieces.npy").T
        self.file = (folder / "rows.arrows").open("rb")
        self.schema = self.piece(self.mapped(), 0)[1].schema

    def of(self, records: Sequence[int]) -> pa.Table:
        wanted = self.origins_of(np.asarray(records))
        ascending, order = np.unique(wanted, return_inverse=True)
        numbers = np.searchsorted(self.first_rows, ascending, side="right") - 1
        content, parts = self.mapped(), []
        for number in np.unique(numbers):
            indices, rows = self.piece(content, number)
            parts.append(rows.take(np.searchsorted(indices, ascending[numbers == number])))
        return pa.concat_tables(parts).take(order)

    def origin(self, record: int) -> int:
        """The index of the record's row in the seed."""
        return int(self.origins_of(record))

    def origins_of(self, records: Any) -> Any:
        return self.origins[(records // self.per_row - self.start // self.per_row) % len(self.origins)]

    def mapped(self) -> pa.Buffer:
        """A new mapping for each use, so that the pages that were read do not add up."""
        return pa.py_buffer(mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ))

    def piece(self, content: pa.Buffer, number: int) -> tuple[Any, pa.Table]:
        """The rows' indices in the seed, and the rows."""
        table = pa.ipc.open_stream(content.slice(self.offsets[number])).read_all()
        return table.column(0).to_numpy(), table.remove_column(0)


def copy_rows(
    table: Table,
    config: Json,
    records: range,
    folder: Path,
    shuffle_id: str = "",
    per_row: int = 1,
    *,
    lanes: wire.Lanes | None = None,
) -> None:
    """Writes the seed rows that the shard's records use, in the seed's order."""
    origins = rows_in_turn(table.size, config, records, shuffle_id, per_row, lanes=lanes)
    folder.mkdir(parents=True, exist_ok=True)
    pieces = []
    with (folder / "rows.arrows").open("wb") as file:
        for indices, rows in select(table, np.unique(origins)):
            pieces.append((indices[0], file.tell()))
            # Each piece is a stream of its own, since its dictionaries may differ from those of the others.
            numbered = rows.add_column(0, "index", pa.array(indices)).combine_chunks()
            with pa.ipc.new_stream(file, numbered.schema) as stream:
                stream.write_table(numbered)
    np.save(folder / "origins.npy", origins)
    np.save(folder / "pieces.npy", pieces)


def rows_in_turn(
    seed_rows: int, config: Json, records: range, shuffle_id: str, per_row: int, *, lanes: wire.Lanes | None
) -> Any:
    """The index in the seed of each row that the records take, up to where the order repeats."""
    first, size = selection(config.get("selection_strategy"), seed_rows)
    turns = range(records.start // per_row, (records.stop - 1) // per_row + 1)
    if lanes:
        return first + dealt(turns, lanes["count"], max(1, lanes["length"] // per_row), size, shuffle_id)
    origins = (turns.start + np.arange(min(len(turns), size))) % size
    return first + (shuffled(size, shuffle_id)[origins] if config.get("sampling_strategy") == "shuffle" else origins)


def dealt(turns: range, lanes: int, length: int, size: int, shuffle_id: str) -> Any:
    """The seed's rows go to each lane in turn.

    Each pass has its own order, so that the lanes do not get the same rows again and again.
    """
    lane, offset = np.divmod(numbers := np.arange(turns.start, turns.stop), length)
    passes, origins = np.divmod(np.where(lane < lanes, offset * lanes + lane, numbers), size)
    by_pass = np.argsort(passes, kind="stable")
    for some in np.split(by_pass, np.flatnonzero(np.diff(passes[by_pass])) + 1):
        origins[some] = shuffled(size, f"{shuffle_id} {passes[some[0]]}")[origins[some]]
    return origins


def shuffled(size: int, shuffle_id: str) -> Any:
    """A run's id fixes the order, so that a retry uses the same order, and so does a run that reuses its rows."""
    return np.random.default_rng(list(hashlib.sha256(shuffle_id.encode()).digest())).permutation(size)


def selection(strategy: Json | None, size: int) -> tuple[int, int]:
    """Returns the selection's first row and its number of rows."""
    import data_designer.config as dd

    if not strategy:
        first, last = 0, size - 1
    else:
        bounds = dd.IndexRange(**strategy) if "end" in strategy else dd.PartitionBlock(**strategy).to_index_range(size)
        first, last = bounds.start, bounds.end
    if not first <= last < size:
        raise Fault(f"the seed has {size} rows, and the builder selects the rows {first} to {last}")
    return first, last - first + 1


def take(table: Table, wanted: Any) -> pa.Table:
    """The rows of these distinct indices, in that order."""
    ascending = np.sort(wanted)
    rows = pa.concat_tables(piece for _, piece in select(table, ascending))
    return rows if np.array_equal(ascending, wanted) else rows.take(np.searchsorted(ascending, wanted))


def select(table: Table, ascending: Any) -> Iterator[tuple[Any, pa.Table]]:
    """Yields the rows of these indices in pieces, each with its indices."""
    position = int(ascending[0])
    for piece in table.read(position, int(ascending[-1]) + 1):
        low, high = np.searchsorted(ascending, [position, position + len(piece)])
        if low < high:
            yield ascending[low:high], piece.take(ascending[low:high] - position)
        position += len(piece)
