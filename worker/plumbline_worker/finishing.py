"""Writes a shard's output from the segments of all its workers and attempts."""

from pathlib import Path

import pyarrow as pa

from . import attachments, combining, output, wire
from .engine.pipeline import Pipeline
from .rows import RECORD
from .saved import filtered, reused
from .saved.segments import SavedValues
from .seeds.records import Seeds

NO_ROWS = pa.schema({RECORD: pa.int64(), "none": pa.string()}).empty_table()


def write(
    order: wire.FinishOrder, shard: wire.ShardOrder, steps: Pipeline, seeds: Seeds | None
) -> tuple[wire.WrittenRows | None, list[wire.FilteredGroup]]:
    """Writes nothing if no record has a row or is filtered."""
    taken, seed_columns = shard["reused"], seeds.schema.names if seeds else []
    saved = SavedValues(steps.records, order["segments"], left_out=order["missing"])
    if saved.missing() != order["missing"]:
        raise RuntimeError("the saved rows are not those of the records that the dispatcher counts as made")
    if not saved.sources and not order["filtered"]:
        return None, []
    folder, start = Path(order["output"]), steps.records.start
    workers = [Path(each) for each in order["worker_folders"]]
    gathering = attachments.Gathering(workers, start, folder / attachments.FOLDER, steps.image_columns)
    # The files of plugins go to the shard that has the first of their rows.
    for file in (each for each in taken["files"] if each["first_record"] >= start):
        gathering.sources[file["name"]][f"{combining.label(file['first_record'])}-reused"] = Path(file["path"])
    if steps.marks_cut and order["is_complete"]:
        for column in reused.cut_columns(steps.records, taken["segments"]):
            steps.usage.answer(column, is_cut=True)
    groups = list(filtered.write(order["filtered"], gathering, steps, seed_columns))
    # The attachments are found beside the file of rows, so there is one even if it is empty.
    pieces = saved.in_order([*seed_columns, *steps.column_order]) if saved.sources else iter([NO_ROWS])
    return output.write(gathering.set_aside(pieces), folder, (seeds.schema.metadata if seeds else None) or {}), groups
