"""Writes a shard's output from the segments of all its workers and attempts."""

from pathlib import Path

from . import attachments, combining, output, wire
from .engine.pipeline import Pipeline
from .saved import reused
from .saved.segments import SavedValues
from .seeds.records import Seeds


def write(order: wire.FinishOrder, taken: wire.Reused, steps: Pipeline, seeds: Seeds | None) -> wire.WrittenRows | None:
    """None if no record has a row."""
    saved = SavedValues(steps.records, order["segments"], left_out=order["missing"])
    if saved.missing() != order["missing"]:
        raise RuntimeError("the saved rows are not those of the records that the dispatcher counts as made")
    if not saved.sources:
        return None
    folder, start = Path(order["output"]), steps.records.start
    workers = [Path(each) for each in order["worker_folders"]]
    gathering = attachments.Gathering(workers, start, folder / attachments.FOLDER, steps.image_columns)
    # The files of plugins go to the shard that has the first of their rows.
    for file in (each for each in taken["files"] if each["first_record"] >= start):
        gathering.sources[file["name"]][f"{combining.label(file['first_record'])}-reused"] = Path(file["path"])
    if steps.marks_cut and order["is_complete"]:
        for column in reused.cut_columns(steps.records, taken["segments"]):
            steps.usage.answer(column, is_cut=True)
    rows = gathering.set_aside(saved.in_order([*(seeds.schema.names if seeds else []), *steps.column_order]))
    return output.write(rows, folder, (seeds.schema.metadata if seeds else None) or {})
