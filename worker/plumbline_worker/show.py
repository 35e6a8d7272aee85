"""Reads a few saved rows for a person."""

import json
import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from . import Fault, Json, wire
from .merge import plain
from .rows import ASIDE, RECORD
from .saved import pieces

MOST_CHARACTERS, MOST_VALUES = 32 << 20, 1_500_000  # Within what the Java side reads.


def main(request: wire.ShowRequest) -> wire.ShowReply:
    found: dict[int, Json] = {}
    for segment in request["segments"]:
        try:
            found |= {row.pop(RECORD): row for row in rows_of(segment, np.setdiff1d(request["records"], list(found)))}
        except (pa.ArrowInvalid, OSError) as error:
            if segment["output"]:
                raise Fault(f"the rows cannot be read: {error}", "try again; `plumb verify` names any damage") from None
            logging.warning("a batch is damaged, or its shard has just won: %s", error)
    rows = [found[record] for record in sorted(found)]
    # A batch has its columns in the order in which they were finished, and all rows should look alike.
    names = dict.fromkeys(name for row in rows for name in row)
    shown = plain([{name: row[name] for name in names if name in row} for row in rows])
    text = json.dumps(shown)
    if len(text) > MOST_CHARACTERS or text.count(",") > MOST_VALUES:
        raise Fault("these rows are too large to show at once", "ask for fewer rows")
    return {"records": sorted(found), "rows": shown}


def rows_of(segment: wire.Segment, wanted: Any) -> Iterator[Json]:
    for piece in pieces.of(segment):
        records = np.intersect1d(piece.records, wanted)
        for table in piece.rows(records) if len(records) else ():
            own = table.select([name for name in table.column_names if not name.startswith(ASIDE)])
            yield from own.to_pylist(maps_as_pydicts="lossy")
