"""Images and sounds that a seed has as bytes."""

import base64
import io
from collections import Counter

import PIL.Image
import pyarrow as pa
import pytest
from plumbline_worker.engine import media
from plumbline_worker.validate.seed import media_findings


def picture(kind):
    PIL.Image.new("RGB", (2, 2), "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


def source(media_type, content):
    return {"type": "base64", "media_type": media_type, "data": base64.b64encode(content).decode()}


def test_each_form_of_a_picture_is_sent_with_its_own_type(tmp_path):
    import data_designer.config as dd

    media.install([])
    jpeg = picture("JPEG")
    (tmp_path / "a").write_bytes(jpeg)
    text = base64.b64encode(jpeg).decode()
    values = [jpeg, {"bytes": jpeg, "path": "a.png"}, {"bytes": text}, {"bytes": None, "path": str(tmp_path / "a")}]
    blocks = dd.ImageContext(column_name="photo").get_contexts({"photo": [*values, {"bytes": picture("TIFF")}]})
    assert [each["source"] for each in blocks] == [source("image/jpeg", jpeg)] * 4 + [
        source("image/png", picture("PNG"))
    ]


def test_image_of_one_of_our_datasets_is_found_from_its_folder(tmp_path):
    import data_designer.config as dd

    path = "images/picture/0a/0a1b2c3d-0000-4000-8000-000000000000.png"
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_bytes(picture("PNG"))
    media.install([{"path": str(tmp_path / "data/part-00000.parquet")}])
    (block,) = dd.ImageContext(column_name="picture").get_contexts({"picture": [path]}, base_path="/nowhere")
    assert block["source"] == source("image/png", picture("PNG"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"RIFF\n\0\0\0WAVE", source("audio/wav", b"RIFF\n\0\0\0WAVE")),
        (b"ID3", source("audio/mpeg", b"ID3")),
        (b"fLaC", {"type": "url", "url": "data:audio/flac;base64,ZkxhQw=="}),
    ],
)
def test_sound(content, expected):
    import data_designer.config as dd

    media.install([])
    (block,) = dd.AudioContext(column_name="clip").get_contexts({"clip": {"bytes": content, "path": None}})
    assert block == {"type": "audio", "source": expected}


@pytest.mark.parametrize(("other", "is_error"), [(b"text", True), (picture("PNG"), False)])
def test_column_without_any_picture_is_refused_before_the_job(other, is_error):
    config = {"columns": [{"multi_modal_context": [{"modality": "image", "column_name": "photo"}]}]}
    rows = pa.table({"photo": [{"bytes": None, "path": "gone.png"}, {"bytes": other, "path": None}]})
    (found,) = media_findings(config, rows, [0, 1], Counter())
    assert found["is_error"] == is_error and "row 0 of the seed" in found["message"]
