"""Python recipes: their code, their secrets, and plugins that need the whole dataset."""

import json
from pathlib import Path

import pytest
from conftest import ANSWER
from server import plain_answer

RECIPE = """
import os
from pathlib import Path
import pandas as pd
import data_designer.config as dd
from pydantic import BaseModel
from helpers.text import shout

os.environ.setdefault("OWN_PREFIX", "About ")
SUFFIX = Path(__file__).with_name("suffix.txt").read_text()

class Access(BaseModel):
    header: str
    table: str = "late.txt"

@dd.custom_column_generator(required_columns=["key"], side_effect_columns=["length"], model_aliases=["nvidia-text"])
def ask(row, generator_params, models):
    import late
    answer, _ = models["nvidia-text"].generate(prompt=late.PREFIX + shout(row["key"]) + SUFFIX)
    return {**row, "asked": answer, "length": len(generator_params.header)}

def is_even(frame):
    return pd.DataFrame({"is_valid": frame.number % 2 == 0})

def build_config(count: int):
    builder = dd.DataDesignerConfigBuilder()
    seed = pd.DataFrame({"key": [f"k{i}" for i in range(count)], "number": range(count)})
    builder.with_seed_dataset(dd.DataFrameSeedSource(df=seed))
    access = Access(header="Bearer " + os.environ["MY_API_KEY"])
    builder.add_column(dd.CustomColumnConfig(name="asked", generator_function=ask, generator_params=access))
    check = dd.LocalCallableValidatorParams(validation_function=is_even)
    builder.add_column(dd.ValidationColumnConfig(
        name="even", target_columns=["number"], validator_type="local_callable", validator_params=check))
    return builder
"""
SECRET = "0f3b9c1d77e2a4hunter2"


def test_functions_and_helpers_run_from_their_copies_in_every_shard_and_worker(project):
    project.write("recipe.py", RECIPE)
    project.write("helpers/text.py", "def shout(text):\n    return text.upper()\n")
    project.write("late.py", "import os\nPREFIX = os.environ['OWN_PREFIX']\n")
    project.write("suffix.txt", "?")
    project.write("late.txt", "")
    project.environment |= {"MY_API_KEY": SECRET, "PWD": str(project.folder)}
    keys = {"shards": 2, "replicas": 4, "client": {"cpus": 2}, "invocation": {"model_concurrency": "auto"}}
    project.recipe("recipe.py", 6, arguments={"count": "6"}, aliases=["nvidia-text"], **keys)
    project.text("plan", "run.yaml", "-o", "plan.json")
    pinned = json.loads((project.folder / "plan.json").read_text())["builder"]["recipe"]["files"]
    assert [Path(each).name for each in pinned] == ["late.txt", "suffix.txt"]
    project.write("helpers/text.py", "raise RuntimeError('edited')")
    (project.folder / "late.py").unlink()

    project.result = project.plumb("run", "plan.json")
    project.dataset = Path(project.result["dataset"])
    assert project.table().to_pylist() == [
        {"key": f"k{i}", "number": i, "asked": plain_answer(f"About K{i}?", ""), "even": {"is_valid": i % 2 == 0}}
        | {"length": len("Bearer " + SECRET)}
        for i in range(6)
    ]
    assert len(project.requests()) == 6
    assert not [file for file in project.folder.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    (Path(project.result["run_dir"]) / "code/late.py").write_text("")
    found = project.plumb("verify", project.result["run_dir"], exit=1)["diagnostics"]
    assert [each["code"] for each in found] == ["input-digest"]


SCRIPT = """
import argparse, os, sys
import data_designer.config as dd
from data_designer.interface import DataDesigner
import words

with open("runs.log", "a") as log:
    print("ran", file=log)
parser = argparse.ArgumentParser()
parser.add_argument("--first-word")
values = [parser.parse_args().first_word, words.SECOND, open("third.txt").read(), os.getenv("FOURTH", "d")]
builder = dd.DataDesignerConfigBuilder()
builder.add_column(dd.SamplerColumnConfig(name="word", sampler_type="category", params={"values": values}))
DataDesigner().create(builder, num_records=5)
sys.exit("this line is never reached")
"""


@pytest.mark.slow
def test_script_runs_again_only_when_something_that_it_reads_has_changed(project):
    project.write("my-script.py", "\ufeff" + SCRIPT.replace("\n", "\r\n"))
    project.write("words.py", "SECOND = 'b'")
    project.write("third.txt", "c")
    project.recipe("my-script.py", 2, arguments={"first_word": "a"})

    def plan():
        run_id = project.plumb("plan", "run.yaml")["run_id"]
        (column,) = json.loads((project.folder / "run.lock.json").read_text())["recipe"]["builder"]["columns"]
        return "".join(column["params"]["values"]), (project.folder / "runs.log").read_text().count("ran"), run_id

    first = plan()
    assert first[:2] == ("abcd", 1) and plan() == first
    project.write("words.py", "SECOND = 'B'")
    assert plan()[:2] == ("aBcd", 2)
    project.write("third.txt", "C")
    assert plan()[:2] == ("aBCd", 3)
    project.environment["FOURTH"] = "D"
    assert plan()[:2] == ("aBCD", 4)

    project.write("my-script.py", SCRIPT)
    for words in (["check", "--offline"], ["plan", "--lock", "run.lock.json"]):
        assert [each["code"] for each in project.plumb(*words, "run.yaml", exit=1)["diagnostics"]] == ["lock-recipe"]
    assert (project.folder / "runs.log").read_text().count("ran") == 4


TOYS = """
from typing import Literal
from data_designer.config.base import ProcessorConfig
from data_designer.plugins import Plugin, PluginType

class DistinctConfig(ProcessorConfig):
    processor_type: Literal["distinct"] = "distinct"

class NumberConfig(ProcessorConfig):
    processor_type: Literal["number"] = "number"

def plugin(name):
    names = {"config_qualified_name": f"toys.{name}Config", "impl_qualified_name": f"toy_parts.{name}"}
    return Plugin(**names, plugin_type=PluginType.PROCESSOR)

distinct = plugin("Distinct")
number = plugin("Number")
"""
PARTS = """
from data_designer.engine.processing.processors.base import Processor
from toys import DistinctConfig, NumberConfig

class Distinct(Processor[DistinctConfig]):
    def process_after_batch(self, data, *, current_batch_number):
        self.artifact_storage.write_batch_to_parquet_file(
            current_batch_number, data[["key"]], "processors_outputs_path", subfolder="seen")
        return data

    def process_after_generation(self, data):
        (self.artifact_storage.base_dataset_path / "count.txt").write_text(str(len(data)))
        return data.drop_duplicates("answer")

class Number(Processor[NumberConfig]):
    def process_before_batch(self, data):
        return data.assign(key=[f"{key} {place}" for place, key in enumerate(data.key)])
"""


@pytest.mark.parametrize("shards", [1, 4])
@pytest.mark.slow(except_for=["4"])
def test_duplicates_are_removed_across_the_whole_dataset(project, shards):
    project.plugins(toys=TOYS, toy_parts=PARTS)
    project.script(answers={f"k{i}": [f"a{answer}"] for i, answer in enumerate([0, 1, 0, 2, 1, 3, 3, 0])})
    keys = {"invocation": {"run_config": {"buffer_size": 2}}, "output": {"layout": "hub"}}
    builder = {"processors": [{"name": "once", "processor_type": "distinct"}]}
    project.define([ANSWER], 8, seed=project.keys(8), shards=shards, builder=builder, **keys)
    project.run()
    assert project.table().to_pydict() == {"key": ["k0", "k1", "k3", "k5"], "answer": ["a0", "a1", "a2", "a3"]}
    assert project.attached("processors-files/seen")["key"].to_pylist() == [f"k{i}" for i in range(8)]
    assert (project.dataset / "processors-files/count.txt").read_text() == "8"
    result = json.loads((project.dataset / "collection-result.json").read_text())
    assert (result["generated_records"], result["actual_records"]) == (8, 4)
    assert "4, which processors have made of 8 generated rows" in (project.dataset / "README.md").read_text()


@pytest.mark.slow
def test_processor_that_changes_the_seed_keeps_its_batches_or_is_refused(project):
    project.plugins(toys=TOYS, toy_parts=PARTS)
    processors = [{"name": "place", "processor_type": "number"}, {"name": "once", "processor_type": "distinct"}]

    def define(batch):
        keys = {
            "invocation": {"run_config": {"buffer_size": batch}, "resume": "if_possible"},
            "builder": {"processors": processors},
        }
        project.define([ANSWER], 4, seed=project.keys(4), shards=2, **keys)

    define(3)
    found = project.plumb("check", "run.yaml", exit=1)["diagnostics"]
    assert [(each["code"], each["path"]) for each in found] == [
        ("shard-global-step", "/processors/0/name"),
        ("shard-batches", "/processors/1/name"),
    ]
    define(2)
    project.script(answers={"k3 1": [{"status": 400}]})
    project.run(exit=1)
    project.script()
    project.run()
    assert project.column("key") == ["k0 0", "k1 1", "k2 0", "k3 1"]
