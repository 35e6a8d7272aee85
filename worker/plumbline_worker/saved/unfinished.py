"""Keeps the finished columns of records that wait for a model's turn, so that a crash does not lose them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from .. import Json, attachments, combining, wire
from ..engine.pipeline import Pipeline
from ..engine.steps import Draft
from ..failures import RecordFailure
from ..rows import CUT, RECORD, Encoder
from . import reused

Columns = tuple[str, ...]


class Unfinished:
    """The records that have a model's answer, and are not yet rows."""

    def __init__(self, pipeline: Pipeline, encoder: Encoder) -> None:
        self.pipeline, self.encoder = pipeline, encoder
        self.records: set[int] = set()
        self.unsaved: dict[int, Draft] = {}
        self.discarded: set[int] = set()
        self.saved = reused.ReusedValues(pipeline.records, [])

    def answered(self, record: int) -> None:
        if self.pipeline.has_pools:
            self.records.add(record)

    def advanced(self, draft: Draft) -> None:
        if self.pipeline.saves_columns and draft.index in self.records:
            self.unsaved[draft.index] = draft

    def discard(self, draft: Draft) -> None:
        """Its values may be why it has failed, so no later attempt or run may take them."""
        if self.pipeline.saves_columns and draft.index in self.records:
            self.discarded.add(draft.index)
        self.forget(draft)

    def forget(self, draft: Draft) -> None:
        self.records.discard(draft.index)
        self.unsaved.pop(draft.index, None)

    def take(self) -> dict[Columns, list[Json]]:
        """The rows to save, by the columns that they have. They leave out the seed, which can be read again."""
        drafts, self.unsaved = self.unsaved.values(), {}
        rows: defaultdict[Columns, list[Json]] = defaultdict(list)
        rows[()] = [{RECORD: record} for record in self.discarded]  # First, since the latest segment counts.
        self.discarded = set()
        # Once the processors have begun, they may have changed a record's values.
        for draft in (each for each in drafts if each.done.issubset(self.pipeline.columns)):
            with suppress(RecordFailure):  # It is reported when the row is made.
                columns, row = self.encode(draft)
                rows[columns].append(row)
        return rows

    def encode(self, draft: Draft, seed_columns: Sequence[str] = ()) -> tuple[Columns, Json]:
        """The columns that the record has so far, and their values as a row."""
        done = [each for each in self.pipeline.columns if each in draft.done]
        names = [*seed_columns, *self.pipeline.sampled, *(name for each in done for name in each.outputs)]
        values = {name: draft.values[name] for name in names if name in draft.values}
        marks = {CUT: sorted(draft.cut)} if self.pipeline.marks_cut else {}
        columns = (*self.pipeline.sampled, *(each.name for each in done))
        return columns, self.encoder.row(draft.index, values | marks, {})

    def restore(self, order: wire.RestoreOrder) -> None:
        self.saved = reused.ReusedValues(self.pipeline.records, order["segments"])
        if self.pipeline.image_columns:
            reused.link_images(list(images_in(order["worker_folders"])), self.pipeline.folder)

    def of(self, records: Sequence[int]) -> list[reused.Values]:
        """The saved values of those records that have some. They count as unfinished from now on."""
        found = list(self.saved.of(records))
        self.records.update(record for record, _, _ in found)
        return found


def images_in(folders: Sequence[str]) -> Iterator[wire.ReusedFile]:
    for folder in folders:
        for name, file in combining.files_in(Path(folder)).items():
            if attachments.is_image(name):
                yield {"name": name, "path": str(file), "first_record": 0}
