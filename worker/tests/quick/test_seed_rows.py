"""Which seed row each record gets."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from plumbline_worker import Fault
from plumbline_worker.seeds import Table, between
from plumbline_worker.seeds.records import Seeds, copy_rows

ROWS = pa.table({"n": range(10)})
SEED = Table(ROWS.schema, 10, lambda start, end: between((ROWS.slice(at, 3) for at in range(0, 10, 3)), start, end))


def rows_of(start, count, shuffle_id="run", per_row=1, **config):
    with tempfile.TemporaryDirectory() as folder:
        copy_rows(SEED, config, range(start, start + count), Path(folder), shuffle_id, per_row)
        seeds = Seeds(Path(folder), start, per_row)
    records = range(start, start + count)
    rows = seeds.of(records)["n"].to_pylist()
    assert rows == [seeds.origin(record) for record in records]
    return rows


def test_record_has_the_row_of_its_index_and_starts_again_after_the_last():
    assert rows_of(4, 3) == [4, 5, 6]
    assert rows_of(8, 13) == [8, 9, *range(10), 0]


def test_selection_is_the_whole_seed_for_the_records():
    assert rows_of(2, 4, selection_strategy={"start": 5, "end": 7}) == [7, 5, 6, 7]
    assert rows_of(0, 5, selection_strategy={"index": 1, "num_partitions": 2}) == [5, 6, 7, 8, 9]
    with pytest.raises(Fault, match="has 10 rows"):
        rows_of(0, 1, selection_strategy={"start": 5, "end": 10})


def test_shards_share_one_shuffle_which_follows_from_the_run():
    whole = rows_of(0, 10, sampling_strategy="shuffle")
    assert sorted(whole) == list(range(10)) != whole
    assert rows_of(0, 4, sampling_strategy="shuffle") + rows_of(4, 6, sampling_strategy="shuffle") == whole
    assert rows_of(0, 10, "another", sampling_strategy="shuffle") != whole


@pytest.mark.parametrize("config", [{}, {"sampling_strategy": "shuffle", "selection_strategy": {"start": 3, "end": 6}}])
def test_consecutive_records_share_a_seed_row_wherever_a_shard_starts_and_ends(config):
    expected = [row for row in rows_of(0, 12, **config) for _ in range(3)]
    for start in (0, 1, 2, 11, 13):
        for count in (1, 2, 3, 12, 13, 23):
            assert rows_of(start, count, per_row=3, **config) == expected[start : start + count]
