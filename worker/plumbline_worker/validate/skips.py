"""Finds a `skip` that is true for every record, by trying it on every value that it can get."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from data_designer.engine.dataset_builders.utils.skip_evaluator import should_skip_column_for_record

from .. import Json, wire
from .findings import finding
from .templates import jinja, names_in

MOST_CASES = 4096


def findings(config: Json, rows: Sequence[Json], complete: Sequence[str]) -> Iterator[wire.Finding]:
    """`rows` are the rehearsed ones. They have every value that the columns in `complete` can have."""
    columns = {column["name"]: column for column in config["columns"]}
    for index, column in enumerate(config["columns"]):
        if not (when := (column.get("skip") or {}).get("when")):
            continue
        choices = {
            name: values_of(name, columns.get(name, {}), rows, complete) for name in names_in([jinja().parse(when)])
        }
        if 0 < math.prod(map(len, choices.values())) <= MOST_CASES and all(
            should_skip_column_for_record(
                dict(zip(choices, case, strict=True)), propagate_skip=False, required_columns=[], skip_config_when=when
            )
            for case in itertools.product(*choices.values())
        ):
            cause = f"this is true for every record, so `{column['name']}` is never made"
            advice = "correct the condition, or remove the column"
            yield finding(["columns", index, "skip", "when"], cause, advice, code="skip-always")


def values_of(name: str, column: Json, rows: Sequence[Json], complete: Sequence[str]) -> list[Any]:
    """Empty if they cannot be listed."""
    drawn = {repr(row[name]): row[name] for row in rows if name in row}
    if name in complete:
        return list(drawn.values())
    if column.get("sampler_type") == "bernoulli":
        return [0, 1, *drawn.values()]
    if column.get("sampler_type") not in ("category", "subcategory"):
        return []
    listed = [params["values"] for params in [column["params"], *(column.get("conditional_params") or {}).values()]]
    groups = [group for each in listed for group in (each.values() if isinstance(each, dict) else [each])]
    return list(({repr(value): value for group in groups for value in group} | drawn).values())
