"""The main job from end to end, judged by its rows and by what the server was asked."""

import json

from conftest import ANSWER, WRITER
from server import plain_answer


def test_each_record_has_its_own_seed_row_and_answer(project):
    # No column uses the second model, so neither its provider nor its key is needed.
    project.define([ANSWER], 11, seed=project.keys(11), shards=3)
    project.builder["model_configs"] = [WRITER, {"alias": "nvidia-text", "model": "a", "provider": "nvidia"}]
    project.write("builder.yaml", json.dumps(project.builder))
    assert "nvidia" not in project.text("plan", "run.yaml")
    project.run()

    keys = [f"k{i}" for i in range(11)]
    prompts = [f"About <<{key}>>" for key in keys]
    assert project.column("key") == keys
    assert project.column("answer") == [plain_answer(prompt, "") for prompt in prompts]
    assert sorted(each["prompt"] for each in project.requests()) == sorted(prompts)
    project.assert_totals_are_the_servers()
