"""Reads a few saved rows for a person: the first, a sample, or those of listed records."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from . import Json
from .batches import Batches
from .merge import plain
from .rows import ASIDE, RECORD

MOST_CHARACTERS, MOST_VALUES = 32 << 20, 1_500_000  # Within what the Java side reads.


def main(request: Json) -> Json:
    shards = request["shards"]
    try:
        if "first" in request:
            found = islice((row for shard in shards for row in rows_of(shard, most=request["first"])), request["first"])
        else:
            wanted = np.unique(request["listed"] if "listed" in request else sample(shards, request["sample"]))
            found = islice((row for shard in shards for row in rows_of(shard, wanted=wanted)), len(wanted))
        rows = list(found)
    except (pa.ArrowInvalid, OSError) as error:
        return {"fault": f"the rows cannot be read: {error}", "help": "try again; `plumb verify` names any damage"}
    # A batch has its columns in the order in which they were finished, and all rows should look alike.
    names = dict.fromkeys(name for row in rows for name in row if name != RECORD)
    reply = {
        "records": [row[RECORD] for row in rows],
        "rows": plain([{name: row[name] for name in names if name in row} for row in rows]),
    }
    text = json.dumps(reply)
    if len(text) > MOST_CHARACTERS or text.count(",") > MOST_VALUES:
        return {"fault": "these rows are too large to show at once", "help": "ask for fewer rows"}
    return reply


def opened(shard: Json) -> Batches:
    batches = Batches(shard["start"], shard["count"])
    for part in shard["parts"]:
        batches.add_part(part)
    return batches


def sample(shards: Sequence[Json], count: int) -> Any:
    """Each record draws a number, and the lowest win. So only one shard's records are in memory at a time."""
    generator = np.random.default_rng()
    records, numbers = np.arange(0), np.zeros(0)
    for shard in shards:
        more = opened(shard).saved()
        records, numbers = np.append(records, more), np.append(numbers, generator.random(len(more)))
        best = np.argsort(numbers)[:count]
        records, numbers = records[best], numbers[best]
    return records


def rows_of(shard: Json, *, wanted: Any = None, most: int | None = None) -> Iterator[Json]:
    if wanted is not None and not ((wanted >= shard["start"]) & (wanted < shard["start"] + shard["count"])).any():
        return
    batches = opened(shard)
    records = batches.saved()[:most] if wanted is None else np.intersect1d(batches.saved(), wanted)
    rows: dict[int, Json] = {}
    for _, table in batches.select(records):
        table = table.select([name for name in table.column_names if not name.startswith(ASIDE)])
        rows |= {row[RECORD]: row for row in table.to_pylist(maps_as_pydicts="lossy")}
    yield from map(rows.__getitem__, sorted(rows))
