"""Times `plumb plan` on an unchanged Python recipe, beside the same builder as a file."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from timing import PLUMB, once, race, row

RECIPE = """
import data_designer.config as dd
from helper import TOPICS

def build_config():
    builder = dd.DataDesignerConfigBuilder()
    builder.add_column(dd.SamplerColumnConfig(name="topic", sampler_type="category", params={"values": TOPICS}))
    return builder.add_column(dd.ExpressionColumnConfig(name="question", expr="Why {{ topic }}?"))
"""


def lock(folder: Path, name: str, source: str) -> list[str]:
    invocation = {"num_records": 1000, "dataset_name": "rows"}
    run = {"schema_version": 1, "name": name, "builder": {"source": source}, "invocation": invocation}
    (folder / f"{name}.json").write_text(json.dumps(run | {"client": {"cpus": 1}}))
    command = [PLUMB, "plan", f"{name}.json"]
    for _ in range(2):
        time.sleep(1)  # What has only just changed is not remembered.
        once(command, folder)
    return command


def main(folder: Path) -> None:
    (folder / "recipe.py").write_text(RECIPE)
    (folder / "helper.py").write_text("TOPICS = ['tides', 'dunes']")
    python = lock(folder, "python", "recipe.py")
    (folder / "builder.yaml").write_text(
        json.dumps(json.loads((folder / "python.lock.json").read_text())["recipe"]["builder"])
    )
    recipe, yaml = race({"recipe": python, "yaml": lock(folder, "yaml", "builder.yaml")}, folder, 15).values()
    row(recipe, yaml, f"{recipe.seconds / yaml.seconds:.2f}x the time")


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
