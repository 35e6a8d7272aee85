"""The merged dataset: its layout, and what happens when it is lost."""

import getpass
import hashlib
import json
import os
import re
import shutil
import socket
import stat
from pathlib import Path

import duckdb
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ANSWER, WRITER, Project, read_table

COPY = {"name": "copy", "column_type": "expression", "expr": "{{ key }}"}


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_hub_layout_opens_with_the_usual_readers(tmp_path, format):
    import datasets
    import huggingface_hub

    project = Project(tmp_path / "project")
    project.script(answers={"k2": [{"status": 400}]})
    prompt = "```\n<script>|{{ key }} <<{{ key }}>>"
    output = {"layout": "hub", "format": format, "partitions": 2, "root": "out"}
    keys = {"shards": 2, "invocation": {"max_rejected": 0.1}, "output": output}
    project.define([{**ANSWER, "prompt": prompt}], 6, seed=project.keys(6), **keys)
    result = project.run()

    expected, data = ["k0", "k1", "k3", "k4", "k5"], project.dataset / "data"
    loaded = datasets.load_dataset(str(project.dataset), cache_dir=str(tmp_path / "cache"))
    assert (list(loaded), list(loaded["train"]["key"])) == (["train"], expected)
    assert [key for (key,) in duckdb.sql(f"SELECT key FROM '{data}/*.{format}'").fetchall()] == expected
    if format == "parquet":
        assert list(pandas.read_parquet(data).key) == pq.read_table(data)["key"].to_pylist() == expected
    assert "this is a merged dataset" in project.text("verify", project.dataset, exit=1)
    card = huggingface_hub.DatasetCard.load(project.dataset / "README.md")
    for fact in (
        result["run_id"],
        "5 of 6 records",
        f"| Requests | {len(project.requests())} |",
        f"````\n{prompt}\n````",
        "`seed.jsonl`, content",
    ):
        assert fact in card.text
    assert hashlib.sha256(Path(result["run_dir"], "resolved-plan.json").read_bytes()).hexdigest() in card.text

    project.define([{**COPY, "expr": "{{ answer }}"}], 5, seed="out")
    assert project.plumb("lock", "run.yaml")["diagnostics"] == []
    assert json.loads((project.folder / "run.lock.json").read_text())["seed_rows"] == {str(project.dataset): 5}


TOYS = """
from typing import Literal
from data_designer.config.base import ProcessorConfig
from data_designer.plugins import Plugin, PluginType

class BestConfig(ProcessorConfig):
    processor_type: Literal["best"] = "best"

def plugin(config, implementation):
    return Plugin(config_qualified_name=config, impl_qualified_name=implementation, plugin_type=PluginType.PROCESSOR)

best = plugin("toys.BestConfig", "toy_parts.Best")
"""
PARTS = """
from data_designer.engine.processing.processors.base import Processor
from toys import BestConfig

class Best(Processor[BestConfig]):
    def process_after_generation(self, data):
        (self.artifact_storage.base_dataset_path / "log.txt").write_text(f"one\\r\\nby {__file__}\\n\\nend")
        return data.sort_values("content", ascending=False).head(2).reset_index(drop=True)
"""


def test_hub_folder_has_no_fact_of_the_site_no_dropped_column_and_no_row_that_was_filtered_out(project):
    project.plugins(toys=TOYS, toy_parts=PARTS)
    for number in range(4):
        project.write(f"pages/{number}.txt", f"k{number}")
    error = f"too long for {project.folder}/model of {getpass.getuser()} on {socket.gethostname()}"
    project.script(answers={"k3": [{"status": 400, "error": error}]})
    chat = {"name": "chat", "processor_type": "schema_transform", "template": {"user": "{{ content }}"}}
    builder = {
        "seed_config": {"source": {"seed_type": "file_contents", "path": str(project.folder / "pages")}},
        "processors": [chat, {"name": "top", "processor_type": "best"}],
    }
    columns = [{**ANSWER, "prompt": "<<{{ content }}>>"}, {**COPY, "expr": "{{ content }}", "drop": True}]
    project.define(columns, 4, builder=builder, invocation={"max_rejected": 0.25}, output={"layout": "hub"})
    project.run()

    assert project.column("source_path") == ["pages/2.txt", "pages/1.txt"]
    assert project.attached("processors-files/chat")["user"].to_pylist() == ["k2", "k1"]
    tables = {file.relative_to(project.dataset).parts[0] for file in project.dataset.rglob("*.parquet")}
    assert tables == {"data", "processors-files"}
    assert (project.dataset / "processors-files/log.txt").read_bytes() == b"one\r\nby [path]\n\nend"
    assert "too long for [path] of [name] on [name]" in project.rejects()[0]["message"]
    card = (project.dataset / "README.md").read_text()
    assert "| `answer` | `refused` | 3 | 1 |" in card and "### `top`" in card and "too long" not in card
    for file in filter(Path.is_file, project.dataset.rglob("*")):
        assert not re.search(f"{project.folder.parent.name}|mine".encode(), file.read_bytes()), file

    project.define(columns, 4, builder=builder, invocation={"max_rejected": 0.25}, output={"layout": "flat"})
    project.run("--reuse", project.result["run_id"])
    assert project.attached("dropped-columns-parquet-files")["copy"].to_pylist() == ["k2", "k1"]


def painting(project, *, drops, **invocation):
    """Three pages, of which the last is refused. Only a processor's table names the dropped `quoted` images."""
    for number in range(3):
        project.write(f"pages/{number}.txt", f"k{number}")
    project.script(answers={"k2": [{"status": 400}]})
    painter = {**WRITER, "model": "imagen", "inference_parameters": {"generation_type": "image"}}
    image = {"column_type": "image", "model_alias": "writer", "prompt": "<<{{ content }}>>"}
    builder = {
        "model_configs": [painter],
        "seed_config": {"source": {"seed_type": "file_contents", "path": str(project.folder / "pages")}},
        "processors": [
            {"name": "chat", "processor_type": "schema_transform", "template": {"path": "{{ quoted[0] }}"}},
            {"name": "tidy", "processor_type": "drop_columns", "column_names": drops},
        ],
    }
    columns = [{**image, "name": name} for name in ("shown", "quoted", "private")]
    project.define(columns, 3, builder=builder, invocation=invocation, output={"layout": "hub"})


def assert_has_only_the_images_that_it_names(folder):
    (part,) = folder.rglob("part-*")
    named = [path for (path,) in read_table(part)["shown"].to_pylist()]
    named += read_table(folder / "processors-files/chat/batch_00000.parquet")["path"].to_pylist()
    assert len(named) == 4 and sorted(folder.rglob("*.png")) == sorted(folder / path for path in named)
    assert not (folder / "images/private").exists()


def test_hub_folder_has_no_image_of_a_dropped_column(project):
    painting(project, drops=["quoted", "private"], max_rejected=0.3)
    project.run()
    assert_has_only_the_images_that_it_names(project.dataset)


def test_incomplete_merge_of_a_hub_run_has_no_dropped_column(project):
    painting(project, drops=["quoted", "private", "source_path"])
    project.run(exit=1)
    assert project.plumb("merge", "--incomplete", "saved")["rows"] == 2
    saved = project.folder / "saved"
    tables = [read_table(file) for file in saved.rglob("*.parquet")]
    assert {"private", "source_path"}.isdisjoint(name for table in tables for name in table.column_names)
    assert project.folder.parent.name not in str([table.to_pylist() for table in tables])
    assert_has_only_the_images_that_it_names(saved)


@pytest.mark.parametrize("root", [None, "out"])
@pytest.mark.slow(except_for=["out"])
def test_lost_files_are_noticed_and_made_again(project, root):
    table = pa.table({"key": ["a", "b"]}, metadata={"licence": "cc0"})
    with (project.folder / "seed.parquet").open("wb") as file:
        pq.write_table(table, file)
    project.define([COPY], 2, seed="seed.parquet", shards=2, output={"root": root, "layout": "hub"})
    run = project.run()["run_dir"]
    umask = os.umask(0)
    os.umask(umask)
    assert stat.S_IMODE(project.dataset.stat().st_mode) == 0o777 & ~umask
    assert project.table().schema.metadata[b"licence"] == b"cc0"
    part, winner = project.dataset / "data/part-00000.parquet", Path(run, "shards/shard-00001/winner.json")
    rows = part.read_bytes()

    for lose in (lambda: shutil.rmtree(project.dataset), part.unlink):
        lose()
        status = project.plumb("status")
        assert (status["dataset"], [each["code"] for each in status["diagnostics"]]) == (None, ["dataset-missing"])
        assert {each["code"] for each in project.plumb("verify", run, exit=1)["diagnostics"]} == {"merge-output"}
        project.plumb("merge")
        assert part.read_bytes() == rows and project.plumb("verify", run)["holds"]
        (project.dataset / "README.md").write_text("my own card")

    winner.unlink()
    part.unlink()
    project.run()
    assert winner.exists() and (project.dataset / "README.md").read_text() == "my own card"

    part.write_bytes(b"mine")
    assert "a merge replaces nothing" in project.text("merge", exit=1) and part.read_bytes() == b"mine"


def test_destination_that_cannot_be_written_fails_at_once(project):
    project.script(answers={"k0": [{"content": "late", "sleep": 3}]})
    project.define([ANSWER], 1, seed=project.keys(1), output={"root": "results/out"})
    project.plumb("submit", "run.yaml")
    project.write("results", "a file where the folder should be")
    status = project.await_status(lambda status: status["state"] == "failed")
    assert "cannot be written" in status["refusal"]
    assert len(list(Path(status["run_dir"]).glob("collections/*"))) == 1
    (project.folder / "results").unlink()
    assert project.plumb("merge")["state"] == "succeeded"
