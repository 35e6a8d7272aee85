"""Pairs an earlier run's records with a new run's by the content of their seed rows."""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import surroundings, wire
from .engine import designer, sources
from .recipe import live
from .rows import CUT, OUTLINES, RECORD
from .saved import moves, pieces
from .seeds.records import rows_in_turn

DIGEST = ["high", "low"]  # 128 bits, so that no two of a billion different rows are alike.


def main(request: wire.MatchSeedRequest) -> wire.MatchSeedReply:
    preparation, seed, count = request["preparation"], request["seed"], request["records"]
    with surroundings.prepared(preparation["wheels"]):
        live.use_copies(preparation)
        designer.load_library()
        config = designer.in_written_order(request["builder"], request["key_order"])
        readers = live.restore(config, preparation["recipe"])
        table, settings = sources.open_seed(
            config["seed_config"],
            seed["files"],
            readers,
            seed["commit"],
            seed["copy"],
            converted_seeds=seed["converted"],
        )
        of_rows = np.concatenate([digests(piece) for piece in table.read(0, table.size)])
    per_row = seed["records_per_row"]
    origins = rows_in_turn(table.size, settings, range(count), seed["shuffle_id"], per_row, lanes=seed["lanes"])
    now = frame(np.arange(count), of_rows[origins[np.arange(count) // per_row % len(origins)]])
    earlier = saved(request["segments"], {*table.schema.names} - {CUT}, {*request["made"], CUT, OUTLINES, RECORD})
    pairs = earlier.merge(now, on=[*DIGEST, "turn"]).sort_values("record_x")
    return {"moves": moves.text_of(pairs["record_x"].to_numpy(), pairs["record_y"].to_numpy())}


def saved(segments: Sequence[wire.Segment], seed_columns: set[str], made: Collection[str]) -> Any:
    """Leaves out the records whose seed had other columns, or was not saved."""
    records, found = [np.arange(0)], [np.empty((0, len(DIGEST)), np.uint64)]
    for table in (table for segment in segments for table in pieces.values_of(segment)):
        if {*table.column_names} - {*made} == seed_columns:
            records.append(table[RECORD].to_numpy())
            found.append(digests(table.select(list(seed_columns))))
    ascending, first = np.unique(np.concatenate(records), return_index=True)
    return frame(ascending, np.concatenate(found)[first])


def frame(ascending: Any, of_records: Any) -> Any:
    """A record's `turn` counts the records before it that have the same content."""
    records = pd.DataFrame(of_records, columns=DIGEST).assign(record=ascending)
    return records.assign(turn=records.groupby(DIGEST, sort=False).cumcount())


def digests(table: pa.Table) -> Any:
    """`1` and `1.0` differ, since they give different prompts."""
    rows = table.select(sorted({*table.column_names} - {CUT})).to_pylist(maps_as_pydicts="lossy")
    content = b"".join(hashlib.blake2b(ascii(row).encode(), digest_size=16).digest() for row in rows)
    return np.frombuffer(content, np.uint64).reshape(-1, len(DIGEST))
