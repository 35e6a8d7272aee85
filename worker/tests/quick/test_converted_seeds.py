"""A CSV or JSON seed is parsed once. Whatever happens to its Parquet copy, the rows stay the same."""

import fcntl
import hashlib
import json

import pyarrow as pa
import pytest
from plumbline_worker import Fault, tables
from plumbline_worker.seeds import converted, files

ROWS = [{"n": n, "tags": [{"a": str(n)}], "none": None, "empty": {}} for n in range(50)]
AS_READ = [row | {"empty": []} for row in ROWS]


class Seed:
    """A seed in memory that counts how often it is parsed."""

    def __init__(self, folder):
        self.folder, self.parsed = folder, 0

    def parse(self):
        self.parsed += 1
        return files.of_objects(lambda: (("a row", row) for row in ROWS))

    def open(self):
        return converted.kept(str(self.folder), "seed", self.parse)

    def copies(self):
        return [path for path in self.folder.iterdir() if path.suffix != ".lock"]


@pytest.fixture
def seed(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PIECE_ROWS", 10)
    return Seed(tmp_path / "converted")


def rows(table, start=0):
    return [row for piece in table.read(start, table.size) for row in piece.to_pylist()]


def pinned(path, text):
    path.write_text(text)
    return {"path": str(path), "format": path.suffix[1:], "sha256": hashlib.sha256(text.encode()).hexdigest()}


def test_second_reader_gets_the_same_rows_and_types_from_the_copy(seed):
    seed.open()
    table = seed.open()
    assert (rows(table, 15), seed.parsed) == (AS_READ[15:], 1)
    assert table.schema == seed.parse().schema


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_lost_copy_is_made_again(seed, harm):
    seed.open()
    harm(*seed.copies())
    assert (rows(seed.open()), rows(seed.open()), seed.parsed) == (AS_READ, AS_READ, 2)


def test_copy_that_is_damaged_inside_is_dropped_in_the_middle_of_a_read(seed):
    seed.open()
    [copy] = seed.copies()
    with copy.open("r+b") as file:
        column = tables.open_parquet(file).metadata.row_group(2).column(0)
        file.seek(column.dictionary_page_offset + column.total_compressed_size - 2)
        file.write(b"??")
    assert (rows(seed.open(), 5), seed.copies()) == (AS_READ[5:], [])


def test_reader_neither_waits_for_another_writer_nor_writes_beside_it(seed):
    seed.open()
    [copy] = seed.copies()
    copy.unlink()
    with copy.with_suffix(".lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert (rows(seed.open()), seed.copies()) == (AS_READ, [])


def test_full_disk_leaves_no_file_and_costs_no_row(seed, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tables.Writer, "add", fail)
    assert (rows(seed.open()), seed.copies()) == (AS_READ, [])


def test_csv_files_with_other_columns_or_no_rows_give_one_table(tmp_path):
    texts = {"a.csv": 'Title\nn;note\n1;"two\nlines"\n ;\n2;\n', "b.csv": "n,day\n", "c.csv": "", "d.csv": "n\n3\n"}
    described = [pinned(tmp_path / name, text) for name, text in texts.items()]
    table = files.read(described, converted_seeds=str(tmp_path / "converted"))
    assert pa.concat_tables(table.read(0, 3)).to_pydict() == {
        "n": [1, 2, 3],
        "note": ["two\nlines", None, None],
        "day": [None] * 3,
    }


def test_file_that_changes_while_it_is_converted_is_not_kept_under_its_old_digest(seed, tmp_path, monkeypatch):
    path = tmp_path / "a.json"
    described, opened = [pinned(path, json.dumps({"n": 1}))], []

    def opener(name):
        if opened:
            path.write_text(json.dumps([{"n": 2}, {"n": 3}]))
        opened.append(name)
        return path.open("rb")

    with monkeypatch.context() as large, pytest.raises(Fault, match="a.json` has changed since it was locked"):
        large.setattr("plumbline_worker.seeds.text.MOST_KEPT_BYTES", 0)
        files.read(described, opener, str(seed.folder))
    assert not seed.copies()

    # A small file is read once, before the change.
    path.write_text(json.dumps({"n": 1}))
    opened.clear()
    (piece,) = files.read(described, opener, str(seed.folder)).read(0, 9)
    assert (piece.to_pylist(), len(opened), len(seed.copies())) == ([{"n": 1}], 1, 1)
