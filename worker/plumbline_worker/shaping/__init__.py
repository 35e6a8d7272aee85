"""Applies `expand`, `output.messages` and `output.splits` in the merge, a few rows at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import Fault, Json, combining, schemas, tables, wire
from ..keep import words
from ..merge import Rows
from ..rows import aside, place_of, with_own_names
from .splits import UNSPLIT, Splits
from .templates import MESSAGES, Chat, Expansion, Template, Unfit

CHAT = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))


def main(request: wire.ShapingRequest) -> wire.ShapingReply:
    folder, output, shaping = Path(request["folder"]), Path(request["output"]), request["shaping"]
    output.mkdir(parents=True)
    inputs = [(each["name"], Path(each["path"])) for each in request["inputs"]]
    total = sum(pq.read_metadata(file).num_rows for _, file in inputs)
    # A processor may have changed the rows so much that a table no longer belongs to them.
    beside = [name for name in request["tables"] if pq.read_metadata(folder / name).num_rows == total]
    pieces = side_by_side(schemas.joined(inputs)[1], folder, beside)
    if "expand" in shaping:
        pieces = expanded(pieces, Expansion(shaping), output)
    if "messages" in shaping:
        pieces = with_messages(pieces, Chat(shaping))
    files = write(pieces, Splits(shaping), output)
    for name in beside:
        (folder / name).unlink()
        for (split, place), file in files.items():
            if place == name.rpartition("/")[0]:
                target = folder / name if split == UNSPLIT else folder / place / f"{split}-00000.parquet"
                combining.sync(file.rename(target))
    return {"splits": {split: described(file) for (split, place), file in files.items() if not place}}


def described(file: Path) -> wire.SplitFile:
    return {"path": str(file), "rows": pq.read_metadata(file).num_rows}


def side_by_side(pieces: Iterable[pa.Table], folder: Path, beside: Sequence[str]) -> Iterator[pa.Table]:
    """Each row also gets its columns from these tables."""
    others = {name.rpartition("/")[0]: Rows(tables.read_file(folder / name), pa.schema([])) for name in beside}
    for piece in pieces:
        for first in range(0, len(piece), tables.MOST_ROWS if others else len(piece)):
            table = piece.slice(first, tables.MOST_ROWS if others else None).replace_schema_metadata()
            for place, rows in others.items():
                more = pa.concat_tables(rows.take(len(table)))
                for name in more.column_names:
                    table = table.append_column(aside(place, name), more[name])
            yield table


def values_of(table: pa.Table, names: Collection[str]) -> list[Json]:
    own = with_own_names(table)
    present = [name for name in own.column_names if name in names]
    return own.select(present).to_pylist(maps_as_pydicts="lossy") if present else [{}] * len(table)


def applied(make: Callable[[Json], Any], templates: Sequence[Template], table: pa.Table, start: int) -> Iterator[Any]:
    for number, row in enumerate(values_of(table, {name for each in templates for name in each.reads}), start):
        try:
            yield make(row)
        except Unfit as unfit:
            key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in unfit.path)[1:]
            advice = "mend the template, or remove such rows with `keep.where`; with `--reuse` neither costs a request"
            raise Fault(f"`{key}` fails for row {number} (counted from 0): {unfit}; {advice}") from None


def expanded(pieces: Iterable[pa.Table], expansion: Expansion, scratch: Path) -> Iterator[pa.Table]:
    """The rows go through files, since the items' type is known only when all have been seen."""
    files: list[tuple[str, Path]] = []
    start = 0
    for table in tables.regrouped(pieces):
        lists = list(applied(expansion.of, expansion.templates, table, start))
        origins = np.repeat(np.arange(len(table)), [len(each) for each in lists])
        if len(origins):
            files.append((f"the rows from {start}", scratch / f"expanded-{start}.parquet"))
            try:
                write_items(table, origins, pa.Table.from_pylist([it for each in lists for it in each]), files[-1][1])
            except (*schemas.CAST_ERRORS, OverflowError) as error:
                raise Fault(f"the items of `expand` cannot be stored with one type: {error}") from None
        start += len(table)
    if not files:
        raise Fault(f"`expand` leaves no rows, since the lists of all {start} rows are empty")
    return schemas.joined(files)[1]


def write_items(table: pa.Table, origins: Any, items: pa.Table, path: Path) -> None:
    """An item replaces a column of its name."""
    others = table.drop_columns([name for name in items.column_names if name in table.column_names])
    schema = pa.schema([*others.schema, *items.schema])
    step = tables.rows_to_read(tables.size_of(table) / len(table))
    others = others.combine_chunks()
    pieces = (
        pa.table([*others.take(origins[at : at + step]).columns, *items.slice(at, step).columns], schema=schema)
        for at in range(0, len(origins), step)
    )
    with path.open("wb") as file:
        tables.write_file(tables.regrouped(pieces), schema, file)


def with_messages(pieces: Iterable[pa.Table], chat: Chat) -> Iterator[pa.Table]:
    start = 0
    for table in pieces:
        if MESSAGES in table.column_names:
            raise Fault(f"`output.messages` cannot be added, since the rows have a column `{MESSAGES}` already")
        yield table.append_column(MESSAGES, pa.array(applied(chat.of, chat.templates, table, start), CHAT))
        start += len(table)


def write(pieces: Iterable[pa.Table], splits: Splits, scratch: Path) -> dict[tuple[str, str], Path]:
    """Returns a file for each split and table. The dataset's own table has the empty name."""
    files: dict[tuple[str, str], Path] = {}
    writers: dict[tuple[str, str], tables.Writer] = {}
    with ExitStack() as stack:
        for table in tables.regrouped(pieces):
            numbers = split_numbers(table, splits)
            for number in np.unique(numbers):
                for place, rows in by_place(table.filter(numbers == number)).items():
                    if (key := (splits.names[number], place)) not in writers:
                        files[key] = scratch / f"{len(files)}.parquet"
                        file = stack.enter_context(files[key].open("wb"))
                        writers[key] = stack.enter_context(tables.Writer(file, rows.schema))
                    writers[key].add(rows)
    return files


def split_numbers(table: pa.Table, splits: Splits) -> Any:
    if not splits.bounds:
        return np.zeros(len(table), int)
    known = with_own_names(table).column_names
    columns = {words.column_of(path, known) for path in splits.paths}
    if absent := columns - {*known}:
        raise Fault(f"the rows have no column `{min(absent)}` to split by; set `output.split_by`, and use `--reuse`")
    return np.array([splits.number_of(row) for row in values_of(table, columns)])


def by_place(table: pa.Table) -> dict[str, pa.Table]:
    places: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name in table.column_names:
        place, column = place_of(name)
        places[place][column] = table[name]
    return {place: pa.table(columns) for place, columns in places.items()}
