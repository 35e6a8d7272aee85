"""Plain Data Designer and Plumbline get the same builder and the same server. See docs/features.md."""

import datetime
import decimal
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import data_designer.config as dd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tiktoken
from conftest import ANSWER, WRITER
from data_designer.config.column_types import DataDesignerColumnType
from data_designer.config.config_builder import BuilderConfig
from data_designer.config.seed_source_types import SeedSourceT
from data_designer.interface import DataDesigner, DataDesignerProfilingError
from server import PIXEL, Server

ROWS = [{"key": f"k{i}", "count": i, "share": i + 0.5, "flag": i % 2 == 0, "text": f'é, "{i}"\nnext'} for i in range(5)]
EVERYTHING = "{{ key }} {{ count + 1 }} {{ share }} {{ flag }} {{ text }}"
SCHEMA = {
    "type": "object",
    "properties": {
        "reasoning": {"type": "string"},
        "answer": {"$ref": "#/$defs/Answer"},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    },
    "$defs": {
        "Answer": {
            "type": "object",
            "properties": {
                "votes": {"type": "array", "items": {"type": "integer"}},
                "sure": {"type": "boolean"},
                "level": {"enum": ["low", "high"]},
                "chance": {"type": "number"},
            },
        }
    },
}
SCORES = [
    {"name": "tone", "description": "How it sounds", "options": {"poor": "a", "fair": "b", "good": "c"}},
    {"name": "depth", "description": "How deep it goes", "options": {3: "a", 2: "b", 10: "c"}},
]
COLUMNS = [
    {**ANSWER, "system_prompt": "Be {{ key }}", "with_trace": "all_messages", "extract_reasoning_content": True},
    {**ANSWER, "name": "skipped", "prompt": "{{ answer }}", "skip": {"when": "{{ flag }}", "value": "none"}},
    {**ANSWER, "name": "after_skip", "prompt": "Then {{ skipped }}"},
    {**ANSWER, "name": "code", "column_type": "llm-code", "code_lang": "python"},
    {**ANSWER, "name": "facts", "column_type": "llm-structured", "output_format": SCHEMA},
    {**ANSWER, "name": "verdict", "column_type": "llm-judge", "prompt": "{{ facts.answer }}", "scores": SCORES},
    {"name": "draft", "column_type": "expression", "expr": EVERYTHING, "drop": True},
    {"name": "depth", "column_type": "expression", "expr": "{{ verdict.depth.score * 2 }}", "dtype": "int"},
    {"name": "half", "column_type": "expression", "expr": "{{ count / 2 }}", "dtype": "float"},
    {"name": "odd", "column_type": "expression", "expr": "{{ not flag }}", "dtype": "bool"},
    {"name": "word", "column_type": "expression", "expr": "{{ ['true', 'false', 'null'][count % 3] }}"},
    {"name": "read", "column_type": "expression", "expr": "{{ word | int }} {{ word is true }} {{ word is none }}"},
    {"name": "vector", "column_type": "embedding", "target_column": "draft", "model_alias": "embedder"},
    {"name": "checked", "column_type": "validation", "target_columns": ["code"], "validator_type": "code"}
    | {"validator_params": {"validator_type": "code", "code_lang": "python"}},
]
IMAGE_COLUMNS = [
    {"name": "picture", "column_type": "image", "model_alias": "painter", "prompt": "Paint {{ key }}"},
    {"name": "pixel", "column_type": "expression", "expr": PIXEL + "{{ key[:0] }}"},
    {**ANSWER, "multi_modal_context": [{"column_name": "pixel", "data_type": "base64", "image_format": "png"}]},
]
SAMPLERS = {
    "uuid": {"prefix": "id-"},
    "category": {"values": ["a", "b"]},
    "subcategory": {"category": "category", "values": {"b": [1], "a": [2]}},
    "uniform": {"low": 70, "high": 80, "decimal_places": 2},
    "gaussian": {"mean": 75, "stddev": 5},
    "bernoulli": {"p": 0.5},
    "bernoulli_mixture": {"p": 0.5, "dist_name": "norm", "dist_params": {"loc": 1, "scale": 1}},
    "binomial": {"n": 9, "p": 0.5},
    "poisson": {"mean": 3},
    "scipy": {"dist_name": "beta", "dist_params": {"a": 1, "b": 2}},
    "datetime": {"start": "2024-01-01", "end": "2024-12-31"},
    "timedelta": {"dt_min": 1, "dt_max": 5, "reference_column_name": "datetime"},
    "person_from_faker": {"locale": "en_GB"},
    "person": {"locale": "en_US"},
}
PERSON = {
    **dict.fromkeys(["uuid", "first_name", "middle_name", "last_name", "street_name", "unit", "city", "county"], "x"),
    **dict.fromkeys(["marital_status", "education_level", "bachelors_field", "occupation", "district"], "y"),
    **{"sex": "Male", "age": 40, "street_number": 1, "state": "CA", "region": "CA", "country": "USA"},
    **{"zipcode": "10001", "postcode": "10001", "locale": "en_US"},
}


@pytest.fixture
def folder_name():
    """Plain Data Designer cannot read a seed below a folder with an apostrophe."""
    return "project"


def plain(project, records, monkeypatch):
    """Its requests and its rows."""
    monkeypatch.setattr(tiktoken, "get_encoding", None)  # It would download a vocabulary.
    folder = project.folder / "plain"
    project.write("plain/script.json", "{}")
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        provider = dd.ModelProvider(name="local", endpoint=f"http://127.0.0.1:{server.server_port}/v1")
        assets = project.folder / ".plumb/managed-assets"
        designer = DataDesigner(
            folder, model_providers=[provider], managed_assets_path=assets if assets.exists() else None
        )
        designer.set_run_config(dd.RunConfig(otel_metrics_port=None))
        config = json.loads(json.dumps(project.builder)) | {"columns": project.builder["columns"]}
        config["model_configs"] = [{**each, "skip_health_check": True} for each in config.get("model_configs", [])]
        builder = dd.DataDesignerConfigBuilder.from_config(BuilderConfig.model_validate({"data_designer": config}))
        try:
            designer.create(builder, num_records=records, dataset_name="rows")
        except DataDesignerProfilingError:
            pass
        finally:
            server.shutdown()
    requests = [json.loads(line) for log in folder.glob("requests-*") for line in log.read_bytes().splitlines()]
    return requests, pq.read_table(folder / "rows/parquet-files")


def kind(type):
    """Leaves out what Parquet does not store, and the order of fields."""
    if pa.types.is_struct(type):
        return {field.name: kind(field.type) for field in type}
    return [kind(type.value_type)] if pa.types.is_list(type) else str(type).removeprefix("large_")


def compare(project, records, monkeypatch, *, random=()):
    project.run()
    requests, theirs = plain(project, records, monkeypatch)
    ours = project.table()
    assert sorted(json.dumps(each["request"]) for each in project.requests()) == sorted(
        json.dumps(each["request"]) for each in requests
    )
    assert kind(pa.struct(ours.schema)) == kind(pa.struct(theirs.schema))
    assert ours.drop_columns(random).to_pylist() == theirs.drop_columns(random).to_pylist()
    assert len(ours) == records
    project.assert_totals_are_the_servers()
    return ours


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_every_built_in_kind_is_compared():
    compared = {column["column_type"] for column in COLUMNS + IMAGE_COLUMNS} | {"sampler", "seed-dataset"}
    assert {each.value for each in DataDesignerColumnType} - compared == {"custom"}  # It needs a Python builder.
    assert {each.value for each in dd.SamplerType} == set(SAMPLERS)
    sources = {each.model_fields["seed_type"].default for each in get_args(get_args(SeedSourceT)[0])}
    assert sources - {"df"} == {
        "local",
        "hf",
        "directory",
        "file_contents",
        "agent_rollout",
    }  # test_recipes has a DataFrame.


def test_columns(project, monkeypatch):
    project.write("seed.jsonl", json_lines(ROWS))
    body = {"response_format": {"json_schema": {"schema": {"properties": {"why": {}, "answer": {}}}}}}
    models = [
        {**WRITER, "inference_parameters": {"temperature": 0.5, "max_tokens": 99, "extra_body": body}},
        {**WRITER, "alias": "embedder", "inference_parameters": {"generation_type": "embedding"}},
    ]
    project.define(COLUMNS, 8, seed="seed.jsonl", shards=2, builder={"model_configs": models})
    ours = compare(project, 8, monkeypatch)
    assert ours.schema.field("verdict").type["depth"].type["score"].type == pa.int64()
    assert b"pandas" in ours.schema.metadata


def test_images_and_processors(project, monkeypatch):
    painter = {**WRITER, "alias": "painter", "model": "imagen", "inference_parameters": {"generation_type": "image"}}
    project.write("seed.jsonl", json_lines({"key": f"k{i}", "row_index": i} for i in range(3)))
    processors = [
        {"name": "chat", "processor_type": "schema_transform", "template": {"z": "{{ key }}", "a": ["{{ answer }}"]}},
        {"name": "tidy", "processor_type": "drop_columns", "column_names": ["*_index"]},
    ]
    builder = {"model_configs": [WRITER, painter], "processors": processors}
    project.define(IMAGE_COLUMNS, 3, seed="seed.jsonl", shards=2, builder=builder)
    ours = compare(project, 3, monkeypatch, random=["picture"])
    pictures = [path for (path,) in ours["picture"].to_pylist()]
    assert sorted(project.dataset.glob("images/*/*/*")) == sorted(project.dataset / path for path in pictures)
    for folder in ("processors-files/chat", "dropped-columns-parquet-files"):
        attached, theirs = project.attached(folder), pq.read_table(project.folder / "plain/rows" / folder)
        assert (attached.column_names, attached.to_pylist()) == (theirs.column_names, theirs.to_pylist())

    run = Path(project.result["run_dir"])
    (merged := project.dataset / pictures[0]).unlink()
    assert [each["code"] for each in project.plumb("verify", run, exit=1)["diagnostics"]] == ["merge-output"]
    project.plumb("merge")
    assert merged.is_file() and project.plumb("verify", run)["holds"]
    lost = [*run.glob(f"shards/*/*/*/*/attachments/{pictures[0]}"), *run.glob("shards/*1/*/*/*/attachments/proc*/*/*")]
    for file in lost:
        file.unlink()
    found = project.plumb("verify", run, exit=1)["diagnostics"]
    assert [(each["code"], Path(each["file"]).name) for each in found] == [("file-digest", each.name) for each in lost]


def test_samplers(project, monkeypatch):
    (project.folder / ".plumb/managed-assets/datasets").mkdir(parents=True)
    pq.write_table(
        pa.Table.from_pylist([PERSON] * 2000), project.folder / ".plumb/managed-assets/datasets/en_US.parquet"
    )
    columns = [
        {"name": name, "column_type": "sampler", "sampler_type": name, "params": params}
        for name, params in SAMPLERS.items()
    ]
    conditions = {"uniform > 65": {"values": ["first"]}, "uniform > 18": {"values": ["second"]}}
    columns.append({**columns[1], "name": "group", "conditional_params": conditions})
    columns.append({**columns[3], "name": "age", "convert_to": "int"})
    constraint = {
        "constraint_type": "column_inequality",
        "target_column": "gaussian",
        "operator": "gt",
        "rhs": "uniform",
    }
    project.define(columns, 200, shards=2, builder={"constraints": [constraint]})
    rows = compare(project, 200, monkeypatch, random=[*SAMPLERS, "age"]).to_pylist()
    assert all(row["gaussian"] > row["uniform"] and row["subcategory"] == 2 - (row["category"] == "b") for row in rows)
    assert len({row["uuid"] for row in rows}) == len({row["gaussian"] for row in rows}) == 200


@pytest.mark.parametrize("name", ["seed.csv", "seed.json", "seeds/*.parquet"])
@pytest.mark.slow(except_for=["seeds/*.parquet"])
def test_seed_files(project, monkeypatch, name):
    table, prompt = pa.Table.from_pylist(ROWS), EVERYTHING
    if name.endswith("csv"):
        import pyarrow.csv

        table = table.append_column("day", pa.array([datetime.date(2024, 1, 31)] * 5))
        pyarrow.csv.write_csv(table, project.folder / name)
        prompt += " {{ day }}"
    elif name.endswith("json"):
        project.write(name, json.dumps([{**row, "turn": {"tags": ["a"]}} for row in ROWS], indent=1))
        prompt += " {{ turn }}"
    else:
        table = table.append_column("price", pa.array([decimal.Decimal("1.5")] * 5))
        table = table.append_column("seen", pa.array([datetime.datetime(2024, 1, 31, 8)] * 5))
        table = table.append_column("tags", pa.array([["a", "b"]] * 5))
        (project.folder / "seeds").mkdir()
        pq.write_table(table[:2], project.folder / "seeds/a.parquet")
        pq.write_table(table[2:], project.folder / "seeds/b.parquet", row_group_size=2)
        prompt += " {{ price }} {{ seen }} {{ tags }}"
    project.define([{**ANSWER, "prompt": prompt}], 8, seed=name, shards=2)
    compare(project, 8, monkeypatch)


@pytest.mark.parametrize("kind", ["directory", "file_contents"])
@pytest.mark.slow(except_for=["file_contents"])
def test_seed_folders(project, monkeypatch, kind):
    for name in ("a.md", "deep/b.md", "c.md", "other.txt"):
        project.write(f"docs/{name}", f"the text of {name}")
    source = {"seed_type": kind, "path": str(project.folder / "docs"), "file_pattern": "*.md"}
    column = {**ANSWER, "prompt": "{{ relative_path }}" + " {{ content }}" * (kind == "file_contents")}
    project.define([column], 4, seed="docs", shards=2, builder={"seed_config": {"source": source}})
    compare(project, 4, monkeypatch)


def test_seed_reader_that_gives_no_row_for_one_file(project, monkeypatch):
    for name in "acd":
        steps = [{"step_id": 1, "source": "user", "message": f"ask {name}", "timestamp": "2024-01-31T08:00:00Z"}]
        trace = {"schema_version": "ATIF-v1.6", "session_id": name, "agent": {"name": "x", "version": "1"}}
        project.write(f"traces/{name}.json", json.dumps(trace | {"steps": steps}))
    project.write("traces/b.json", "not JSON")
    source = {"seed_type": "agent_rollout", "format": "atif", "path": str(project.folder / "traces")}
    column = {**ANSWER, "prompt": "{{ trace_id }} {{ messages[0].content[0].text }}"}
    project.define([column], 5, seed="traces", shards=2, builder={"seed_config": {"source": source}})
    project.run()
    requests, theirs = plain(project, 5, monkeypatch)
    assert project.column("trace_id") == theirs["trace_id"].to_pylist() == list("acdac")
    assert project.column("messages") == theirs["messages"].to_pylist()
    assert sorted(each["prompt"] for each in project.requests()) == sorted(each["prompt"] for each in requests)
    assert set(project.table().column_names) == set(theirs.column_names)


class Hub(BaseHTTPRequestHandler):
    """One dataset, with the same rows in two files."""

    contents = {"rows.jsonl": json_lines(ROWS).encode(), "rows.csv": b"count,text\n0,a\n1,b\n2,c\n3,d\n"}
    commit = {"id": "a" * 40, "title": "Add rows", "date": "2024-01-31T08:00:00.000Z"}

    def do_HEAD(self):
        path = unquote(self.path)
        files = [
            {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            | {"lastCommit": self.commit}
            for name, content in self.contents.items()
        ]
        listing = files if "/tree/" in path or "/paths-info/" in path else {"id": "org/rows", "sha": "a" * 40}
        body = self.contents[path.rpartition("/")[2]] if "/resolve/" in path else json.dumps(listing).encode()
        self.send_response(200)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        first, _, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
        body = body[int(first) : int(last or len(body)) + 1]
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def seed_on_the_hub(project, files, **seed):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        project.environment |= {"HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(project.folder / "hub")}
        yield {"source": {"seed_type": "hf", "path": f"datasets/org/rows/{files}", "endpoint": endpoint}, **seed}
        hub.shutdown()


def test_seed_on_the_hub_with_a_selection(project, monkeypatch):
    with seed_on_the_hub(project, "rows.jsonl", selection_strategy={"start": 1, "end": 3}) as seed:
        project.define([{**ANSWER, "prompt": EVERYTHING}], 4, builder={"seed_config": seed})
        assert compare(project, 4, monkeypatch)["count"].to_pylist() == [1, 2, 3, 1]
    assert [file.name for file in project.folder.glob("hub/*/snapshots/*/*")] == ["rows.jsonl"]


def test_seed_files_from_the_hub_are_checked_at_submission_and_then_read_offline(project):
    column = {"name": "twice", "column_type": "expression", "expr": "{{ text }}{{ text }}"}
    with seed_on_the_hub(project, "*.parquet") as seed:
        project.define([column], 3, builder={"seed_config": seed})
        assert "none of its files matches `*.parquet`" in project.text("submit", "run.yaml", exit=1)
        seed["source"]["path"] = "datasets/org/rows/*.csv"
        project.define([column], 3, builder={"seed_config": seed})
        project.run()
    project.run("--new")
    assert project.column("twice") == ["aa", "bb", "cc"]


def test_text_seed_that_was_not_downloaded_is_read_from_the_hub_and_converted(project):
    column = {"name": "twice", "column_type": "expression", "expr": "{{ text }}{{ text }}"}
    with seed_on_the_hub(project, "*.csv") as seed:
        project.define([column], 3, builder={"seed_config": seed})
        project.run("--no-download")
    assert project.column("twice") == ["aa", "bb", "cc"]
    assert len(list(project.folder.glob(".plumb/runtime/seeds/*/*.parquet"))) == 1
