"""Describes each column of a run's rows for its report. Memory does not grow with the rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import Fault, wire
from .rows import ASIDE, RECORD
from .saved import pieces

MOST_COLUMNS = 200
BARS = 10
MOST_CATEGORIES, LONGEST_CATEGORY = 1000, 80
SMALLEST_HASHES = 1 << 17  # Up to this many distinct values are counted exactly. Beyond, the error is about 0.3%.
LONGEST_HASHED_LIST = 16  # An embedding differs from others in its first numbers.


def main(request: wire.SummariseRequest) -> wire.SummariseReply:
    columns: defaultdict[str, Column] = defaultdict(Column)
    rows = 0
    try:
        for piece, records in pieces.among(request["segments"], request["records"]):
            for table in piece.rows(records):
                rows += len(table)
                for name, values in leaves(table):
                    if name in columns or len(columns) < MOST_COLUMNS:
                        columns[name].add(values)
    except (pa.ArrowInvalid, OSError) as error:
        raise Fault(str(error), "try again; `plumb verify` names any damage") from None
    return {"rows": rows, "columns": [column.summary(name, rows) for name, column in columns.items()]}


def leaves(table: pa.Table) -> Iterator[tuple[str, Any]]:
    """An object's fields are columns of their own, such as `verdict.quality.score`."""
    own = table.select([name for name in table.column_names if name != RECORD and not name.startswith(ASIDE)])
    while any(pa.types.is_struct(field.type) for field in own.schema):
        own = own.flatten()
    for name, values in zip(own.column_names, own.columns, strict=True):
        yield name, values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values


class Column:
    def __init__(self) -> None:
        self.present = 0
        self.hashes = np.empty(0, np.uint64)
        self.categories: Counter[Any] | None = Counter()
        self.measure = ""
        self.numbers: Counter[float] = Counter()

    def add(self, column: Any) -> None:
        values = column.filter(pc.invert(column.is_null(nan_is_null=True)))
        self.present += len(values)
        if not len(values):
            return
        self.measure, numbers = measured(values)
        distinct, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        self.numbers.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
        if len(self.numbers) > SMALLEST_HASHES:
            self.round_numbers()
        items = comparable(values)
        self.add_hashes(np.fromiter(map(hash, map(str, items)), np.int64, len(items)).view(np.uint64))
        is_long = self.measure == "characters" and numbers.max() > LONGEST_CATEGORY
        if self.categories is not None and not is_long and self.measure not in ("items", "bytes"):
            self.categories.update(items)
        if is_long or self.measure in ("items", "bytes") or len(self.categories or ()) > MOST_CATEGORIES:
            self.categories = None

    def add_hashes(self, hashes: Any) -> None:
        """The smallest hashes say how densely all of them lie."""
        is_full = len(self.hashes) == SMALLEST_HASHES
        self.hashes = np.union1d(self.hashes, hashes[hashes < self.hashes[-1]] if is_full else hashes)[:SMALLEST_HASHES]

    def round_numbers(self) -> None:
        step = (max(self.numbers) - min(self.numbers)) / 10_000
        rounded: Counter[float] = Counter()
        for number, count in self.numbers.items():
            rounded[round(number / step) * step] += count
        self.numbers = rounded

    def summary(self, name: str, rows: int) -> wire.ColumnSummary:
        is_estimate = len(self.hashes) == SMALLEST_HASHES
        distinct = (SMALLEST_HASHES - 1) * 2**64 // int(self.hashes[-1]) if is_estimate else len(self.hashes)
        repeats = self.categories is not None and (distinct <= self.present / 2 or not self.numbers)
        if repeats and self.categories and self.measure != "value":
            measure, bars = "", commonest(self.categories)
        else:
            measure, bars = self.measure, histogram(self.numbers)
        return {
            "name": name,
            "missing": rows - self.present,
            "distinct": min(distinct, self.present),
            "is_estimate": is_estimate,
            "measure": measure,
            "bars": [{"label": label, "rows": count} for label, count in bars],
        }


def measured(values: Any) -> tuple[str, Any]:
    """What a histogram of these values would show, and its numbers."""
    kind = values.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "value", values.cast(pa.float64(), safe=False).to_numpy()
    for measure, length in (
        ("characters", pc.utf8_length),
        ("bytes", pc.binary_length),
        ("items", pc.list_value_length),
    ):
        with suppress(pa.ArrowNotImplementedError):
            return measure, length(values).to_numpy()
    return "", np.empty(0)


def comparable(values: Any) -> list[Any]:
    """Python values that are equal where the column's are."""
    if pa.types.is_list(values.type) and pa.types.is_floating(values.type.value_type):
        values = pc.list_slice(values, 0, LONGEST_HASHED_LIST)
    if pa.types.is_list(values.type) and pa.types.is_struct(values.type.value_type):  # Such as `messages`.
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
            lists = values.combine_chunks()
            texts = [pc.fill_null(each.cast(pa.string()), "") for each in lists.values.flatten()]
            items = pc.binary_join_element_wise(*texts, "\0")
            values = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, items), "\1")
    result: list[Any] = values.to_pylist()
    return [str(each) for each in result] if pa.types.is_nested(values.type) else result


def commonest(categories: Counter[Any]) -> list[tuple[str, int]]:
    bars = [(str(value) or "(no text)", count) for value, count in categories.most_common(BARS)]
    others = categories.total() - sum(count for _, count in bars)
    return [*bars, (f"{len(categories) - BARS:,} others", others)] if others else bars


def histogram(numbers: Counter[float]) -> list[tuple[str, int]]:
    """Few numbers, such as scores, get a bar each. More are put into ranges of a round width."""
    if len(numbers) <= BARS + 1:
        return [(spelt(number), count) for number, count in sorted(numbers.items())]
    low, high = min(numbers), max(numbers)
    least = high / BARS - low / BARS
    width = next(each for it in (1, 2, 5, 10) if (each := it * 10 ** math.floor(math.log10(least))) >= least)
    counts: Counter[int] = Counter()
    for number, count in numbers.items():
        counts[math.floor(number / width)] += count
    gap = all(float(number).is_integer() for number in numbers)
    return [
        (f"{spelt(at * width)} to {spelt((at + 1) * width - gap)}", counts[at])
        for at in range(min(counts), max(counts) + 1)
    ]


def spelt(number: float) -> str:
    return f"{number:,.10g}"
