"""Which saved rows make up a shard."""

import pyarrow as pa
from plumbline_worker import batches
from plumbline_worker.batches import Batches, BatchWriter
from plumbline_worker.rows import RECORD


def test_rows_of_several_workers_come_in_order_once_each_and_without_those_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "SORTED_BYTES", 40)
    for worker, groups in {"a": [[17, 10], [13, 12]], "b": [[11, 13], [19, 14, 18]]}.items():
        writer = BatchWriter(tmp_path / worker)
        for records in groups:
            writer.save(pa.table({"worker": [worker] * len(records), RECORD: records}))
    (tmp_path / "b/parquet-files/batch_00002.parquet").write_text("cut off")

    saved = Batches(10, 10, left_out=[[14, 15]])
    saved.find(str(tmp_path), checks_all_columns=False)
    rows = pa.concat_tables(saved.in_order([])).to_pydict()
    assert saved.missing() == [[14, 17]]
    assert (rows[RECORD], "".join(rows["worker"])) == ([10, 11, 12, 13, 17, 18, 19], "abaaabb")
