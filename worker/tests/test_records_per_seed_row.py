"""Several records for each seed row, judged by the rows and by what the server was asked."""

import json
import re
from collections import Counter

import pytest
from conftest import ANSWER
from test_differential import seed_on_the_hub
from test_reuse import again


def each_row(times):
    return {"records_per_seed_row": times}


def test_shuffled_selection_in_shards_that_part_a_seed_rows_records(project):
    project.script(answers={"k4": [{"status": 400}]})
    seed = {"source": {"seed_type": "local", "path": project.keys(9)}, "sampling_strategy": "shuffle"}
    seed["selection_strategy"] = {"start": 2, "end": 6}
    keys = {"invocation": each_row(3) | {"max_rejected": 0.5}, "output": {"layout": "hub"}}
    project.define([ANSWER], None, shards=2, builder={"seed_config": seed}, **keys)
    project.run()

    rejects, made = project.rejects(), project.column("key")
    first = rejects[0]["record"]
    assert [(each["record"], each["seed_row"]) for each in rejects] == [(first + n, 4) for n in range(3)]
    assert first % 3 == 0 and sorted(made[::3]) == ["k2", "k3", "k5", "k6"]
    assert made == [key for key in made[::3] for _ in range(3)]
    asked = Counter(each["prompt"] for each in project.requests() if "k4" not in each["prompt"])
    # After a failure, the job repeats a good request to see whether the server works.
    assert asked.keys() == {f"About <<{key}>>" for key in made} and min(asked.values()) == 3
    assert [row["key"] for row in project.plumb("rows", "--rows=12")["rows"]] == made
    card = (project.dataset / "README.md").read_text()
    assert "12 of 15 records" in card and "each for 3 consecutive records" in card


@pytest.mark.slow
def test_reuse_never_gives_a_record_the_answer_for_another_seed_row(project):
    def define(records, times):
        project.define([ANSWER], records, seed=project.keys(3), invocation=each_row(times))

    project.script(answers={f"k{n}": [f"on k{n}"] for n in range(3)})
    define(3, 2)
    first = project.run()
    define(None, 2)
    assert again(project, first) == ["About <<k1>>", "About <<k2>>", "About <<k2>>"]
    assert project.column("answer") == [f"on k{n}" for n in (0, 0, 1, 1, 2, 2)]
    define(6, 3)
    assert again(project, project.result) == ["About <<k0>>", "About <<k1>>"]
    assert project.column("answer") == [f"on k{n}" for n in (0, 0, 0, 1, 1, 1)]


@pytest.mark.slow
def test_preview_and_retry_keep_each_records_seed_row(project):
    project.script(answers={"k1": ["first", {"status": 400}]})
    project.define([ANSWER], None, seed=project.keys(3), invocation=each_row(2))
    project.run(exit=1)
    project.script()
    before = len(project.requests())
    project.plumb("retry", "--wait")
    assert len(project.requests()) == before + 1
    project.run()
    assert project.column("key") == ["k0", "k0", "k1", "k1", "k2", "k2"] and "first" in project.column("answer")[2:4]
    assert [row["key"] for row in project.plumb("preview", "run.yaml", "--rows=3")["rows"]] == ["k0", "k0", "k1"]


def planned_records(project):
    return project.plumb("plan", "run.yaml")["invocation"]["authored"]["num_records"]


def test_folder_of_documents_is_counted_by_its_reader(project):
    for name in ("a.txt", "below/b.txt", "c.md"):
        project.write(f"pages/{name}", name)
    seed = {"source": {"seed_type": "file_contents", "path": str(project.folder / "pages"), "file_pattern": "*.txt"}}
    column = {"name": "copy", "column_type": "expression", "expr": "{{ content }}"}
    project.define([column], None, builder={"seed_config": seed}, invocation=each_row(2))
    project.run()
    assert project.column("copy") == ["a.txt", "a.txt", "below/b.txt", "below/b.txt"]

    project.write("pages/d.txt", "new")
    assert planned_records(project) == 6
    seed["selection_strategy"] = {"start": 1, "end": 3}
    project.define([column], None, builder={"seed_config": seed}, invocation=each_row(2))
    assert "seed-uncounted" in [each["code"] for each in project.plumb("plan", "run.yaml", exit=1)["diagnostics"]]


def test_seed_on_the_hub_is_counted_at_its_commit(project):
    with seed_on_the_hub(project, "rows.csv", selection_strategy={"start": 1, "end": 3}) as seed:
        column = {"name": "copy", "column_type": "expression", "expr": "{{ text }}"}
        project.define([column], None, builder={"seed_config": seed}, invocation=each_row(5))
        assert planned_records(project) == 15
        assert re.search(r"Records +15 in .*\n +5 for each seed row\n", project.text("plan", "run.yaml"))
    assert json.loads((project.folder / "run.lock.json").read_text())["counted_seed"]["rows"] == 3
