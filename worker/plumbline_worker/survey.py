"""Finds the records that the batches of unfinished shards have, for a run that reuses them."""

from pathlib import Path

from . import Json, pieces
from .batches import Batches


def main(request: Json) -> Json:
    return {"shards": [survey(shard) for shard in request["shards"]]}


def survey(shard: Json) -> Json:
    batches = Batches(shard["start"], shard["count"])
    paths = [Path(path) for part in shard["parts"] for path in part["files"]]
    for piece in pieces.of_intact_batches(paths, checks_all_columns=True):
        batches.add(piece)
    files = list(dict.fromkeys(str(batch.piece.path) for batch in batches.batches))
    return {"files": files, "records": batches.ranges(batches.batch_of >= 0)}
