"""The files that saved rows name for a prompt's images, sounds and videos."""

import json
import os
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plumbline_worker import context_times
from plumbline_worker.rows import DROPPED_FOLDER, aside


def latest(folder, cells, name="picture"):
    pq.write_table(pa.table({name: cells}), folder / "rows.parquet")
    return context_times.latest("picture", [[str(folder / "rows.parquet")]])


@pytest.mark.parametrize("name", ["picture", aside(DROPPED_FOLDER, "picture")])
@pytest.mark.parametrize(
    "form", [str, lambda path: [f"file://{path}"], lambda path: json.dumps([os.path.basename(path)])]
)
def test_latest_file_is_found_however_a_row_names_it(tmp_path, monkeypatch, form, name):
    monkeypatch.chdir(tmp_path)
    for file in ("a.png", "c.mp4", "b.wav"):
        time.sleep(0.02)  # The times of files are coarse.
        (tmp_path / file).write_text("")
    cells = [None, *(form(tmp_path / file) for file in ("a.png", "b.wav", "c.mp4"))]
    assert latest(tmp_path, cells, name)["path"] == str(tmp_path / "b.wav")


def test_only_inline_data_and_readable_files_are_proved(tmp_path):
    assert latest(tmp_path, ["data:image/png;base64,AAAA", "AA/A=="]) == {"nanos": 0, "path": "", "doubt": None}
    assert "gone.png" in latest(tmp_path, [str(tmp_path / "gone.png")])["doubt"]
    assert "addresses" in latest(tmp_path, ["https://example.org/a.png"])["doubt"]
    assert "not kept" in latest(tmp_path, ["a.png"], "other")["doubt"]
