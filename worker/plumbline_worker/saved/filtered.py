"""Keeps the values of a shard's filtered records beside its rows, for `plumb rows` and for a looser rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from .. import wire
from ..attachments import FILTERED_FOLDER, Gathering
from ..engine.pipeline import Pipeline
from ..rows import CUT, DROPPED_FOLDER, OUTLINES, RECORD, own_names, place_of
from . import pieces
from .segments import SavedValues
from .writer import text_of


def write(
    segments: Sequence[wire.Segment], gathering: Gathering, pipeline: Pipeline, seed_columns: Sequence[str]
) -> Iterator[wire.FilteredGroup]:
    """Writes one file for the records that the same rule has stopped after the same columns."""
    groups: defaultdict[tuple[str, tuple[str, ...], frozenset[str]], list[wire.Segment]] = defaultdict(list)
    for segment in segments:
        # A record that an earlier run has finished has its dropped columns under other names.
        dropped = (name for name in next(pieces.of(segment)).schema.names if place_of(name)[0] == DROPPED_FOLDER)
        groups[segment["rule"] or "", tuple(segment["columns"] or ()), frozenset(dropped)].append(segment)
    for number, ((rule, columns, _), alike) in enumerate(groups.items()):
        made = (name for step in pipeline.columns if step.name in columns for name in step.outputs)
        wanted = {*seed_columns, *columns, *made, CUT, OUTLINES, RECORD}
        saved, file = SavedValues(pipeline.records, alike), f"{FILTERED_FOLDER}/values-{number:05}.parquet"
        gathering.keep_filtered(
            file,
            (
                table.select([name for name, own in own_names(table).items() if own in wanted])
                for table in saved.in_order([*seed_columns, *pipeline.column_order])
            ),
        )
        records = text_of(np.flatnonzero(saved.source_of >= 0) + saved.start)
        yield {"rule": rule, "records": records, "columns": list(columns), "file": file}
