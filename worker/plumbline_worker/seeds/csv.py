"""Reads CSV files, whose separator and header the lock has already detected, unless they are on the Hub.

A column is text unless all its values clearly have another type.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .. import Fault, Json
from . import Table, between, streams

BLOCK_BYTES = 1 << 24  # Also the longest row.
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


def read(files: Sequence[Json], opener: streams.Opener) -> Table:
    files = [file if "csv" in file else {**file, "csv": layout_of(file["path"], opener)} for file in files]
    columns = {name: Column() for file in files for name in file["csv"]["columns"]}
    size = 0
    for file in files:
        for piece in text_pieces(file, opener):
            size += len(piece)
            for name in piece.schema.names:
                columns[name].add(piece[name])
    schema = pa.schema({name: column.type() for name, column in columns.items()})

    def pieces(start: int, end: int) -> Iterator[pa.Table]:
        texts = (pa.table(piece) for file in files for piece in text_pieces(file, opener))
        for piece in between(texts, start, end):
            yield pa.table([typed(piece, each) for each in schema], schema=schema)

    return Table(schema, size, pieces)


def layout_of(path: str, opener: streams.Opener) -> Json:
    """The separator and the header, as DuckDB finds them for Data Designer."""
    import duckdb

    with streams.unpacked(path, opener) as stream, tempfile.NamedTemporaryFile(suffix=".csv") as sample:
        start = stream.read(BLOCK_BYTES)
        is_cut = len(start) == BLOCK_BYTES
        sample.write(start[: start.rfind(b"\n") + 1] if is_cut else start)
        sample.flush()
        query = """SELECT Delimiter, SkipRows, Columns FROM sniff_csv(?, header=true, quote='"', ignore_errors=?)"""
        try:
            separator, titles, columns = duckdb.connect().execute(query, [sample.name, is_cut]).fetchall()[0]
        except duckdb.Error:
            raise Fault(f"the seed `{path}` is not valid CSV") from None
    return {"separator": separator, "header_lines": titles + 1, "columns": [each["name"] for each in columns]}


def may_lack_header(file: Json, schema: pa.Schema) -> bool:
    """Whether the first line could be a row. It could still be a header, such as `country,2020,2021`."""
    typed_columns = [schema.field(name) for name in file["csv"]["columns"] if schema.field(name).type != pa.string()]
    return bool(typed_columns) and all(fits(each.type, pa.array([each.name])) for each in typed_columns)


def typed(piece: pa.Table, column: pa.Field) -> pa.Array:
    if column.name not in piece.column_names:
        return pa.nulls(len(piece), column.type)
    cells = piece[column.name]
    return cells if column.type == pa.string() else pc.ascii_trim_whitespace(cells).cast(column.type)


def text_pieces(file: Json, opener: streams.Opener) -> Iterator[pa.RecordBatch]:
    """An empty cell is a missing value. A row with only whitespace is skipped."""
    names, separator, header_lines = (file["csv"][key] for key in ("columns", "separator", "header_lines"))
    if file.get("rows") == 0:
        return
    with streams.unpacked(file["path"], opener) as stream:
        for piece in pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=header_lines, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                invalid_row_handler=lambda row: "error" if row.text.strip(f' \t"{separator}') else "skip",
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        ):
            filled = (pc.match_substring_regex(cells, r"[^ \t]").fill_null(False) for cells in piece.columns)
            yield piece.filter(reduce(pc.or_, filled))
