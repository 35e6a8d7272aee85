"""The size of what is in memory, and of a row group, depends neither on a file nor on its rows."""

import io
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plumbline_worker import combining, merge, output, show, tables
from plumbline_worker.rows import RECORD
from plumbline_worker.saved import segments
from plumbline_worker.saved.writer import SegmentWriter
from plumbline_worker.seeds import files

LIMIT = 100_000
# A file stores the text only once, so its footer makes these rows look small.
ROWS = pa.table({"trace": [[{"content": "x" * 5_000}]] * 200, RECORD: range(200)})


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(tables, "PIECE_BYTES", LIMIT)
    monkeypatch.setattr(segments, "SORTED_BYTES", 3 * LIMIT)


def assert_in_pieces(path, rows):
    file = pq.ParquetFile(path)
    groups = [file.read_row_group(each) for each in range(file.num_row_groups)]
    assert LIMIT / 2 < max(map(tables.size_of, groups)) <= LIMIT
    assert pa.concat_tables(groups).to_pylist() == rows.to_pylist()
    assert not file.metadata.row_group(0).column(0).is_stats_set


def test_reads_follow_the_size_of_the_rows(tmp_path):
    pq.write_table(ROWS, tmp_path / "rows.parquet")
    with (tmp_path / "rows.parquet").open("rb") as file:
        sizes = [tables.size_of(each) for each in tables.read_groups(tables.open_parquet(file), [0])]
    assert LIMIT * 0.9 < max(sizes) <= LIMIT * 1.01


def test_row_larger_than_a_piece_is_a_piece_of_its_own():
    table = pa.table({"text": ["a", "b", "c" * 2 * LIMIT, "d"]})
    assert [len(each) for each in tables.regrouped([table.slice(0, 1), table.slice(1)])] == [2, 1, 1]


def test_every_file_has_small_row_groups(tmp_path):
    whole = tmp_path / "whole.parquet"
    pq.write_table(ROWS, whole)
    combining.join_tables([whole, whole], tmp_path / "joined.parquet")
    inputs = [{"path": str(whole), "name": "shard"}]
    merge.main(
        {
            "inputs": inputs,
            "parts": 1,
            "prefix": "part",
            "format": "parquet",
            "seed_folder": None,
            "folder": str(tmp_path),
        }
    )
    output.write(iter([ROWS]), tmp_path, {})

    assert_in_pieces(tmp_path / "joined.parquet", pa.concat_tables([ROWS, ROWS]))
    assert_in_pieces(tmp_path / "part-00000.parquet", ROWS)
    assert_in_pieces(tmp_path / output.FILE, ROWS)


def test_large_batches_are_read_back_in_pieces(tmp_path):
    writer = SegmentWriter(tmp_path / "list")
    listed = [writer.save(ROWS.take(list(range(first, 200, 2))[::-1])) for first in (1, 0)]
    pieces = list(segments.SavedValues(range(200), listed).in_order([]))
    assert max(map(tables.size_of, pieces)) <= LIMIT and pa.concat_tables(pieces).to_pylist() == ROWS.to_pylist()

    shown = show.main({"segments": listed, "records": [4, 199]})
    assert shown["records"] == [4, 199]


def test_first_rows_of_a_seed_do_not_read_its_whole_row_group(tmp_path):
    path = tmp_path / "seed.parquet"
    pq.write_table(pa.table({"text": [os.urandom(500).hex() for _ in range(20_000)]}), path, compression="none")
    reads = []

    class Counted(io.FileIO):
        def read(self, size=-1):
            reads.append(size)
            return super().read(size)

    seed = files.read([{"path": str(path), "format": "parquet"}], Counted)
    assert sum(map(len, seed.read(0, 10))) == 10 and sum(reads) < path.stat().st_size / 4
