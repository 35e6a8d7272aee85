"""A run that reuses another is judged by its rows, and by what the servers were asked."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from conftest import ANSWER, WRITER, read_table

MODELS = {"model_configs": [WRITER, {**WRITER, "alias": "reviewer", "model": "reviewer"}]}
REVIEW = {"name": "review", "column_type": "llm-text", "model_alias": "reviewer", "prompt": "Judge {{ answer }}"}
TONE = {"name": "tone", "column_type": "sampler", "sampler_type": "uuid", "params": {}, "drop": True}
HUB = {"layout": "hub"}


def again(project, source, *words):
    """Returns the prompts that the reusing run has sent."""
    for log in project.folder.glob("requests-*"):
        log.unlink()
    project.run("--reuse", source["run_id"], *words)
    project.assert_totals_are_the_servers()
    return sorted(each["prompt"] for each in project.requests())


def started(result):
    return sorted({log.name for log in Path(result["run_dir"]).glob("shards/*/attempts/*/logs/server-*")})


def test_new_column_gets_the_prompt_of_a_fresh_run_from_a_reused_structured_column(project):
    step = {"type": "object", "properties": {"x": {"type": "number"}, "y": {"type": ["string", "null"]}}}
    fields = {"n": {"type": "integer"}, "score": {"type": "number"}, "steps": {"type": "array", "items": step}}
    plan = {**ANSWER, "column_type": "llm-structured", "output_format": {"type": "object", "properties": fields}}
    answers = ['{"steps": [{"y": null, "x": 1}, {"x": 2.0}], "score": 4, "n": 5.0}', '{"n": 1, "score": 0.5}']
    project.script(answers={f"k{i}": [f"```json\n{each}\n```"] for i, each in enumerate(answers)})
    project.define([plan], 2, seed=project.keys(2), builder=MODELS)
    first = project.run()
    assert [each.name for each in project.dataset.rglob("*.parquet")] == ["part-00000.parquet"]

    project.define([plan, REVIEW], 2, seed="seed.jsonl", builder=MODELS)
    reused = again(project, first)
    for log in project.folder.glob("requests-*"):
        log.unlink()
    project.run()
    assert reused == sorted(each["prompt"] for each in project.requests() if each["prompt"].startswith("Judge"))
    assert reused[1] == "Judge {'steps': [{'y': None, 'x': 1}, {'x': 2.0}], 'score': 4, 'n': 5.0}"


def test_only_what_has_changed_is_made_again(project):
    project.script(random=True)
    shuffled = {"source": {"seed_type": "local", "path": project.keys(30)}, "sampling_strategy": "shuffle"}
    answer = {**ANSWER, "prompt": "About {{ key }}, in the tone {{ tone }}"}

    def define(records, columns=(TONE, answer, REVIEW), **keys):
        project.define(list(columns), records, builder=MODELS | {"seed_config": shuffled}, output=HUB, **keys)

    def dropped_tones():
        files = sorted(Path(project.result["run_dir"]).glob("shards/**/attachments/dropped-columns-parquet-files/*"))
        return [tone for file in files for tone in read_table(file)["tone"].to_pylist()]

    define(12)
    first = project.run()
    rows, tones = project.table().to_pylist(), dropped_tones()
    assert len(tones) == 12

    define(12, submission={"time_limit": "02:00:00"})
    (hint,) = project.plumb("submit", "run.yaml", "--dry-run")["diagnostics"]
    assert hint["code"] == "reuse-possible" and "about 24 requests" in hint["message"]
    assert again(project, first) == [] and started(project.result) == []
    assert project.table().to_pylist() == rows
    second = project.result
    assert project.plumb("run", "run.yaml", "--reuse", "run.yaml")["run_id"] == second["run_id"]
    project.write("model/config.json", '{"trained": "again"}')
    assert "their model's pin or server has changed" in project.text("plan", "run.yaml", "--reuse", "run.yaml")
    project.write("model/config.json", "{}")

    # From here on, each run outlives its source.
    shutil.rmtree(first["run_dir"])
    define(20, shards=2)
    assert len(again(project, second)) == 16
    assert project.table().to_pylist()[:12] == rows and len(set(project.column("key"))) == 20
    assert dropped_tones()[:12] == tones
    assert len(started(project.result)) == 2 and not list(Path(project.result["run_dir"]).glob("shards/*0/*/*/logs/s*"))

    define(12, [TONE, answer, {**REVIEW, "prompt": "Grade {{ answer }} for {{ tone }}"}])
    shown = project.text("plan", "run.yaml", "--reuse", second["run_id"])
    assert "makes `review`: its settings have changed" in shown and "starts no server for `writer`" in shown
    assert again(project, second) == sorted(
        f"Grade {row['answer']} for {tone}" for row, tone in zip(rows, tones, strict=True)
    )
    assert project.column("answer") == [row["answer"] for row in rows] and len(started(project.result)) == 1
    card = (project.dataset / "README.md").read_text()
    assert second["run_id"] in card and "| `answer` | 12 |" in card and "| `writer` | `model` | content digest" in card

    define(12, [TONE, {**answer, "prompt": "On {{ key }}, {{ tone }}"}, REVIEW])
    prompts = again(project, project.result)
    assert prompts[12:] == sorted(f"On {row['key']}, {tone}" for row, tone in zip(rows, tones, strict=True))
    assert prompts[:12] == sorted(f"Judge {each}" for each in project.column("answer"))

    file = next(Path(second["run_dir"]).glob("shards/*/attempts/*/dataset/rows.parquet"))
    file.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR2", 1))
    (error,) = project.plumb("plan", "run.yaml", "--reuse", second["run_id"], exit=1)["diagnostics"]
    assert (
        error["code"] == "reuse-source" and second["run_id"] in error["message"] and "rows.parquet" in error["message"]
    )


@pytest.mark.slow
def test_run_file_names_its_best_run_and_unpinned_files_count(project):
    project.script(random=True)

    def define(records, prompt):
        project.define([{**ANSWER, "prompt": prompt + " {{ key }}"}], records, seed=project.keys(9))
        run = yaml.safe_load((project.folder / "run.yaml").read_text())
        run["deployments"][0]["server"]["command"][:0] = ["sh", "./wrapper"]
        project.write("run.yaml", yaml.safe_dump(run))

    project.write("wrapper", 'exec "$@"')
    define(3, "Good")
    first, answers = project.run(), project.column("answer")
    define(1, "Bad")
    project.run()
    define(3, "Good")
    assert project.plumb("status", "run.yaml")["run_id"] == first["run_id"]

    define(4, "Good")
    assert again(project, {"run_id": "run.yaml"}) == ["Good k3"] and project.column("answer")[:3] == answers
    assert first["run_id"] in project.text("plan", "run.yaml", "--reuse", first["dataset"])

    # Each edit counts, though the run file is that of the first run again.
    define(3, "Good")
    for edit in ("one", "two"):
        project.write("wrapper", f'MODE={edit} exec "$@"')
        assert "wrapper` as changed" in project.text("plan", "run.yaml", "--reuse", "run.yaml")
        assert len(again(project, {"run_id": "run.yaml"})) == 3
    for source in ("run.yaml", project.result["run_id"]):
        assert project.plumb("run", "run.yaml", "--reuse", source)["run_id"] == project.result["run_id"]


@pytest.mark.slow
def test_copied_values_reach_new_columns_as_they_were_made(project):
    schema = {"type": "object", "properties": {"a": {"type": ["integer", "string"]}, "b": {"type": "string"}}}
    fact = {
        **ANSWER,
        "name": "fact",
        "column_type": "llm-structured",
        "output_format": schema,
        "with_trace": "last_message",
    }
    picture = {"name": "picture", "column_type": "image", "model_alias": "painter", "prompt": "Draw {{ key }}"}
    painter = {**WRITER, "alias": "painter", "model": "imagen", "inference_parameters": {"generation_type": "image"}}
    columns = [{**fact, "skip": {"when": "{{ key == 'k2' }}"}}, picture]
    project.script(answers={"k0": ['```json\n{"a": 5}\n```'], "k1": ['```json\n{"a": "five", "b": "x"}\n```']})
    models = {"model_configs": [WRITER, painter]}
    project.define(columns, 3, seed=project.keys(3), builder=models)
    first, rows = project.run(), project.table().to_pylist()

    context = [{"modality": "image", "column_name": "picture"}]
    reader = {**ANSWER, "prompt": "{{ fact.a == 5 }} {{ fact.b is defined }}", "multi_modal_context": context}
    transform = {"name": "pairs", "processor_type": "schema_transform", "template": {"q": "{{ key }}"}}
    project.define([*columns, reader], 3, seed="seed.jsonl", builder=models | {"processors": [transform]})

    assert again(project, first) == ["False True", "True False"]
    assert all("base64" in json.dumps(each["request"]) for each in project.requests())
    assert project.table().drop_columns("answer").to_pylist() == rows and project.column("answer")[2] is None
    assert all((project.dataset / path).is_file() for row in rows for path in row["picture"])
    assert project.attached("processors-files/pairs")["q"].to_pylist() == ["k0", "k1", "k2"]


RECIPE = """
import data_designer.config as dd

@dd.custom_column_generator(required_columns=["answer"], side_effect_columns=["extra"])
def measure(row):
    return row | {"size": len(row["answer"]) + %d, "extra": row["key"].upper()}

def load_config_builder():
    builder = dd.DataDesignerConfigBuilder(model_configs=[])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path="seed.jsonl"))
    builder.add_column(dd.LLMTextColumnConfig(name="answer", model_alias="writer", prompt="About {{ key }}"))
    builder.add_column(dd.CustomColumnConfig(name="size", generator_function=measure))
    builder.add_column(dd.LLMTextColumnConfig(name="echo", model_alias="writer", prompt="Say {{ extra }}"))
    return builder
"""


def test_edited_code_costs_its_column_and_what_reads_its_side_effect(project):
    project.script(random=True)
    project.keys(2)
    project.write("recipe.py", RECIPE % 0)
    project.recipe("recipe.py", 2, aliases=["writer"])
    first, answers = project.run(), project.column("answer")
    project.write("recipe.py", RECIPE % 100)

    assert again(project, first) == ["Say K0", "Say K1"]
    assert project.column("answer") == answers and project.column("size") == [len(each) + 100 for each in answers]


READING = """
import os, sqlite3
import data_designer.config as dd

WORD = sqlite3.connect("words.db").execute("select word from words").fetchone()[0]
PROMPT = "In " + os.environ["LANG_KEY"] if "LANG_KEY" in os.environ else "About"

@dd.custom_column_generator(required_columns=["answer"])
def loaded(row):
    return row | {"loaded": WORD}

@dd.custom_column_generator(required_columns=["loaded"])
def opened(row):
    return row | {"opened": open(row["key"]).read()}

def load_config_builder():
    builder = dd.DataDesignerConfigBuilder(model_configs=[])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path="seed.jsonl"))
    builder.add_column(dd.LLMTextColumnConfig(name="answer", model_alias="writer", prompt=PROMPT + " {{ key }}"))
    for function in (loaded, opened):
        builder.add_column(dd.CustomColumnConfig(name=function.__name__, generator_function=function))
    return builder
"""


@pytest.mark.slow
def test_what_a_recipe_reads_is_pinned_or_made_again(project):
    def store(word):
        with closing(sqlite3.connect(project.folder / "words.db")) as base:
            base.executescript(f"drop table if exists words; create table words as select '{word}' as word")
        project.write("k0", word)

    def why_made():
        project.text("plan", "run.yaml", "--reuse", first["run_id"], "-o", "plan.json")
        columns = json.loads((project.folder / "plan.json").read_text())["reuse"]["columns"]
        return {each["name"]: each["why_made"] for each in columns if each["why_made"]}

    store("old")
    project.keys(1)
    project.write("recipe.py", READING)
    project.recipe("recipe.py", 1, aliases=["writer"])
    first = project.run()
    assert why_made() == {"opened": "its code uses `open` in the job, where what it reads has no pin"}

    store("new")
    assert "is not what it was when the recipe was locked" in project.text("run", "plan.json", exit=1)
    assert again(project, first) == []
    assert (project.column("loaded"), project.column("opened")) == (["new"], ["new"])

    # The lock stays the same, but the ended run is not returned.
    project.write("k0", "newer")
    ended = project.result["run_id"]
    assert again(project, first) == [] and project.result["run_id"] == ended + "-2"
    assert project.column("opened") == ["newer"]

    for language in ("French", "German"):
        project.environment["LANG_KEY"] = language
        project.text("lock", "run.yaml")
        locked = json.loads((project.folder / "run.lock.json").read_text())["recipe"]
        assert f"In {language} " in json.dumps(locked["builder"])
        assert "`LANG_KEY`" in locked["doubt"] and "values" not in locked and "watched" not in locked


STAMP = """
from typing import Literal
from data_designer.config.base import SingleColumnConfig
from data_designer.plugins import Plugin, PluginType

WORD = "%s"

class StampConfig(SingleColumnConfig):
    column_type: Literal["stamp"] = "stamp"
    required_columns = property(lambda self: ["answer"])
    side_effect_columns = property(lambda self: [])

def plugin(kind):
    return Plugin(config_qualified_name="toys.StampConfig", impl_qualified_name="toy_parts.Stamp", plugin_type=kind)

stamp = plugin(PluginType.COLUMN_GENERATOR)
"""
STAMP_CODE = """
from data_designer.engine.column_generators.generators.base import ColumnGeneratorCellByCell
from toys import WORD, StampConfig

class Stamp(ColumnGeneratorCellByCell[StampConfig]):
    def generate(self, data):
        return data | {"stamp": WORD}
"""


@pytest.mark.slow
def test_edited_plugin_of_the_same_version_is_seen_by_reuse_and_kept_previews(project):
    def edit(word):
        project.plugins(toys=STAMP % word, toy_parts=STAMP_CODE)

    project.script(random=True)
    edit("one")
    columns = [ANSWER, {"name": "stamp", "column_type": "stamp"}]
    project.define(columns, 1, seed=project.keys(1))
    first, answers = project.run(), project.column("answer")
    assert "makes `stamp`" not in project.text("plan", "run.yaml", "--reuse", first["run_id"])

    for word in ("two", "three", "four"):
        edit(word)
        assert again(project, first) == []
        assert (project.column("answer"), project.column("stamp")) == (answers, [word])
        # From here on, the column is made again for another reason too. Each edit must still give a new run.
        project.define([ANSWER, {**columns[1], "propagate_skip": False}], 1, seed="seed.jsonl")
    assert ".py` as changed" in project.text("plan", "run.yaml", "--reuse", first["run_id"])

    run = yaml.safe_load((project.folder / "run.yaml").read_text())
    run["deployments"][0]["server"]["command"][:0] = ["sh", "./wrapper"]
    project.write("run.yaml", yaml.safe_dump(run))
    project.write("wrapper", 'exec "$@"')
    project.plumb("preview", "run.yaml", "--keep=1m")
    time.sleep(10)  # The job's spare worker loads the plugin meanwhile.
    edit("five")
    shown = project.plumb("preview", "run.yaml")
    assert not shown["started_servers"] and shown["rows"][0]["stamp"] == "five"
    project.write("wrapper", 'MODE=other exec "$@"')
    assert project.plumb("preview", "run.yaml", "--keep=1s")["started_servers"]


@pytest.mark.slow
def test_failed_run_shows_its_rows_and_is_finished_for_the_price_of_its_gaps(project):
    project.script(answers={"k3": [{"status": 400, "error": "too odd"}], "k7": [{"sleep": 600}]})
    project.define([ANSWER], 10, seed=project.keys(10), shards=2, retry={"max_attempts": 1})
    first = project.plumb("submit", "run.yaml")
    project.await_status(lambda status: status["rows"] == 8 and status["shards"]["failed"] == 1)

    live = project.plumb("rows", "--rows=20")
    assert live["record_indices"] == [0, 1, 2, 4, 5, 6, 8, 9] and live["columns"] == ["key", "answer"]
    assert [row["key"] for row in live["rows"]] == [f"k{record}" for record in live["record_indices"]]
    assert all(row in live["rows"] for row in project.plumb("rows", "--sample", "-n3")["rows"])
    assert [(each["record"], each["cause"]) for each in project.plumb("rows", "--rejects")["rejects"]] == [
        (3, "refused")
    ]
    shown = project.text("rows", "--record=3,7-8", exit=1)
    assert "Record 8\n  key     k8\n" in shown and "too odd" in shown and "no row for record 7" in shown
    (refusal,) = project.plumb("run", "run.yaml", "--reuse", first["run_id"], exit=1)["diagnostics"]
    assert "has not ended" in refusal["message"]
    assert project.plumb("clean", "--yes")["items"] == []

    project.plumb("cancel")
    project.script()
    assert project.plumb("clean", "--dry-run")["items"] == []
    assert again(project, first) == ["About <<k3>>", "About <<k7>>"]
    assert [row for row in project.table().to_pylist() if row["key"] not in ("k3", "k7")] == live["rows"]
    assert project.plumb("status", "run.yaml")["run_id"] == project.result["run_id"] != first["run_id"]
    assert project.plumb("rows", "run.yaml", "--record=7")["rows"] == project.table().to_pylist()[7:8]

    (item,) = project.plumb("clean", "--yes")["items"]
    assert item["kind"] == "reused_copies" and not Path(item["paths"][0]).exists()
    assert project.plumb("verify", project.result["run_dir"])["diagnostics"] == []


@pytest.mark.slow
def test_a_deployment_that_is_left_out_needs_no_gpu(project):
    box = {"schema_version": 1, "workspace_root": str(project.folder / "work"), "gpus_per_node": 1}
    box |= {"container_runtime": "none", "scheduler": {"type": "local"}}
    project.write(
        "profile.yaml", yaml.safe_dump({"schema_version": 1, "default_cluster": "box", "clusters": {"box": box}})
    )
    project.environment["DATA_DESIGNER_SLURM_PROFILE_FILE"] = str(project.folder / "profile.yaml")
    project.define([ANSWER], 4, seed=project.keys(4))
    first = project.run()

    def refusal(*words):
        return [each["code"] for each in project.plumb("plan", "run.yaml", *words, exit=1)["diagnostics"]]

    project.define([{**ANSWER, "prompt": "Other {{ key }}"}, REVIEW], 4, seed=project.keys(4), builder=MODELS)
    assert refusal("--reuse", first["run_id"]) == ["local-one-node"]

    project.define([ANSWER, REVIEW], 4, seed="seed.jsonl", builder=MODELS)
    assert refusal() == ["local-one-node"]
    prompts = again(project, first)
    assert len(prompts) == 4
    assert all(prompt.startswith("Judge") for prompt in prompts)
    assert project.plumb("status", "run.yaml")["run_id"] == project.result["run_id"]
