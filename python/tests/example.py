"""Runs the example notebook in a real kernel, and then more cells. `.ci/package-test` runs it in an empty folder."""

from pathlib import Path

import nbformat
import plumbline
from nbclient import NotebookClient

AFTERWARDS = """
import threading

assert list(run.load_dataset().title) == ["Tides of the Moon!", "Sand Dunes!", "Sea Ice!"]
planned = plumbline.plan(builder, output={"layout": "hub"}, **settings)
assert (planned["run_id"], planned["invocation"]["authored"]["resume"]) == (run.id, "if_possible")

def build(function):
    return dd.DataDesignerConfigBuilder().add_column(
        dd.SamplerColumnConfig(name="id", sampler_type="uuid", params={})
    ).add_column(dd.CustomColumnConfig(name="x", generator_function=dd.custom_column_generator()(function)))

guard = threading.Lock()
try:
    plumbline.check(build(lambda row: {**row, "x": guard.locked()}), num_records=1)
except plumbline.RefusedError as error:
    assert str(error).startswith("`guard` cannot be copied"), error
else:
    raise AssertionError("a lock was copied")

def waiting(seconds):
    def wait(row):
        import time
        time.sleep(seconds)
    return wait

slow = plumbline.create(build(waiting(600)), name="slow", num_records=1, client={"cpus": 1}, wait=False)
assert slow.status().state in ("queued", "running") and slow.cancel().state == "cancelled"
try:
    slow.wait()
except plumbline.RunFailedError as error:
    assert error.run.id == slow.id
else:
    raise AssertionError("a cancelled run has a dataset")
"""

notebook = nbformat.read(Path(__file__).parents[2] / "examples/notebook.ipynb", as_version=4)
notebook.cells[-1:-1] = [nbformat.v4.new_code_cell("print(run.id, end='')")]
notebook.cells.append(nbformat.v4.new_code_cell(AFTERWARDS))
NotebookClient(notebook, timeout=300).execute()
assert "4/4" in str(notebook.cells[7].outputs), "there is no progress bar"

run = plumbline.get_run(notebook.cells[-3].outputs[0].text)
assert (run.state, len(run.wait().load_dataset()), run.totals["requests"]) == ("succeeded", 3, 0)
assert [(each["record"], each["column"]) for each in run.rejected] == [(2, "title")]
assert "the topic is empty" in run.rejected[0]["message"]
