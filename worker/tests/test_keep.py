"""`keep`, judged by the dataset's rows and by what the server was asked."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from conftest import ANSWER, WRITER

TOPIC = {"name": "topic", "column_type": "sampler", "sampler_type": "category", "params": {"values": ["a", "b"]}}
SCORE = {"name": "quality", "description": "Is it good?", "options": {1: "no", 2: "hardly", 3: "mostly", 4: "yes"}}
JUDGE = {"name": "verdict", "column_type": "llm-judge", "model_alias": "writer", "scores": [SCORE]}
JUDGE["prompt"] = "Judge {{ answer }}"
TITLE = {**ANSWER, "name": "title", "prompt": "Title for {{ key }}"}


def at_least(score):
    return f"{{{{ verdict.quality.score >= {score} }}}}"


def asked(project):
    """The requests by the first word of their prompts. Each call counts only the new ones."""
    counts = Counter(each["prompt"].split()[0] for each in project.requests())
    for log in project.folder.glob("requests-*"):
        log.unlink()
    return counts


def filtered(project):
    return project.plumb("rows", project.result["run_dir"], "--filtered", "--rows=1000")["filtered"]


def scores(project):
    return [each["quality"]["score"] for each in project.column("verdict")]


def test_a_failed_record_costs_no_further_request_and_every_command_counts_the_datasets_rows(project):
    chat = {"name": "chat", "processor_type": "schema_transform", "template": {"text": "{{ key }}"}}
    keep = {"where": [at_least(3), "{{ key != 'k7' }}"]}
    columns = [ANSWER, JUDGE, TITLE, {"name": "note", "column_type": "expression", "expr": "{{ key }}", "drop": True}]
    project.define(columns, 60, seed=project.keys(60), shards=2, keep=keep, builder={"processors": [chat]})
    result = project.run()
    keys, gone = project.column("key"), filtered(project)

    assert 10 < len(keys) < 50
    assert min(scores(project)) == 3
    assert sorted([*keys, *(each["values"]["key"] for each in gone)]) == sorted(f"k{i}" for i in range(60))
    assert asked(project) == {"About": 59, "Judge": 59, "Title": len(keys)}
    assert (result["rows"], result["totals"]["filtered_rows"]) == (len(keys), 60 - len(keys))
    assert [each["rows"] for each in result["totals"]["filtered"]] == [59 - len(keys), 1]
    assert {each["record"]: each["values"] for each in gone if each["rule"] == "where[1]"} == {7: {"key": "k7"}}
    assert all(each["values"]["verdict"]["quality"]["score"] < 3 for each in gone if each["rule"] == "where[0]")
    assert [each["key"] for each in project.plumb("rows", "--rows=1000")["rows"]] == keys
    assert project.attached("processors-files/chat")["text"].to_pylist() == keys
    assert project.attached("dropped-columns-parquet-files")["note"].to_pylist() == keys
    assert not [file for file in project.dataset.rglob("*") if "filtered" in file.name]
    assert f"{len(keys)} rows from 60 records" in project.text("status")


def test_tries_keep_the_samplers_and_never_ask_the_judge_alone(project):
    project.script(random=True)
    answer = {**ANSWER, "prompt": "About {{ topic }} {{ key }}"}
    project.define([TOPIC, answer, JUDGE, TITLE], 40, seed=project.keys(40), keep={"where": at_least(4), "tries": 3})
    project.run()
    prompts = [each["prompt"].split() for each in project.requests()]
    tries = Counter(each[2] for each in prompts if each[0] == "About")
    topics = {tuple(each[1:]) for each in prompts if each[0] == "About"}
    judged = [" ".join(each[:4]) for each in prompts if each[0] == "Judge"]

    assert set(scores(project)) == {4}
    assert {tries[each["values"]["key"]] for each in filtered(project)} == {3}
    assert {tries[key] for key in project.column("key")} == {1, 2, 3}
    assert len(topics) == 40
    assert set(zip(project.column("topic"), project.column("key"), strict=True)) <= topics
    assert len(judged) == len(set(judged)) == tries.total()


@pytest.mark.slow
def test_a_target_is_exact_after_a_top_up_and_reuse_pays_only_for_what_is_missing(project):
    """Each text is in the seed six times, so the shards' rows overlap."""
    project.write("seed.jsonl", "".join(json.dumps({"key": f"k{i % 200}"}) + "\n" for i in range(1200)))

    def run(rows, score, *words):
        keep = {"where": at_least(score), "unique": ["answer"], "rows": rows}
        project.define([ANSWER, JUDGE], 1200, seed="seed.jsonl", shards=2, keep=keep, output={"layout": "hub"})
        project.run(*words)
        assert len(set(project.column("answer"))) == len(project.table()) == project.result["rows"] == rows
        assert min(scores(project)) >= score
        return project.column("key"), asked(project)

    first, paid = run(60, 3)
    assert len(project.result["job_ids"]) > 1
    assert paid["About"] < 300
    assert max(int(key[1:]) for key in first) > 150
    assert "| `{{ verdict.quality.score >= 3 }}` |" in (project.dataset / "README.md").read_text()

    more, paid_again = run(66, 3, "--reuse=run.yaml")
    assert set(first) < set(more)
    assert paid_again["About"] < paid["About"] / 2

    assert not run(15, 4, "--reuse=run.yaml")[1]


@pytest.mark.slow
def test_with_reuse_a_stricter_rule_needs_no_server_and_a_looser_one_only_the_missing_columns(project):
    project.script(answers={"k3": [{"content": "cut", "finish_reason": "length"}]})

    def run(score, *words):
        project.define([ANSWER, JUDGE, TITLE], 40, seed=project.keys(40), keep={"where": at_least(score)})
        plan = project.plumb("plan", "run.yaml", *words)
        project.run(*words)
        return dict(zip(project.column("key"), scores(project), strict=True)), len(plan["deployments"]), asked(project)

    usual, _, _ = run(3)
    strict, servers, requests = run(4, "--reuse=run.yaml")
    assert (strict, servers, requests) == ({key: score for key, score in usual.items() if score == 4}, 0, {})
    assert project.run("--reuse=run.yaml")["run_id"] == project.plumb("status", "run.yaml")["run_id"]
    assert len(list(project.folder.glob(".plumb/runs/*"))) == 2

    loose, _, requests = run(2, "--reuse=run.yaml")
    assert usual.items() < loose.items()
    assert requests == {"Title": len(loose) - len(usual), "About": 3}  # The cut answer is tried again.


@pytest.mark.slow
def test_a_former_duplicate_needs_no_server_if_the_other_rows_reach_the_target(project):
    project.script(answers={"k0": ["the same"], "k1": [{"content": "the same", "sleep": 3}]})
    project.define([ANSWER, TITLE], 6, seed=project.keys(6), keep={"unique": "answer"})
    project.run()
    assert asked(project) == {"About": 6, "Title": 5}
    keep = {"unique": "answer", "where": "{{ key != 'k0' }}", "rows": 4}
    project.define([ANSWER, TITLE], 6, seed="seed.jsonl", keep=keep)
    project.run("--reuse=run.yaml")
    assert (sorted(project.column("key")), asked(project)) == (["k2", "k3", "k4", "k5"], {})


def planted(alphabet, space):
    """Texts, and which of them are copies. The near misses are about 0.65 similar."""
    chance = random.Random(0)
    originals = [chance.choices(alphabet, k=200) for _ in range(100)]
    copies = [[*each[:95], *chance.choices(alphabet), *each[96:]] for each in originals]
    misses = [[*each[:160], *chance.choices(alphabet, k=40)] for each in originals]
    texts = [space.join(each) for each in [*originals, *misses]]
    return [*texts, *(f"{space}, ".join(each).upper() + "!" for each in copies)], texts


@pytest.mark.parametrize("shards", [1, pytest.param(5, marks=pytest.mark.slow)])
def test_unique_finds_planted_copies_in_english_and_chinese(project, shards):
    english, chinese = (
        planted([f"word{i}" for i in range(2000)], " "),
        planted([chr(0x4E00 + i) for i in range(2000)], ""),
    )
    project.write("seed.jsonl", "".join(json.dumps({"key": text}) + "\n" for text in english[0] + chinese[0]))
    length = {"name": "length", "column_type": "expression", "expr": "{{ key | length }}"}
    project.define([length], 600, seed="seed.jsonl", shards=shards, keep={"unique": {"column": "key"}})
    project.run()

    assert project.column("key") == english[1] + chinese[1]


def test_a_duplicate_or_a_benchmarks_question_is_not_answered(project):
    long = "one two three four five six seven eight nine ten eleven twelve thirteen"
    questions = ["What is 12 * 7?", "what is 12*7", "What is 12 / 7?", f"Say {long.title()}!", long.removeprefix("one")]
    questions += ["Tell me: who wrote Hamlet, then?", "Yes or no?"]
    project.script(answers={f"k{i}": [text] for i, text in enumerate(questions)})
    problems = [[f"zero {long} fourteen"], ["Who wrote Hamlet then", "And when?"], ["yes"]]
    project.write("test.jsonl", "".join(json.dumps({"problem": turns}) + "\n" for turns in problems))
    keep = {"unique": "answer", "not_in": [{"column": "answer", "path": "test.jsonl", "field": "problem"}]}
    project.define([ANSWER, TITLE], 7, seed=project.keys(7), keep=keep)
    project.run()
    rules = {each["record"]: each["rule"] for each in filtered(project)}

    assert project.column("key") == ["k0", "k2", "k6"]
    assert rules == {1: "unique[0]", 3: "not_in[0]", 4: "not_in[0]", 5: "not_in[0]"}
    assert asked(project)["Title"] <= 4  # Record 1 may have been ahead of record 0.


def test_text_that_looks_like_a_number_or_json_is_still_text(project):
    answers = ["42", "3.50", "[1, 2]", "true", "Paris", "7"]
    project.script(answers={f"k{i}": [text] for i, text in enumerate(answers)})
    seed = [{"key": f"k{i}", "gold": text.replace("7", "8"), "meta": '{"n": "5"}'} for i, text in enumerate(answers)]
    project.write("seed.jsonl", "".join(json.dumps(row) + "\n" for row in seed))
    where = ["answer | trim == gold", "answer == gold", "answer | length > 1", "'sorry' not in answer"]
    where += ["meta.n > 3 and 1 + meta.n == 6 and meta.n in 'a 5' and meta.n == '5' and 'n' ~ meta.n == 'n5'"]
    project.define([ANSWER], 6, seed="seed.jsonl", keep={"where": [f"{{{{ {each} }}}}" for each in where]})
    project.run()

    assert project.column("answer") == answers[:5]


@pytest.mark.slow
def test_shards_that_stop_early_use_each_seed_row_before_any_again(project):
    project.define([TOPIC], 45_000, seed=project.keys(150), shards=3, keep={"rows": 150})
    project.run()

    assert len(set(project.column("key"))) == 150


def test_a_rule_that_fails_for_a_record_rejects_it(project):
    project.script(answers={"k0": ["5"], "k1": ["five"], "k2": ["1"]})
    project.define([ANSWER], 3, seed=project.keys(3), keep={"where": "{{ answer > 3 }}"})
    (failure,) = project.run(exit=1)["failures"]
    assert "record 1 (seed row 1) keeps failing, in the column `where[0]`" in failure["message"]

    project.result = project.plumb("accept")
    assert (project.result["rows"], project.result["totals"]["filtered_rows"]) == (1, 1)
    assert project.plumb("verify", project.result["run_dir"])["diagnostics"] == []


@pytest.mark.slow
def test_samplers_are_not_drawn_again_until_a_rule_can_judge_them(project):
    skipping = {**JUDGE, "skip": {"when": "{{ topic == 'a' }}"}}
    keep, invocation = {"where": at_least(1)}, {"max_rejected": 1}
    project.define([TOPIC, ANSWER, skipping], 40, seed=project.keys(40), keep=keep, invocation=invocation)
    assert "keep-doubtful" in [each["code"] for each in project.plumb("check", "run.yaml")["diagnostics"]]

    totals = project.run()["totals"]
    assert set(project.column("topic")) == {"b"}
    assert (totals["filtered_rows"], totals["rejected_rows"] > 5) == (0, True)


@pytest.mark.slow
def test_a_large_budget_allows_no_more_rejects(project):
    cut = [{"content": "cut", "finish_reason": "length"}]
    project.script(answers={f"k{i}": cut for i in range(0, 2000, 2)})
    project.define([ANSWER], 2000, seed=project.keys(2000), keep={"rows": 14})

    assert [each["cause"] for each in project.run(exit=1)["failures"]] == ["rows"]


@pytest.mark.slow
def test_a_top_up_continues_its_rows_without_resume_and_a_stopped_one_loses_none(project):
    project.write("seed.jsonl", "".join(json.dumps({"key": f"k{i % 40}"}) + "\n" for i in range(800)))
    keep, invocation = {"unique": "key", "rows": 38}, {"resume": "never"}
    project.define([ANSWER], 800, seed="seed.jsonl", shards=2, keep=keep, invocation=invocation)
    project.run()
    folder = Path(project.result["run_dir"])

    assert len(set(project.column("key"))) == 38
    assert min(json.loads(each.read_text())["kept"] for each in folder.rglob("attempt-0002/progress.json")) >= 19

    # The run as it was just after the top-up was ordered.
    first_merge = next(each for each in sorted(folder.glob("journal/*.outcome.json")) if "short" in each.read_text())
    later = [each for each in folder.glob("journal/0*") if each.name[:4] > first_merge.name[:4]]
    for path in (*later, *folder.glob("shards/*/winner.json")):
        path.unlink()
    for path in (*folder.glob("shards/*/attempts/attempt-000[2-9]"), folder / "merge-output"):
        shutil.rmtree(path)
    project.plumb("cancel")
    project.plumb("merge", "--incomplete", "some")
    assert json.loads((project.folder / "some/_INCOMPLETE.json").read_text())["missing"] == []


@pytest.mark.slow
def test_a_hopeless_run_stops_early_and_a_preview_foresees_it(project):
    keep = {"where": at_least(4), "rows": 4000}
    project.script(sleep=0.05)
    project.define(
        [ANSWER, JUDGE], 5000, seed=project.keys(5000), keep=keep, invocation={"model_concurrency": {"writer": 8}}
    )
    preview = project.plumb("preview", "run.yaml", "--rows=30")
    assert len(preview["rows"]) + len(preview["filtered"]) == 30
    assert preview["estimate"]["budget"] > 8000
    assert "yield" in [each["kind"] for each in preview["warnings"]]

    (failure,) = project.run(exit=1)["failures"]
    assert failure["cause"] == "yield"
    assert "that takes about `num_records: " in failure["message"]
    assert asked(project)["About"] < 600
    assert project.plumb("merge", "--incomplete", "some")["rows"] == project.result["rows"] > 0


@pytest.mark.slow
def test_a_budget_that_is_used_up_fails_with_its_cause(project):
    project.define([ANSWER], 12, seed=project.keys(12), shards=2, keep={"where": "{{ key < 'k5' }}", "rows": 8})
    (failure,) = project.run(exit=1)["failures"]

    assert failure["cause"] == "yield"
    assert failure["message"].startswith("7 of 12 records passed, so the budget of 12 records cannot give 8 rows")
    assert project.plumb("verify", project.result["run_dir"])["diagnostics"] == []


@pytest.mark.slow
def test_images_of_filtered_records_stay_out_of_the_dataset_and_come_back_with_a_looser_rule(project):
    painter = {**WRITER, "alias": "painter", "model": "imagen", "inference_parameters": {"generation_type": "image"}}
    picture = {"name": "picture", "column_type": "image", "model_alias": "painter", "prompt": "Paint {{ key }}"}

    def run(last, *words):
        keep = {"where": f"{{{{ picture | length > 0 and key <= '{last}' }}}}"}
        project.define([picture], 6, seed=project.keys(6), keep=keep, builder={"model_configs": [painter]})
        project.run(*words)
        files = {str(file.relative_to(project.dataset)) for file in project.dataset.rglob("*.png")}
        assert files == {path for paths in project.column("picture") for path in paths}
        return len(files), asked(project)["Paint"]

    assert run("k1") == (2, 6)
    assert run("k4", "--reuse=run.yaml") == (5, 0)


@pytest.mark.slow
def test_models_that_take_turns_reach_a_target_with_tries(project):
    project.script(random=True)
    models = [WRITER, {**WRITER, "alias": "judge", "model": "judge"}]
    keep = {"where": at_least(3), "tries": 2, "rows": 30}
    columns = [ANSWER, {**JUDGE, "model_alias": "judge"}, TITLE]
    project.define(columns, 100, seed=project.keys(100), keep=keep, builder={"model_configs": models})
    run = (project.folder / "run.yaml").read_text()
    project.write("run.yaml", run.replace("nodes: 1", "pool: one"))
    project.run()

    assert len(project.table()) == 30
    assert min(scores(project)) >= 3
    assert asked(project)["Title"] <= 36


MISTAKES = {
    "{{ verdikt.quality.score > 2 }}": "there is no column `verdikt`",
    "{{ verdict.qualty.score > 2 }}": "`verdict` has no field `qualty`",
    "{{ verdict.quality.score >= 5 }}": "no record can pass this",
    "{{ verdict.quality > 2 }}": "for every row, the rule cannot be judged",
    "{{ topic == 'c' }}": "`topic` is never `c`",
    "{{ topic == 'a' }} and {{ key == 'k1' }}": "it gives text",
    "{{ verdict }}": "it gives an object",
}


@pytest.mark.parametrize(
    ("keep", "causes"),
    [
        ({"where": list(MISTAKES)[1:]}, list(MISTAKES.values())[1:]),
        ({"where": [at_least(3), "{{ verdict.quality.score < 2 }}"]}, ["no record can meet all these conditions"]),
        (
            {"where": [next(iter(MISTAKES)), "{{ 1 > 0 }}", "{{ a b }}"], "unique": ["anser"]}
            | {"not_in": {"column": "answer", "path": "seed.jsonl", "field": "text"}},
            ["no column `verdikt`", "names no column", "not valid Jinja", "no column `anser`", "no column `text`"],
        ),
    ],
    ids=["rehearsed", "together", "form"],
)
def test_check_refuses_a_rule_that_cannot_work(project, keep, causes):
    project.define([TOPIC, ANSWER, JUDGE], 5, seed=project.keys(5), keep=keep)
    found = project.plumb("check", "run.yaml", exit=1)["diagnostics"]

    assert [cause for cause in causes if not any(cause in each["message"] for each in found)] == []
    assert len({each["path"] for each in found if each["severity"] == "error"}) == len(causes)
