"""These tests run the built `plumb` with the Data Designer of the Python that runs them."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

HERE = Path(__file__).resolve().parent
PLUMB = HERE.parent.parent / "plumb"
os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
# Data Designer writes its default models here, so no test depends on the user's own, or on an earlier test.
HOMES = tempfile.TemporaryDirectory()
os.environ["DATA_DESIGNER_HOME"] = f"{HOMES.name}/plain"
sys.path.insert(0, str(HERE.parent))

ANSWER = {"name": "answer", "column_type": "llm-text", "model_alias": "writer", "prompt": "About <<{{ key }}>>"}
WRITER = {"alias": "writer", "model": "writer", "provider": "local"}


class Project:
    """A person's folder. Each of the builder's models is served by `server.py`."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        self.environment["DATA_DESIGNER_HOME"] = f"{HOMES.name}/never-written"
        self.write("model/config.json", "{}")
        self.script()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def script(self, **script):
        self.write("script.json", json.dumps(script))

    def keys(self, count):
        self.write("seed.jsonl", "".join(json.dumps({"key": f"k{i}"}) + "\n" for i in range(count)))
        return "seed.jsonl"

    def define(self, columns, records, *, seed=None, shards=1, replicas=1, invocation=(), builder=(), **keys):
        self.builder = {"columns": columns, **dict(builder)}
        if any("model_alias" in column for column in columns):
            self.builder.setdefault("model_configs", [WRITER])
        invocation = {"dataset_name": "rows", **dict(invocation)}
        if records is not None:
            invocation.setdefault("num_records", records)
        if seed:
            invocation["input_bindings"] = {"seed_path": seed}
            self.builder.setdefault("seed_config", {"source": {"seed_type": "local", "path": str(self.folder / seed)}})
        command = [
            sys.executable,
            str(HERE / "server.py"),
            "{port}",
            "--log-folder",
            str(self.folder),
            "--seed",
            "{seed}",
        ]
        server = {"type": "command", "command": command}
        deployments = [
            {"model_alias": model["alias"], "served_model_name": model["model"], "model": "./model", "server": server}
            | {"resources": {"nodes": replicas}}
            for model in self.builder.get("model_configs", [])
        ]
        run = {"schema_version": 1, "name": "test", "builder": {"source": "builder.yaml"}, "invocation": invocation}
        run |= {"client": {"cpus": 1}, "array_tasks": {"count": shards, "max_concurrent": min(shards, 2)}}
        self.write("builder.yaml", yaml.safe_dump(self.builder, sort_keys=False))
        self.write("run.yaml", yaml.safe_dump(run | {"deployments": deployments} | keys))

    def recipe(self, source, records, *, arguments=None, readers=None, aliases=(), **keys):
        """Like `define`, for a Python recipe whose `aliases` are served by `server.py`."""
        models = [{**WRITER, "alias": alias, "model": alias} for alias in aliases]
        self.define([], records, builder={"model_configs": models}, **keys)
        run = yaml.safe_load((self.folder / "run.yaml").read_text())
        run["builder"] = {"source": source, "arguments": arguments, "seed_readers": readers}
        self.write("run.yaml", yaml.safe_dump(run, sort_keys=False))

    def plugins(self, **modules):
        """Installs a package whose module `toys` has each plugin under its own name."""
        for name, text in modules.items():
            self.write(f"plugins/{name}.py", text)
        points = "".join(f"{name} = toys:{name}\n" for name in re.findall(r"(?m)^(\w+) = plugin\(", modules["toys"]))
        self.write("plugins/toys-1.dist-info/METADATA", "Name: toys\nVersion: 1\n")
        self.write("plugins/toys-1.dist-info/entry_points.txt", "[data_designer.plugins]\n" + points)
        self.environment["PYTHONPATH"] = str(self.folder / "plugins")

    def start(self, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([PLUMB, *words], cwd=self.folder, env=os.environ | self.environment, text=True, **pipes)

    def text(self, *words, exit=0):
        return "".join(finish(self.start(*words), exit))

    def plumb(self, *words, exit=0):
        """The command's JSON, with its `diagnostics`."""
        out, err = finish(self.start(*words, "--format=json"), exit)
        return {"diagnostics": [], **json.loads(out or "{}"), **json.loads(err or "{}")}

    def run(self, *words, exit=0):
        self.result = self.plumb("run", "run.yaml", *words, exit=exit)
        if exit == 0:
            self.dataset = Path(self.result["dataset"])
            assert self.plumb("verify", self.result["run_dir"])["diagnostics"] == []
        return self.result

    def table(self):
        (part,) = self.dataset.rglob("part-*")
        return read_table(part)

    def attached(self, folder):
        return pa.concat_tables(map(read_table, sorted((self.dataset / folder).iterdir())))

    def column(self, name):
        return self.table()[name].to_pylist()

    def rejects(self):
        return [json.loads(line) for line in (self.dataset / "rejected.jsonl").read_bytes().splitlines()]

    def requests(self):
        return [json.loads(line) for log in self.folder.glob("requests-*") for line in log.read_bytes().splitlines()]

    def await_status(self, condition):
        for _ in range(600):
            process = self.start("status", "--format=json")
            if (out := process.communicate()[0]) and condition(status := json.loads(out)):
                return status
            time.sleep(0.3)
        raise AssertionError(out)

    def assert_totals_are_the_servers(self):
        requests, totals = self.requests(), self.result["totals"]
        assert totals["requests"] == len(requests)
        assert totals["prompt_tokens"] == sum(each["usage"].get("prompt_tokens", 0) for each in requests)
        assert totals["output_tokens"] == sum(each["usage"].get("completion_tokens", 0) for each in requests)


def read_table(path):
    with path.open("rb") as file:
        return pq.ParquetFile(file).read()


def finish(process, exit):
    out, err = process.communicate(timeout=400)
    assert process.returncode == exit, out + err
    return out, err


def warnings(result):
    return {each["kind"]: each["message"] for each in result["warnings"]}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that are marked `slow`")
    parser.addoption("--slow", action="store_true", help="run only what `--quick` leaves out")


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        mark = item.get_closest_marker("slow")
        return mark is None or any(item.name.endswith(f"[{case}]") for case in mark.kwargs.get("except_for", []))

    if (wants_quick := config.getoption("--quick")) or config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if is_quick(item) != wants_quick])
        items[:] = [item for item in items if is_quick(item) == wants_quick]


@pytest.fixture
def folder_name():
    """An apostrophe and brackets must stay text wherever the path goes."""
    return "it's [mine].v1.2"


@pytest.fixture
def project(tmp_path, folder_name):
    project = Project(tmp_path / folder_name)
    yield project
    for run in project.folder.glob(".plumb/runs/*"):
        project.start("cancel", run).communicate()
    if any(project.folder.glob(".plumb/previews/*")):
        project.start("preview", "run.yaml", "--stop").communicate()
