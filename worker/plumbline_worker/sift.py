"""Takes the rows that are not kept out of the shards' rows, and out of the files beside them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from . import combining, output, schemas, survivors, tables, wire
from .saved.pieces import are_in


def main(request: wire.SiftRequest) -> wire.SiftReply:
    folder, kept = Path(request["folder"]), request["kept"]
    schema, pieces = schemas.joined([(each["name"], Path(each["path"])) for each in request["inputs"]])
    written = output.write(only(kept, pieces), Path(request["output"]), schema.metadata or {})
    beside = [folder / name for name in request["tables"]]
    for file in beside:
        combining.rewrite(file, only(kept, tables.read_file(file)))
    survivors.remove_unnamed_images(folder, chain(*map(tables.read_file, [Path(written["file"]), *beside])))
    return written


def only(positions: Sequence[Sequence[int]], pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    def filtered() -> Iterator[pa.Table]:
        start, ends = 0, np.ravel(positions)
        for piece in pieces:
            yield piece.filter(are_in(np.arange(start, start := start + len(piece)), ends))

    return tables.regrouped(filtered())
