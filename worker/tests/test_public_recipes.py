"""NVIDIA's published recipes, unchanged, in two shards, against plain Data Designer."""

import json
import os
import runpy
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import data_designer.config as dd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tiktoken
import yaml
from conftest import PLUMB
from data_designer.config.default_model_settings import resolve_seed_default_model_settings
from data_designer.interface import DataDesigner, DataDesignerProfilingError
from test_differential import kind

SHARED = PLUMB.parent.parent / "shared"
SIMULATOR = [sys.executable, str(SHARED / "tools/gpu-sim")]
SETTINGS = "tokens=5 step=0.001"
RECORDS = 4
TRACE = {"schema_version": "ATIF-v1.6", "agent": {"name": "a", "version": "1"}}
TRACE["steps"] = [
    {"step_id": 1, "source": "user", "message": "Why?"},
    {"step_id": 2, "source": "agent", "message": "So."},
]
# What `plumb init` cannot know: the user's own files.
INPUTS = {
    "product_info_qa": {},
    "text_to_python": {},
    "traffic_scenarios": {},
    "basic_mcp": {},
    "markdown_seed_reader": {"seed_path": "pages"},
    "agent_rollout_distillation": {"trace_dir": "traces", "rollout_format": "atif"},
}

pytestmark = pytest.mark.skipif(not (SHARED / "public/recipes").is_dir(), reason="the recipes are not in this checkout")


@pytest.fixture
def folder_name():
    """Plain Data Designer cannot read a seed below a folder with an apostrophe."""
    return "project"


def initialised(project, name):
    shutil.copyfile(SHARED / f"public/recipes/{name}.py", project.folder / f"{name}.py")
    project.write("pages/a.md", "# One\nFirst.\n## Two\nSecond.")
    project.write("pages/b.md", "# Three\nThird.")
    for session in "ab":
        project.write(f"traces/{session}.json", json.dumps({**TRACE, "session_id": session}))
    project.plumb("init", f"{name}.py")
    return yaml.safe_load((project.folder / f"{name}.run.yaml").read_text())


def plain(project, name, run, monkeypatch):
    """Returns the folder of the dataset, and the recipe's aliases."""
    monkeypatch.setattr(tiktoken, "get_encoding", None)  # It would download a vocabulary.
    monkeypatch.chdir(project.folder)
    resolve_seed_default_model_settings()  # A builder without models takes the default ones.
    recipe = runpy.run_path(f"{name}.py")
    types = {"seed_path": Path, "trace_dir": Path, "rollout_format": dd.AgentRolloutFormat}
    arguments = run["builder"].get("arguments", {})
    builder = recipe["build_config"](**{key: types.get(key, lambda it: it)(each) for key, each in arguments.items()})
    aliases = {alias for column in builder.get_column_configs() for alias in column.get_model_aliases()}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    providers = {model.provider for model in builder.model_configs}
    tools = [{**each, "command": sys.executable} for each in run["invocation"].get("mcp_providers", [])]
    designer = DataDesigner(
        "plain",
        model_providers=[dd.ModelProvider(name=each, endpoint=f"http://127.0.0.1:{port}/v1") for each in providers],
        seed_readers=[recipe[each]() for each in run["builder"].get("seed_readers", [])],
        mcp_providers=[dd.LocalStdioMCPProvider(**each) for each in tools],
    )
    designer.set_run_config(dd.RunConfig(otel_metrics_port=None))
    with subprocess.Popen([*SIMULATOR, "--port", str(port)], env=os.environ | {"GPU_SIM": SETTINGS}) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.05)
            designer.create(builder, num_records=RECORDS)
        except DataDesignerProfilingError:
            pass
        finally:
            server.terminate()
    return project.folder / "plain/dataset", sorted(aliases)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def folders(dataset):
    """Each folder of attachments, with its number of images or with the types and the number of its rows."""

    def content(folder):
        if not any(folder.glob("*.parquet")):
            return sum(file.is_file() for file in folder.rglob("*"))
        table = pq.read_table(folder)
        return kind(pa.struct(table.schema)), len(table)

    # Plumbline spreads a column's images over subfolders.
    names = {Path(*file.parent.relative_to(dataset).parts[:2]) for file in dataset.glob("*/**/*") if file.is_file()}
    return {name: content(dataset / name) for name in names - {Path("data"), Path("parquet-files")}}


def agrees(ours, theirs):
    """Data Designer takes a type from the values that it has seen, which may be only nulls, or only whole numbers."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(agrees(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return agrees(ours[0], theirs[0])
    return theirs in (ours, "null") or (ours, theirs) == ("double", "int64")


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.slow(except_for=["text_to_python"])
def test_recipe_gives_the_columns_types_and_files_of_plain_data_designer(project, monkeypatch, name):
    run = initialised(project, name)
    run["builder"]["arguments"] = run["builder"].get("arguments", {}) | INPUTS[name]
    folder, aliases = plain(project, name, run, monkeypatch)
    server = {"type": "command", "command": [*SIMULATOR, "--port", "{port}", "--served-model-name", "{name}"]}
    server["environment"] = {"GPU_SIM": {"type": "literal", "value": SETTINGS}}
    served = "google/gemini-image" if name == "traffic_scenarios" else "model"  # The name decides the kind of request.
    run["deployments"] = [
        {"model_alias": alias, "model": "./model", "served_model_name": served, "server": server} for alias in aliases
    ]
    run["invocation"]["num_records"], run["array_tasks"]["count"], run["client"]["cpus"] = RECORDS, 2, 1
    project.write("run.yaml", yaml.safe_dump(run))
    project.run()

    ours, theirs = project.table(), pq.read_table(folder / "parquet-files")
    assert len(ours) == len(theirs) == RECORDS
    assert agrees(kind(pa.struct(ours.schema)), kind(pa.struct(theirs.schema))), (ours.schema, theirs.schema)
    assert folders(project.dataset) == folders(folder)
    if not aliases:
        assert ours.to_pylist() == theirs.to_pylist()
