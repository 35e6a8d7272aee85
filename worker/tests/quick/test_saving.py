"""Which saved values make up a shard, and that they read back as they were made."""

import hashlib
import json
import random
from pathlib import Path

import pyarrow as pa
import pytest
from plumbline_worker import attachments, forms, list_batches, output
from plumbline_worker.rows import OUTLINES, OUTLINES_FOLDER, RECORD, Encoder
from plumbline_worker.saved import outlines, segments
from plumbline_worker.saved.reused import ReusedValues
from plumbline_worker.saved.segments import SavedValues
from plumbline_worker.saved.writer import SegmentWriter


def test_rows_of_several_workers_come_in_order_once_each_and_without_those_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SORTED_BYTES", 40)
    listed = []
    for worker, groups in {"a": [[17, 10], [13, 12]], "b": [[11, 13], [19, 14, 18]]}.items():
        writer = SegmentWriter(tmp_path / worker / "list")
        listed += [writer.save(pa.table({"worker": [worker] * len(each), RECORD: each})) for each in groups]

    saved = SavedValues(range(10, 20), listed, left_out=[[14, 15]])
    rows = pa.concat_tables(saved.in_order([])).to_pydict()
    assert saved.missing() == [[14, 17]]
    assert (rows[RECORD], "".join(rows["worker"])) == ([10, 11, 12, 13, 17, 18, 19], "abaaabb")


def test_list_has_each_batchs_records_and_digest_and_an_unlisted_batch_gives_the_same(tmp_path):
    segment = SegmentWriter(tmp_path / "list").save(pa.table({RECORD: [7, 3, 4]}))
    (file,) = segment["files"]
    assert json.loads((tmp_path / "list").read_text()) == segment and segment["records"] == [[3, 5], [7, 8]]
    assert file["sha256"] == hashlib.sha256(Path(file["path"]).read_bytes()).hexdigest()

    (tmp_path / "cut.parquet").write_text("cut off")
    assert list_batches.main({"files": [str(tmp_path / "cut.parquet"), file["path"]]}) == segment


def test_each_record_takes_the_columns_of_the_first_segment_that_offers_it(tmp_path):
    batch = SegmentWriter(tmp_path / "list").save(pa.table({"a": [0, 1, 2], "b": [3, 4, 5], RECORD: [0, 1, 2]}))
    some = [batch | {"records": [[1, 2]], "columns": ["a"]}, batch | {"records": [[1, 3]], "columns": ["a", "b"]}]
    found = ReusedValues(range(3), [batch, *some]).of([0, 1, 2])
    assert [(record, columns) for record, _, columns in found] == [(1, ["a"]), (2, ["a", "b"])]


SCHEMA = {
    "type": "object",
    "properties": {
        "count": {"type": "integer"},
        "score": {"type": "number"},
        "note": {"type": ["string", "null"]},
        "any": {},
        "steps": {"type": "array", "items": {"properties": {"x": {"type": "number"}, "y": {"type": "boolean"}}}},
    },
}


def some_value(chance):
    def shuffled(**all):
        return dict(chance.sample(list(all.items()), chance.randint(1, len(all))))

    def number():
        return chance.choice([3, 3.0, 0.5, -1])

    return shuffled(
        count=chance.choice([5, 5.0]),
        score=number(),
        note=chance.choice([None, "text"]),
        any=shuffled(b=number(), a=number()),
        steps=[shuffled(x=number(), y=True) for _ in range(chance.randint(0, 3))],
    )


@pytest.mark.parametrize("is_output", [False, True])
@pytest.mark.parametrize("is_declared", [False, True])
def test_values_read_back_with_their_key_order_and_number_types(tmp_path, is_declared, is_output):
    chance = random.Random(1)
    made = [{"value": some_value(chance), "number": chance.choice([2, 2.0, 2.5]), "text": "a"} for _ in range(300)]
    declared = {"value": forms.of_schema(SCHEMA, SCHEMA), "number": forms.NUMBER} if is_declared else {}
    encoder, writer, records = Encoder(declared, None), SegmentWriter(tmp_path / "list"), range(len(made))
    listed = [
        writer.save(encoder.table([encoder.row(each, made[each], {}) for each in records[first : first + 50]]))
        for first in records[::50]
    ]
    if is_output:
        rows = attachments.Gathering([], 0, tmp_path / "beside", []).set_aside(
            SavedValues(records, listed).in_order([])
        )
        file, name, order = (
            output.write(rows, tmp_path, {})["file"],
            f"{OUTLINES_FOLDER}/{attachments.TABLE}",
            [[0, 300]],
        )
        tables = {name: str(tmp_path / "beside" / name)}
        listed = [{"files": [{"path": file}], "records": order, "output": {"order": order, "tables": tables}}]
        listed[0]["rule"] = None

    read = {}
    for record, stored, columns in ReusedValues(records, [each | {"columns": list(made[0])} for each in listed]).of(
        records
    ):
        known = json.loads(stored[OUTLINES] or "{}")
        read[record] = {
            name: outlines.restore(encoder.forms[name].decode(stored[name]), known.get(name)) for name in columns
        }
    assert [repr(read[each]) for each in records] == [repr(each) for each in made]
