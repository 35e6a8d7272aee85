"""Seed files as people save them."""

import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ANSWER
from plumbline_worker import Fault
from plumbline_worker.seeds import files


def read(described):
    table = files.read(described)
    return pa.concat_tables(table.read(0, table.size))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "", "-9007199254740993"], [1, None, -9007199254740993]),
        (["1", "2.5", "1e-05"], [1.0, 2.5, 1e-05]),
        (["19.90", "5.25"], [19.9, 5.25]),
        (["TRUE", "false"], [True, False]),
        (["2024-01-31"], [datetime.date(2024, 1, 31)]),
        *(
            (cells, cells)
            for cells in (
                ["007", "12"],
                ["3.9", "3.10"],
                ["12e3", "1"],
                ["+15550100"],
                ["yes", "no"],
                ["10-11-12"],
                ["2024-02-30"],
                ["10:30"],
                ["NA", "null", "nan"],
                ["99999999999999999999", "1"],
                ["0.12345678901234567891"],
            )
        ),
    ],
)
def test_csv_column_is_text_unless_it_is_plainly_not(tmp_path, cells, expected):
    (tmp_path / "a.csv").write_text("key,value\n" + "".join(f"k,{cell}\n" for cell in cells))
    layout = {"separator": ",", "header_lines": 1, "columns": ["key", "value"]}
    values = read([{"path": str(tmp_path / "a.csv"), "format": "csv", "rows": len(cells), "csv": layout}])["value"]
    assert [(type(each), each) for each in values.to_pylist()] == [(type(each), each) for each in expected]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": "x"}\n\n{"a": 5}', "in line 3 of .*, `a` is a number, but it was text before"),
        ('{"a": {"b": [1.5, true]}}', r"`a.b\[\]` is true or false, but it was a number"),
        ('[{"a": 1},\n{"a": 1180591620717411303424}]', "item 2 .* does not fit in 64 bits"),
        ('{"a": 0.5}\n{"a": 9007199254740993}', "line 2 .* too large to be stored exactly"),
        ('{"a": 1}\n5', "line 2 .* is not an object"),
    ],
)
def test_json_value_that_cannot_stay_as_it_is_is_refused_by_line(tmp_path, text, cause):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(Fault, match=cause):
        read([{"path": str(tmp_path / "a.jsonl"), "format": "json"}])


def test_json_as_editors_save_it(tmp_path):
    (tmp_path / "a.json").write_bytes('\ufeff{\r\n"a": ",]", "c": {},\r\n}\r\n{"b": [1,]}'.encode())
    rows = read([{"path": str(tmp_path / "a.json"), "format": "json"}]).to_pylist()
    assert rows == [{"a": ",]", "c": [], "b": None}, {"a": None, "c": None, "b": [1]}]


def test_parquet_files_that_no_one_type_fits_are_refused_by_file_and_column(tmp_path):
    for name, value in (("a", 1), ("b", "one")):
        pq.write_table(pa.table({"score": [value]}), tmp_path / f"{name}.parquet")
    with pytest.raises(Fault, match="`score` is int64 in .*a.parquet` and string in .*b.parquet`"):
        read([{"path": str(tmp_path / f"{name}.parquet"), "format": "parquet"} for name in "ab"])


def test_exactly_the_pinned_file_is_read_with_the_rows_that_the_lock_counts(project):
    project.write("seeds 2.tsv", "key\nwrong\n")
    project.write("seeds [v2].tsv", "\ufeffMy seeds\r\nkey\ttime\tnote\r\na\t10:30\t\r\n\r\n\t\t\r\nb, c\t3:15\tx\r\n")
    project.define([{**ANSWER, "prompt": "{{ key }} {{ note }}"}], 2, seed="seeds [v2].tsv", shards=2)
    title, missing = sorted(project.run()["diagnostics"], key=lambda each: each["file"], reverse=True)
    assert "line 2 of" in title["message"] and "`note` has no value in 1 of" in missing["message"]
    assert (project.column("key"), project.column("time")) == (["a", "b, c"], ["10:30", "3:15"])
    assert '[v2].tsv": 2' in (project.folder / "run.lock.json").read_text()


def test_csv_whose_header_looks_like_a_row_gets_a_warning(project):
    project.write("seed.csv", "a,1\nb,2\n")
    project.define([{**ANSWER, "prompt": "{{ a }}"}], 1, seed="seed.csv")
    assert "looks like a row" in project.text("check", "run.yaml")


def test_object_with_many_different_keys_is_a_map(tmp_path):
    rows = [{"counts": {f"w{i}": i}, "none": {}} for i in range(300)]
    (tmp_path / "seed.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    table = files.read([{"path": str(tmp_path / "seed.jsonl"), "format": "json"}])
    assert table.schema.field("counts").type == pa.map_(pa.string(), pa.int64())
    assert next(table.read(0, 300)).to_pylist(maps_as_pydicts="strict") == rows
