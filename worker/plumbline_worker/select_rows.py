"""Finds the saved records that meet a condition, for `plumb rows --where`."""

import jinja2
import numpy as np

from . import Fault, wire
from .failures import RecordFailure
from .keep.rules import Condition
from .rows import OUTLINES, as_made, with_own_names
from .saved import pieces
from .saved.writer import text_of
from .validate.findings import suggest

ROWS_AT_ONCE = 1024


def main(request: wire.SelectRowsRequest) -> wire.SelectRowsReply:
    text, first = request["condition"], request["first"]
    try:
        condition = Condition({"name": "where", "template": text if "{{" in text else f"{{{{ {text} }}}}"})
    except jinja2.TemplateError as error:
        raise Fault(f"the condition is not valid Jinja: {error}", "write it like `answer | length > 200`") from None
    found: list[int] = []
    columns: set[str] = set()
    failure, judged = None, 0
    for piece, records in pieces.among(request["segments"], request["records"]):
        if first and len(found) >= first and records.min() > np.partition(found, first - 1)[first - 1]:
            continue
        for table in map(with_own_names, piece.rows(records)):
            columns |= (names := {*table.column_names})
            read = names & {*condition.reads, OUTLINES}
            for numbers, rows in pieces.rows_of(table, read, ROWS_AT_ONCE) if names >= {*condition.reads} else ():
                for record, row in zip(numbers, rows, strict=True):
                    try:
                        found += [record] * condition.passes(as_made(row, condition.reads, {}))
                        judged += 1
                    except RecordFailure as error:
                        failure = error  # Such as a comparison with a missing value.
    for name in sorted({*condition.reads} - columns):
        known = [each for each in columns if not each.startswith("plumb_")]
        raise Fault(f"the records have no column `{name}`", suggest(name, known))
    if failure and not judged:
        raise Fault(failure.message.replace("the rule", "the condition"), "correct it")
    return {"records": text_of(found)}
