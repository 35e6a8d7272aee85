"""Stages, judged by their rows and by what the server was asked."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from conftest import ANSWER, HERE, WRITER, read_table

LIST = {
    "type": "object",
    "properties": {"items": {"type": "array", "items": {"type": "string"}}},
    "required": ["items"],
}
PLAN = {
    **ANSWER,
    "name": "plan",
    "column_type": "llm-structured",
    "prompt": "Plan <<{{ key }}>>",
    "output_format": LIST,
}
REPLY = {**ANSWER, "prompt": "Answer {{ question }}"}
CHAT = [{"role": "user", "content": "{{ question }}"}, {"role": "assistant", "content": "{{ answer }}"}]
GATE = HERE.parent.parent.parent / "shared/public/recipes"


def asked(project):
    """The requests by the first word of their prompts. Each call counts only the new ones."""
    counts = Counter(each["prompt"].split()[0] for each in project.requests())
    for log in project.folder.glob("requests-*"):
        log.unlink()
    return counts


def questions_of(key):
    return [f"{key} a?", "1984", f"{key} c?"][: int(key[1:]) % 4]


def define(project, keys, *, first=(), last=(), reply=REPLY, **top):
    """Each seed row gives 0 to 3 questions."""
    project.write("seed.jsonl", "".join(json.dumps({"key": key}) + "\n" for key in keys))
    project.script(answers={key: [f"```json\n{json.dumps({'items': questions_of(key)})}\n```"] for key in keys})
    project.define([ANSWER], None, seed="seed.jsonl", shards=2)
    run = yaml.safe_load((project.folder / "run.yaml").read_text())
    seed = {"source": {"seed_type": "local", "path": "seed.jsonl"}}
    run["builder"] = {"inline": {"model_configs": [WRITER], "seed_config": seed}}
    run["stages"] = [
        {
            "name": "ask",
            "builder": {"inline": {"columns": [PLAN]}},
            "expand": {"question": "{{ plan['items'] }}"},
            **dict(first),
        },
        {"name": "reply", "builder": {"inline": {"columns": [reply]}}, **dict(last)},
    ]
    project.write("run.yaml", yaml.safe_dump(run | top, sort_keys=False))


def rows_by_split(dataset):
    return {file.name.partition("-")[0]: read_table(file).to_pylist() for file in sorted((dataset / "data").iterdir())}


def split_of_keys(dataset):
    pairs = {(row["key"], split) for split, rows in rows_by_split(dataset).items() for row in rows}
    assert len(dict(pairs)) == len(pairs), "the rows of one seed row are in one split"
    return dict(pairs)


def test_stages_give_a_split_chat_dataset_and_each_edit_costs_only_what_it_changes(project):
    keys = [f"k{number}" for number in range(100)]
    output = {"messages": CHAT, "splits": {"test": 0.3}, "card": {"license": "mit", "description": "Some *talks*."}}
    define(project, keys, output=output)
    result = project.run()
    expected = sorted((key, question) for key in keys for question in questions_of(key))
    rows = [row for each in rows_by_split(project.dataset).values() for row in each]
    assert sorted((row["key"], row["question"]) for row in rows) == expected
    for row in rows:
        assert row["messages"] == [
            {"role": "user", "content": row["question"]},
            {"role": "assistant", "content": row["answer"]},
        ]
    assert [(each["name"], each["records"], each["rows"]) for each in result["stages"]] == [
        ("ask", 100, 150),
        ("reply", 150, 150),
    ]
    project.assert_totals_are_the_servers()
    assert asked(project) == {"Plan": 100, "Answer": 150}
    before = split_of_keys(project.dataset)
    assert 12 < Counter(before.values())["test"] < 35
    assert result["splits"] == {split: len(each) for split, each in rows_by_split(project.dataset).items()}
    card = (project.dataset / "README.md").read_text()
    assert all(
        text in card for text in ("license: mit", "Some *talks*.", "Plan <<{{ key }}>>", "Answer {{ question }}")
    )
    assert str(project.folder) not in card

    assert project.run()["run_id"] == result["run_id"]
    more = [f"k{number}" for number in range(100, 120)]
    define(
        project,
        [*more[:5], *keys[:50], *more[5:], *reversed(keys[50:])],
        output=output | {"card": {"license": "cc0-1.0"}},
    )
    project.run("--reuse", "run.yaml")
    assert asked(project) == {"Plan": 20, "Answer": 30}
    assert split_of_keys(project.dataset).items() >= before.items()
    grown = [row for each in rows_by_split(project.dataset).values() for row in each]
    assert len(grown) == 180
    assert all(row in grown for row in rows)

    first_run = project.result["stages"][0]["run_id"]
    run = (project.folder / "run.yaml").read_text()
    project.write("run.yaml", run.replace("Answer {{", "Explain {{"))
    assert project.run()["stages"][0]["run_id"] == first_run
    assert asked(project) == {"Explain": 180}


@pytest.mark.slow
def test_other_splits_and_another_card_cost_no_request(project):
    keys = [f"k{number}" for number in range(20)]
    define(project, keys, output={"layout": "hub"})
    earlier = project.run()["run_id"]
    asked(project)
    define(
        project,
        keys,
        output={"splits": {"test": 0.3, "validation": 0.3}, "split_by": "question", "card": {"tags": "x"}},
    )
    project.run("--reuse", earlier)
    assert not asked(project)
    splits = rows_by_split(project.dataset)
    assert set(splits) == {"train", "test", "validation"}
    assert sum(any(row["question"] == "1984" for row in rows) for rows in splits.values()) == 1

    named = project.result["stages"][1]["run_id"]
    define(project, keys, reply={**REPLY, "prompt": "Explain {{ question }}"})
    project.run()
    asked(project)
    define(project, keys, output={"format": "jsonl"})
    last = project.run("--reuse", named)["stages"][1]["run_dir"]
    assert json.loads(Path(last, "resolved-plan.json").read_text())["reuse"]["run_id"] == named


def test_a_mistake_in_a_later_stage_is_reported_on_its_line_before_anything_runs(project):
    mistakes = {
        "{{ questoin }}": (
            {"reply": {**REPLY, "prompt": "Answer {{ questoin }}"}},
            "/stages/1/builder/inline/columns/0/prompt",
        ),
        "{{ plan.itmes }}": (
            {"reply": {**REPLY, "prompt": "Answer {{ plan.itmes }}"}},
            "/stages/1/builder/inline/columns/0/prompt",
        ),
        "{{ answr }}": (
            {"output": {"messages": [{"role": "user", "content": "{{ answr }}"}]}},
            "/output/messages/0/content",
        ),
        "{{ plan }}": ({"first": {"expand": {"question": "{{ plan }}"}}}, "/stages/0/expand/question"),
    }
    for text, (keys, path) in mistakes.items():
        define(project, ["k1", "k2"], **keys)
        (error,) = [
            each for each in project.plumb("run", "run.yaml", exit=1)["diagnostics"] if each["severity"] == "error"
        ]
        assert text in (project.folder / "run.yaml").read_text().splitlines()[error["line"] - 1]
        assert error["path"] == path
    assert not list(project.folder.glob(".plumb/runs/*"))


@pytest.mark.slow
def test_a_stage_that_ends_empty_stops_the_rest_and_loses_nothing(project):
    define(project, ["k0", "k4"])
    failed = project.run(exit=1)
    assert [each["state"] for each in failed["stages"]] == ["failed", "skipped"]
    assert "`expand` leaves no rows" in failed["refusal"]
    assert failed["dataset"] is None
    asked(project)
    define(project, ["k0", "k4"], first={"expand": {"question": "{{ plan['items'] or [key] }}"}})
    project.run("--reuse", "run.yaml")
    assert asked(project) == {"Answer": 2}


@pytest.mark.slow
def test_a_reviewed_file_replaces_a_stages_rows_and_a_stage_without_a_model_starts_no_server(project):
    shout = {"name": "answer", "column_type": "expression", "expr": "{{ question | upper }}"}
    define(project, ["k1", "k3"], reply=shout)
    assert [each["name"] for each in project.run("--until", "ask")["stages"]] == ["ask"]
    assert project.plumb("preview", "run.yaml")["rows"][0]["answer"] == "K1 A?"
    edited = project.table().to_pandas().iloc[[1, 0, 3]].assign(question="edited")
    edited.to_parquet(project.folder / "reviewed.parquet")
    define(project, ["k1", "k3"], reply=shout, first={"reviewed": "reviewed.parquet"})
    assert "index=False" in project.text("check", "run.yaml", exit=1)
    edited.to_csv(project.folder / "reviewed.csv", index=False)
    define(project, ["k1", "k3"], reply=shout, first={"reviewed": "reviewed.csv"})
    assert "`plan` had lists or objects, but in the reviewed file it has text" in project.text(
        "check", "run.yaml", exit=1
    )
    edited.drop(columns="plan")[:1].to_csv(project.folder / "reviewed.csv", index=False)
    project.run()
    assert project.column("answer") == ["EDITED"]
    assert asked(project) == {"Plan": 2}
    assert (
        json.loads(Path(project.result["stages"][1]["run_dir"], "resolved-plan.json").read_text())["deployments"] == []
    )
    shown = project.plumb("rows", "run.yaml", "--stage", "ask", "--columns", "question", "--where", "key == 'k3'")
    assert shown["rows"] == [{"question": each} for each in questions_of("k3")]

    define(project, ["k1", "k3", "k5"], reply=shout, first={"reviewed": "reviewed.csv"})
    assert "has made other rows since" in project.run(exit=1)["refusal"]
    (project.folder / "reviewed.csv").touch()
    project.run()
    assert project.column("answer") == ["EDITED"]


@pytest.mark.slow
def test_a_copy_makes_each_stage_once_more_and_is_then_what_the_run_file_means(project):
    define(project, ["k1", "k2"])
    first = project.run()["run_id"]
    asked(project)
    assert project.run("--new")["run_id"] == project.run()["run_id"] == f"{first}-2"
    assert asked(project) == {"Plan": 2, "Answer": 3}
    assert f"{first}-2" in project.text("cancel", first[:-1], exit=1)


@pytest.mark.slow
def test_accepting_a_stages_failed_records_goes_on_with_the_next_stage(project):
    keys = [f"k{number}" for number in range(1, 13)]
    define(project, keys)
    script = json.loads((project.folder / "script.json").read_text())
    project.script(answers=script["answers"] | {"k3": [{"status": 400}]})
    project.run(exit=1)
    result = project.plumb("accept", "run.yaml", "--stage", "ask")
    assert [(each["state"], each["rows"]) for each in result["stages"]] == [("succeeded", 15), ("succeeded", 15)]


WORKFLOW = """
from pathlib import Path
import data_designer.config as dd
import pandas as pd
from data_designer.interface import DataDesigner

def builder(**expressions):
    made = dd.DataDesignerConfigBuilder(model_configs=[])
    for name, expr in expressions.items():
        made.add_column(dd.ExpressionColumnConfig(name=name, expr=expr))
    return made

def build(least: int = 2):
    def keep_large(folder):
        rows = pd.read_parquet(folder / "parquet-files")
        (folder / "large").mkdir()
        rows[rows.number >= least].to_parquet(folder / "large/rows.parquet")
        return folder / "large"

    provider = dd.ModelProvider(name="unused", endpoint="http://localhost:9/v1", api_key="unused")
    workflow = DataDesigner("artifacts", model_providers=[provider]).compose_workflow(name="numbers")
    seed = dd.DataFrameSeedSource(df=pd.DataFrame({"number": range(8)}))
    first = builder(text="n{{ number }}").with_seed_dataset(seed)
    workflow.add_stage("all numbers", first, num_records=8, on_success=keep_large, allow_empty=True)
    workflow.add_stage(
        "some", builder(loud="{{ text | upper }}"), selection_strategy=dd.IndexRange(start=1, end=3),
        output_processors=[dd.DropColumnsProcessorConfig(name="less", column_names=["text"])],
    )
    chat = dd.SchemaTransformProcessorConfig(name="chat", template={"said": "{{ twice }}"})
    workflow.add_stage("last", builder(twice="{{ loud }}{{ loud }}"), output_processors=[chat], output="processor:chat")
    return workflow
"""


def plain_workflow(project, monkeypatch, module):
    monkeypatch.chdir(project.folder)
    monkeypatch.syspath_prepend(project.folder)
    return __import__(module)


@pytest.mark.slow
@pytest.mark.parametrize("folder_name", ["plain"])  # Data Designer puts paths into SQL as they are.
def test_a_workflows_options_give_the_rows_of_plain_data_designer(project, monkeypatch):
    project.write("numbers_workflow.py", WORKFLOW)
    project.recipe("numbers_workflow.py", None)
    result = project.run()
    plain = plain_workflow(project, monkeypatch, "numbers_workflow").build().run()
    for stage, name in zip(result["stages"], ["all numbers", "some", "last"], strict=True):
        ours = read_table(Path(stage["dataset"], "part-00000.parquet")).to_pylist()
        assert ours == plain.load_stage_output(name).to_dict("records")
    assert project.column("said") == ["N3N3", "N4N4", "N5N5"] * 2

    project.recipe("numbers_workflow.py", None, arguments={"least": 100})
    assert [(each["state"], each["rows"]) for each in project.run()["stages"]] == [
        ("succeeded", 0),
        ("skipped", None),
        ("skipped", None),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("folder_name", ["plain"])
def test_nvidias_review_gate_runs_unedited_up_to_its_review_and_on_from_the_reviewed_file(project, monkeypatch):
    if not (recipes := list(GATE.rglob("document_review_gate.py"))):
        pytest.skip("NVIDIA's recipes are not in this repository")
    shutil.copy(recipes[0], project.folder)
    gate, ours, theirs = (
        plain_workflow(project, monkeypatch, "document_review_gate"),
        Path("ours"),
        project.folder / "theirs",
    )
    expected = pd.read_parquet(gate.run_recipe(theirs, count=12, seed=11, review_pages=3))

    project.recipe("document_review_gate.py", None, arguments={"base_dir": str(ours)})
    project.run("--until", "review_candidates")
    candidates, plain = project.table().to_pandas(), pd.read_parquet(gate.review_candidates_path(theirs))
    assert (sorted(candidates.columns), len(candidates)) == (sorted(plain.columns), len(plain))
    candidates.to_parquet(gate.review_candidates_path(ours))
    reviewed = gate.write_simulated_review_artifact(ours)

    stages = [{"name": "review_candidates", "reviewed": str(reviewed)}]
    project.recipe("document_review_gate.py", None, arguments={"base_dir": str(ours)}, stages=stages)
    first_runs = [each["run_id"] for each in project.result["stages"]]
    assert [each["run_id"] for each in project.run()["stages"][:2]] == first_runs
    final = project.table().to_pandas()
    assert (sorted(final.columns), len(final)) == (sorted(expected.columns), len(expected))
    for name in ("page_id", "source", "confidence", "boxes", "fields"):
        assert final[name].tolist() == expected[name].tolist()
