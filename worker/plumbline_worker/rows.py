"""Turns finished records into a table with each column's own type."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import Json, forms
from .failures import RecordFailure
from .inference import Misfit
from .saved import outlines
from .seeds.records import Seeds

RECORD = "plumb_record_index"
CUT = "plumb_cut"
ASIDE = "plumb_aside:"
DROPPED_FOLDER = "dropped-columns-parquet-files"
OUTLINES_FOLDER, OUTLINES = "plumb-outlines", "plumb_outlines"  # JSON text, with the outline of each column.


def aside(folder: str, column: str) -> str:
    """Returns the name, within a batch, of a column that belongs in a file other than the dataset."""
    return ASIDE + json.dumps([folder, column])


def place_of(name: str) -> tuple[str, str]:
    """The folder, which is empty for the dataset itself, and the column's own name."""
    folder, column = json.loads(name.removeprefix(ASIDE)) if name.startswith(ASIDE) else ("", name)
    return folder, column


def own_names(table: pa.Table) -> dict[str, str]:
    """Of the columns that have a record's values and their outlines. A dropped column gets its own name back."""
    places = {name: place_of(name) for name in table.column_names}
    return {
        name: own
        for name, (folder, own) in places.items()
        # An item of `expand` may have taken the name of a dropped column.
        if not folder or (folder in (DROPPED_FOLDER, OUTLINES_FOLDER) and own not in places)
    }


def with_own_names(table: pa.Table) -> pa.Table:
    names = own_names(table)
    return table.select(list(names)).rename_columns(list(names.values()))


def as_made(stored: Json, names: Iterable[str], declared: Mapping[str, forms.Form]) -> Json:
    """These values of a saved row, as their columns gave them."""
    known = json.loads(stored.get(OUTLINES) or "{}")
    decoded = {name: declared[name].decode(stored[name]) if name in declared else stored[name] for name in names}
    return {name: outlines.restore(value, known.get(name)) for name, value in decoded.items()}


class Encoder:
    def __init__(self, declared: Mapping[str, forms.Form], seeds: Seeds | None) -> None:
        """The columns of `seeds` are copied from the seed itself, so they keep their exact types and values."""
        self.forms = defaultdict(forms.inferred, declared)
        self.seeds = seeds
        self.copied = set(seeds.schema.names if seeds else [])
        self.unconfirmed = set(declared)

    def follow_changed_types(self, rows: Sequence[Json]) -> None:
        """A column loses its declared form if the first values that a processor gives it are of another type."""
        for column in list(self.unconfirmed):
            try:
                if [self.forms[column].encode(row[column]) for row in rows if row.get(column) is not None]:
                    self.unconfirmed.remove(column)
            except Misfit:
                self.unconfirmed.remove(column)
                del self.forms[column]

    def value(self, column: str, value: Any) -> Any:
        try:
            return None if column in self.copied else self.forms[column].encode(value)
        except Misfit as misfit:
            raise RecordFailure(column, "bad_value", misfit.about(column)) from None

    def row(self, index: int, values: Json, others: Mapping[str, Json]) -> Json:
        row = {name: self.value(name, value) for name, value in values.items()}
        for folder, columns in others.items():
            for name, value in columns.items():
                row[aside(folder, name)] = self.value(self.column_of(aside(folder, name)), value)
        made = {**values, **others.get(DROPPED_FOLDER, {})}
        if found := {name: each for name, value in made.items() if (each := self.outline(name, value)) is not None}:
            row[name] = self.value(self.column_of(name := aside(OUTLINES_FOLDER, OUTLINES)), json.dumps(found))
        return {**row, RECORD: index}

    def outline(self, column: str, value: Any) -> outlines.Outline:
        """None if the value reads back as it is. An inferred type may still widen from integer to float."""
        if column in self.copied or isinstance(value, str):
            return None
        outline = outlines.of(value)
        kept = outlines.INTEGER if self.forms[column] is forms.INTEGER else outlines.FLOAT
        return None if outline == kept else outline

    def table(self, rows: Sequence[Json]) -> pa.Table:
        seed = self.seeds.of([row[RECORD] for row in rows]) if self.seeds else None
        columns = {}
        for name in dict.fromkeys(name for row in rows for name in row):
            column = self.column_of(name)
            if seed is not None and column in self.copied:
                columns[name] = seed[column]
            else:
                kind = pa.int64() if name == RECORD else self.forms[column].arrow()
                columns[name] = pa.array([row.get(name) for row in rows], kind)
        return pa.table(columns)

    @staticmethod
    def column_of(name: str) -> str:
        """Returns the key of a column's form.

        A dropped column keeps its form. A processor's column gets its own key, because it may share its name with a
        different column.
        """
        folder, column = place_of(name)
        return f"{folder}.{column}" if folder not in ("", DROPPED_FOLDER) else column
