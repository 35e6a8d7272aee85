"""Seed files as people save them."""

import base64
import datetime
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ANSWER
from plumbline_worker import Fault
from plumbline_worker.engine.sources import open_seed
from plumbline_worker.seeds import files
from plumbline_worker.seeds.streams import open_local
from plumbline_worker.seeds.text import Parsed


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
    values = read([{"path": str(tmp_path / "a.csv"), "format": "csv", "rows": len(cells)}])["value"]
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


def test_json_rows_arrive_with_their_exact_values_and_their_places(tmp_path):
    path = tmp_path / "f.json"
    path.write_text(
        '[{"a": "x,]", "b": [1.50, true, ] , },\n{"a": "\\u00e9\\ud83d\\ude00\\n"},]\n\n'
        '{"a": null, "b": [1e2, -Infinity, 9007199254740993, "\\ud83d"]}\n{"a":\n oops}'
    )
    lines = iter(Parsed([{"path": str(path)}], open_local))
    assert [next(lines) for _ in range(3)] == [
        {"place": f"item 1 of `{path}`", "row": {"a": "x,]", "b": [1.5, True]}},
        {"place": f"item 2 of `{path}`", "row": {"a": "\u00e9\U0001f600\n"}},
        {"place": f"line 4 of `{path}`", "row": {"a": None, "b": [100.0, float("-inf"), 2**53 + 1, "\ud83d"]}},
    ]
    with pytest.raises(Fault, match="f.json` is not valid JSON: see line 6"):
        next(lines)


@pytest.mark.parametrize(("ending", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_compressed_text_is_read_to_its_end_or_refused(tmp_path, ending, codec):
    def packed(*texts):
        return b"".join(pa.compress(text.encode(), codec, asbytes=True) for text in texts)

    for form, content in {"json": packed('{"a": "\u00e9"}\n', '{"a": "b"}'), "csv": packed("a\n\u00e9\n", "b")}.items():
        path = tmp_path / f"seed.{form}.{ending}"
        described = [{"path": str(path), "format": form, "rows": 2}]
        path.write_bytes(content)
        assert read(described)["a"].to_pylist() == ["\u00e9", "b"]
        path.write_bytes(content[:-3])
        with pytest.raises(Fault, match="cannot be unpacked"):
            read(described)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz"])
def test_csv_from_the_hub_keeps_its_values_too(tmp_path, name):
    text = b'version,answer,n\n3.10,yes,1\n3.9,"no",2\n'
    (tmp_path / name).write_bytes(gzip.compress(text.replace(b",", b"\t")) if name.endswith("gz") else text)
    config = {"source": {"seed_type": "hf", "path": f"datasets/owner/name/{name}"}}
    table, _ = open_seed(config, [], [], "0" * 40, str(tmp_path))
    assert next(table.read(0, 2)).to_pydict() == {"version": ["3.10", "3.9"], "answer": ["yes", "no"], "n": [1, 2]}


def test_arrow_files_and_streams_with_text_as_views(tmp_path):
    kinds = pa.schema({"a": pa.string_view(), "b": pa.list_(pa.string_view())})
    described = [{"path": str(tmp_path / name), "format": "arrow"} for name in "xy"]
    for file, writer in zip(described, (pa.ipc.new_file, pa.ipc.new_stream), strict=True):
        with writer(file["path"], kinds) as output:
            output.write_table(pa.table({"a": ["p", "q", "r"], "b": [["s"], [], None]}, kinds), max_chunksize=2)
    rows = pa.concat_tables(files.read(described).read(2, 5)).take([1, 0, 2])
    assert rows.to_pydict() == {"a": ["p", "r", "q"], "b": [["s"], None, []]}


def test_pictures_in_a_folder_that_datasets_has_saved_reach_the_model(project):
    import datasets
    import PIL.Image

    pictures = []
    for kind in ("PNG", "JPEG"):
        PIL.Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), kind)
        pictures.append({"bytes": picture.getvalue(), "path": None})
    rows = datasets.Dataset.from_dict({"key": ["k0", "k1"], "photo": pictures}).cast_column("photo", datasets.Image())
    datasets.DatasetDict(train=rows).save_to_disk(project.folder.parent / "saved", num_shards={"train": 2})
    column = {**ANSWER, "multi_modal_context": [{"modality": "image", "column_name": "photo"}]}
    project.write("model/config.json", '{"vision_config": {}}')
    project.define([column], 2, seed="../saved")
    project.run()
    sent = json.dumps(project.requests())
    for kind, picture in zip(("png", "jpeg"), pictures, strict=True):
        assert f"data:image/{kind};base64,{base64.b64encode(picture['bytes']).decode()}" in sent
    assert project.column("photo") == pictures


RECIPE = """
import data_designer.config as dd

def load_config_builder():
    builder = dd.DataDesignerConfigBuilder(model_configs=[])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path="crawl/part-*.jsonl.gz"))
    builder.add_column(dd.ExpressionColumnConfig(name="copy", expr="{{ key }}"))
    return builder
"""


def test_recipe_names_compressed_files_as_its_seed(project):
    project.write("recipe.py", RECIPE)
    project.write("crawl/notes.txt", "")
    for key in "ab":
        (project.folder / f"crawl/part-{key}.jsonl.gz").write_bytes(gzip.compress(json.dumps({"key": key}).encode()))
    project.recipe("recipe.py", 2)
    project.run()
    assert project.column("copy") == ["a", "b"]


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


def test_text_seed_is_converted_by_plan_or_by_a_job_and_cleaned(project):
    def copies():
        return sorted(project.folder.rglob("runtime/seeds/*/*.parquet"))

    project.write("seed.csv", "key,n\na,1\nb,2\n")
    project.define([ANSWER], 2, seed="seed.csv", shards=2)
    project.text("plan", "run.yaml")
    [copy] = copies()
    copy.unlink()
    project.write("seed.csv", "key,n\na,1\nb,3\n")
    project.text("check", "run.yaml")
    assert not copies()

    project.run()
    assert (project.column("n"), len(copies())) == ([1, 3], 1)
    assert "Parquet copies of CSV and JSON seeds" in project.text("clean", "--yes")
    assert not copies()


def test_object_with_many_different_keys_is_a_map(tmp_path):
    rows = [{"counts": {f"w{i}": i}, "none": {}} for i in range(300)]
    (tmp_path / "seed.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    table = files.read([{"path": str(tmp_path / "seed.jsonl"), "format": "json"}])
    assert table.schema.field("counts").type == pa.map_(pa.string(), pa.int64())
    assert next(table.read(0, 300)).to_pylist(maps_as_pydicts="strict") == rows
