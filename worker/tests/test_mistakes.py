"""`check` names each slip on its line. A model wrote `mistakes.yaml` without sight of the rules."""

import json
import sys

import pytest
import yaml
from conftest import HERE

MISTAKES = yaml.safe_load((HERE / "mistakes.yaml").read_text(encoding="utf-8"))
BASE = MISTAKES["base"]
RUN = """\
schema_version: 1
name: test
builder: {source: builder.yaml}
invocation: {num_records: 6, dataset_name: rows}
deployments:
  - model_alias: judge
    model: ./model
    server: {type: command, command: [PYTHON, "{port}"]}
  - model_alias: writer
    model: ./model
    server:
      type: vllm
      extra_args:
""".replace("PYTHON", sys.executable)


def marked_lines(project, builder, args):
    project.write("builder.yaml", builder)
    project.write("run.yaml", RUN + "".join(f"        - {json.dumps(arg)}\n" for arg in args))
    found = json.loads(project.start("check", "run.yaml", "--format=json").communicate()[1] or "{}")
    return [
        (project.folder / each["file"]).read_text().splitlines()[each["line"] - 1]
        for each in found.get("diagnostics", [])
    ]


@pytest.fixture
def site(project):
    project.write("seed.csv", BASE["seed.csv"])
    project.write("model/model.safetensors", "\2\0\0\0\0\0\0\0{}")
    project.write("bin/vllm", "#!/bin/sh\n")
    (project.folder / "bin/vllm").chmod(0o755)
    project.environment["PATH"] += f":{project.folder}/bin"
    return project


@pytest.mark.parametrize("case", [each for each in MISTAKES["cases"] if "find" in each], ids=lambda case: case["name"])
def test_mistake_in_the_builder(site, case):
    lines = marked_lines(site, BASE["builder.yaml"].replace(case["find"], case["replace"]), BASE["args"])
    assert lines
    assert all(case["blame"] in line for line in lines), lines


def test_mistakes_in_the_servers_options(site):
    assert marked_lines(site, BASE["builder.yaml"], BASE["args"]) == []
    for case in (each for each in MISTAKES["cases"] if "args" in each):
        (line,) = marked_lines(site, BASE["builder.yaml"], case["args"])
        assert case["blame"] in line, case["name"]
