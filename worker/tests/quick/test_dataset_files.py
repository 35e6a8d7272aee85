"""What the files of a dataset have, and what they must not have."""

import errno
import os

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plumbline_worker import download, output, survivors

FRAME = pandas.DataFrame({"label": ["a", "b", "a", "b"], "score": [1, 2, 3, 4]})


@pytest.mark.parametrize(
    ("process", "expected"),
    [
        (lambda rows: rows.head(2).assign(split="train"), [0, 1]),
        (lambda rows: rows[rows.score > 2].reset_index(drop=True), [2, 3]),
        (lambda rows: rows.sort_values("label", kind="stable", ignore_index=True), [0, 2, 1, 3]),
        (lambda rows: pandas.concat([rows.tail(1)] * 2, ignore_index=True), [3, 3]),
        (lambda rows: rows[rows.score > 2][["label"]], [2, 3]),
        (lambda rows: rows[rows.score > 2][["label"]].reset_index(drop=True), None),
        (lambda rows: pandas.DataFrame({"total": [10]}), None),
    ],
)
def test_rows_that_a_processor_keeps_are_traced_or_not_guessed(process, expected):
    assert survivors.origins(survivors.cells_of(FRAME), process(FRAME)) == expected


def test_images_go_with_their_rows(tmp_path):
    kept, removed = (tmp_path / f"images/a/{digit * 8}-0000-4000-8000-000000000000.png" for digit in "12")
    kept.parent.mkdir(parents=True)
    for file in (kept, removed):
        file.touch()
    survivors.remove_unnamed_images(tmp_path, [pa.table({"a": [[str(kept.relative_to(tmp_path))]]})])
    assert list(kept.parent.iterdir()) == [kept]


def test_metadata_of_a_seed_is_kept_unless_it_names_a_path(tmp_path):
    kept = {b"licence": b"https://example.org/a/b", b"huggingface": b'{"type": "image/png"}'}
    paths = {b"source": b"/home/ada/in.csv", b"info": b'{"from": "file:///data/x/y"}', b"note": b"read ~/a/b"}
    output.write(iter([pa.table({"a": [1]})]), tmp_path, kept | paths)
    assert pq.read_schema(tmp_path / output.FILE).metadata.keys() == {*kept, b"pandas"}


def test_full_quota_during_a_download_is_not_a_failed_connection():
    def explained(number):
        return download.explain(RuntimeError(f"Task error: IO Error: words (os error {number})"))

    assert explained(errno.EDQUOT).args[0] == os.strerror(errno.EDQUOT)
    assert "HF_HUB_CACHE" in explained(errno.EDQUOT).advice and explained(errno.ECONNRESET).kind == "temporary"
