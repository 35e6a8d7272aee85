"""Reads the whole seed with the job's own reader, so that read errors are found before the job runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2.nodes
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import Fault, Json, wire
from ..engine import media
from ..engine.sources import open_seed
from ..seeds import Table, csv
from ..seeds.records import selection, take
from . import handover
from .findings import Steps, finding
from .templates import TEMPLATE_KEYS, jinja, names_in

FIRST_ROWS = 8
MAX_ROWS = 32


@dataclass
class Rows:
    """The rows to rehearse with: the first ones, and for each column its longest value and a missing one."""

    table: pa.Table | None
    numbers: Sequence[int]  # Where each is in the seed.
    findings: Sequence[wire.Finding]
    is_stand_in: bool = False  # They are the rehearsed rows of the stage before, so their values are made up.
    fixed: Sequence[str] = ()  # The columns of those whose real values have no other fields.

    @property
    def columns(self) -> list[str]:
        return [] if self.table is None else list(self.table.column_names)


NO_ROWS = Rows(None, [], [])


def seed_rows_wanted(request: wire.ValidateRequest) -> int:
    """How many rows the run's records take, if the seed has enough."""
    return -(-request["records"] // request["records_per_seed_row"])


def inspect_seed(config: Json, request: wire.ValidateRequest, readers: Sequence[Any]) -> Rows:
    if request["earlier"] and (stand_in := request["earlier"]["rows"]):
        table, fixed = handover.decode(stand_in)
        return Rows(table, range(len(table)), [], is_stand_in=True, fixed=fixed)
    files = request["seed_files"]
    seed, settings = open_seed(config["seed_config"], files, readers, converted_seeds=request["converted_seeds"])
    try:
        first, size = selection(settings.get("selection_strategy"), seed.size)
    except Fault as error:
        outside = finding(["seed_config", "selection_strategy"], error, "select rows that it has; they count from 0")
        return Rows(seed.schema.empty_table(), [], [outside])
    chosen = range(first, first + min(size, FIRST_ROWS))
    if not files:  # A folder of documents may be very large, and cannot have type errors.
        return Rows(take(seed, np.array(chosen)), list(chosen), [])
    missing, notable = scan(seed, range(first, first + size))
    numbers = sorted({*chosen, *list(notable)[:MAX_ROWS]})
    rows = pa.concat_tables([take(seed, np.array(chosen)), *(notable[n] for n in numbers if n not in chosen)])
    warnings = [*header_warnings(files, seed.schema), *missing_values(config, missing)]
    if request["earlier"] and (replaced := request["earlier"]["replaced"]):
        warnings += handover.review_findings(replaced, seed.schema, is_csv=any(each["csv"] for each in files))
    return Rows(rows, numbers, [*warnings, *media_findings(config, rows, numbers, missing)])


def scan(seed: Table, selected: range) -> tuple[Counter[str], dict[int, pa.Table]]:
    """Counts each column's missing values, and keeps the rows that are likeliest to fail."""
    missing: Counter[str] = Counter()
    longest: dict[str, tuple[int, int, pa.Table]] = {}
    gaps: dict[str, tuple[int, pa.Table]] = {}
    end = 0
    for whole in seed.read(0, seed.size):
        start, end = end, end + len(whole)
        first = max(start, selected.start)
        piece = whole.slice(first - start, max(0, min(end, selected.stop) - first))
        for name in piece.column_names if len(piece) else ():
            is_missing = piece[name].is_null(nan_is_null=True)
            if count := pc.sum(is_missing).as_py():
                missing[name] += count
                at = pc.index(is_missing, True).as_py()
                gaps.setdefault(name, (first + at, piece.take([at])))
            if pa.types.is_string(piece[name].type) or pa.types.is_large_string(piece[name].type):
                lengths = pc.binary_length(piece[name])
                if (length := pc.max(lengths).as_py() or 0) > longest.get(name, (0,))[0]:
                    at = pc.index(lengths, length).as_py()
                    longest[name] = (length, first + at, piece.take([at]))
    by_length = sorted(longest.values(), key=lambda each: -each[0])
    return missing, dict([*(each[1:] for each in by_length), *gaps.values()])


def header_warnings(files: Sequence[wire.SeedFile], schema: Any) -> Iterator[wire.Finding]:
    for file in files:
        if file["csv"] and csv.may_lack_header(file["csv"], schema):
            cause = f"the first line of `{file['path']}` is taken as the names of the columns, but it looks like a row"
            yield finding([], cause, is_error=False, about="seed_file")


def media_findings(
    config: Json, rows: pa.Table, numbers: Sequence[int], missing: Counter[str]
) -> Iterator[wire.Finding]:
    """Tries the images and sounds that the seed has as bytes. Text is left to Data Designer."""
    for index, column in enumerate(config["columns"]):
        for position, context in enumerate(column.get("multi_modal_context") or []):
            name = context["column_name"]
            steps: Steps = ["columns", index, "multi_modal_context", position, "column_name"]
            if name not in rows.column_names:
                continue
            modality, errors, cells = context.get("modality", "image"), [], rows[name].to_pylist()
            for number, cell in zip(numbers, cells, strict=True):
                try:
                    for value in cell if isinstance(cell, list) else [cell]:
                        if not isinstance(value, str | None):
                            media.block(modality, value)
                except (ValueError, OSError) as error:
                    errors.append(
                        f"`{name}` in row {number} of the seed (counted from 0) cannot be given to a model: {error}"
                    )
            if errors:
                # One damaged file fails only its own record.
                is_error = len(errors) == sum(cell is not None for cell in cells)
                yield finding(steps, errors[0], f"store each {modality} as the bytes of its file", is_error=is_error)
            elif missing[name] and not column.get("skip"):
                cause = f"`{name}` has no value in {missing[name]} of the seed's rows, so those records will fail"
                advice = "remove those rows, or test for them with the column's `skip.when`"
                yield finding(steps, cause, advice, is_error=False, about="seed_values")


def missing_values(config: Json, missing: Counter[str]) -> Iterator[wire.Finding]:
    for index, column in enumerate(config["columns"]):
        for key in (key for key in TEMPLATE_KEYS if isinstance(column.get(key), str)):
            template = jinja().parse(column[key])
            tests = [each.test for each in template.find_all((jinja2.nodes.If, jinja2.nodes.CondExpr))]
            tests += template.find_all(jinja2.nodes.Or)
            tests.append(jinja().parse((column.get("skip") or {}).get("when") or ""))
            for name in sorted(names_in([template]) - names_in(tests)):
                if count := missing[name]:
                    cause = f"`{name}` has no value in {count} of the seed's rows, so this gets `None` or `nan`"
                    advice = (
                        f"fill them in, or test for it with `{{% if {name} is not none %}}` or the column's `skip.when`"
                    )
                    yield finding(
                        ["columns", index, key], cause, advice, is_error=False, word=name, about="seed_values"
                    )
