"""Gives each column of a CSV seed its type. A column is text unless all its values clearly have another type."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from .. import Json, wire
from . import Table, between

WHOLE = r"-?(0|[1-9][0-9]*)"
# In order of preference. So `007`, `+1`, `1e5`, `yes` and `10-11-12` are text.
SPELLINGS = {
    pa.int64(): WHOLE,
    pa.float64(): WHOLE + r"(\.[0-9]+)?([eE][-+][0-9]{1,2})?",
    pa.bool_(): r"(?i:true|false)",
    pa.date32(): r"[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}",
}
MAX_FLOAT_DIGITS = 17


@dataclass
class Column:
    """The types that fit every value seen so far."""

    candidates: list[pa.DataType] = field(default_factory=lambda: list(SPELLINGS))
    decimals: set[int] = field(default_factory=set)
    has_trailing_zero: bool = False

    def add(self, cells: pa.Array) -> None:
        if self.candidates and len(values := pc.ascii_trim_whitespace(cells.drop_null())):
            self.candidates = [kind for kind in self.candidates if fits(kind, values)]
            if pa.float64() in self.candidates:
                fractions = pc.replace_substring_regex(values, r"^[^.]*\.?|[eE].*", "")
                self.decimals.update(pc.unique(pc.utf8_length(fractions)).to_pylist())
                self.has_trailing_zero |= pc.any(pc.match_substring_regex(fractions, ".0$")).as_py()

    def type(self) -> pa.DataType:
        # `19.90` beside `5.25` is a price, but `3.10` beside `3.9` is a version.
        loses_zeros = self.has_trailing_zero and len(self.decimals) > 1
        is_empty = len(self.candidates) == len(SPELLINGS)
        return pa.string() if loses_zeros or is_empty or not self.candidates else self.candidates[0]


def fits(kind: pa.DataType, values: pa.Array) -> bool:
    if not pc.all(pc.match_substring_regex(values, f"^{SPELLINGS[kind]}$")).as_py():
        return False
    try:
        values.cast(kind)
    except pa.ArrowInvalid:
        return False
    if kind != pa.float64():
        return True
    is_long_integer = pc.match_substring_regex(values, "^-?[0-9]{16,}$")
    digits = pc.utf8_length(pc.replace_substring_regex(values, r"^[-0.]+|\.|[eE].*", ""))
    return not pc.any(is_long_integer).as_py() and pc.max(digits).as_py() <= MAX_FLOAT_DIGITS


def of_batches(batches: Callable[[], Iterable[Json]]) -> Table:
    """`batches` yields the parser's lines. The files may have different columns."""
    columns: dict[str, Column] = defaultdict(Column)
    size = 0
    for piece in map(as_text, batches()):
        size += len(piece)
        for name in piece.column_names:
            columns[name].add(piece[name])
    schema = pa.schema({name: column.type() for name, column in columns.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        for piece in between(map(as_text, batches()), start, end):
            yield pa.table([typed(piece, each) for each in schema], schema=schema)

    return Table(schema, size, pieces)


def as_text(batch: Json) -> pa.Table:
    cells, width = pa.array(batch["rows"], pa.list_(pa.string())), len(batch["columns"])
    return pa.table([pc.list_element(cells, index) for index in range(width)], batch["columns"])


def may_lack_header(header: wire.SeedFileCsv, schema: pa.Schema) -> bool:
    """Whether the first line could be a row. It could still be a header, such as `country,2020,2021`."""
    typed_columns = [schema.field(name) for name in header["columns"] if schema.field(name).type != pa.string()]
    return bool(typed_columns) and all(fits(each.type, pa.array([each.name])) for each in typed_columns)


def typed(piece: pa.Table, column: pa.Field) -> pa.Array:
    if column.name not in piece.column_names:
        return pa.nulls(len(piece), column.type)
    cells = piece[column.name]
    return cells if column.type == pa.string() else pc.ascii_trim_whitespace(cells).cast(column.type)
