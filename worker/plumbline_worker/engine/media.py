"""Gives a model the images and sounds that are in a row as bytes, which is how the `datasets` library stores them.

Such a value has `bytes` and `path`. Data Designer itself knows only text: Base64, an address or a path.
"""

import base64
import functools
import io
import mimetypes
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .. import Json, wire
from ..attachments import IMAGE_NAME
from .internals import original, replace

# By the file's first bytes.
MEDIA_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "audio/wav": rb"RIFF....WAVE",
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "audio/flac": rb"fLaC",
    "audio/ogg": rb"OggS",
    "video/quicktime": rb"....ftypqt",
    "video/mp4": rb"....ftyp",
    "video/webm": rb"\x1a\x45\xdf\xa3",
}
# OpenAI's own block for audio has no other formats. vLLM takes the others as a `data:` address.
OPENAI_AUDIO = ("audio/wav", "audio/mpeg")
# A row of one of our own datasets names its image by a path from the dataset's folder.
OWN_IMAGE = re.compile(r"images/.*/" + IMAGE_NAME.pattern)
seed_folders: list[Path] = []


def install(seed_files: Sequence[wire.SeedFile]) -> None:
    # The parts are at the top of a dataset's folder, or in its `data`.
    seed_folders[:] = [folder for file in seed_files[:1] for folder in Path(file["path"]).parents[:2]]
    replace_builders()


@functools.cache
def replace_builders() -> None:
    from data_designer.config.models import AudioContext, ImageContext, VideoContext

    for kind in (ImageContext, AudioContext, VideoContext):
        replace(kind, "_build_context", taking_bytes(original(kind, "_build_context")))


def taking_bytes(build: Callable[..., Json]) -> Callable[..., Json]:
    def building(context: Any, value: Any, **options: Any) -> Json:
        if not isinstance(value, str):
            return block(context.modality.value, value)
        for folder in seed_folders if OWN_IMAGE.fullmatch(value) else ():
            if (folder / value).exists():
                return block(context.modality.value, (folder / value).read_bytes())
        return build(context, value, **options)

    return building


def block(modality: str, value: Any) -> Json:
    from data_designer.config.utils import media_helpers

    content, path = (value.get("bytes"), value.get("path")) if isinstance(value, dict) else (value, None)
    if content is None and media_helpers.is_media_url(path):
        return dict(media_helpers.get_media_url_context(modality, path))
    if content is None and path:
        content = Path(path).read_bytes()
    elif isinstance(content, str):  # JSON has bytes as Base64.
        content = base64.b64decode(content, validate=True)
    if not isinstance(content, bytes) or not content:
        raise ValueError(f"the value has no {modality}: it is neither text, nor bytes, nor `bytes` and `path`")
    media_type, content = with_type(modality, content, path)
    data = base64.b64encode(content).decode()
    if modality == "audio" and media_type not in OPENAI_AUDIO:
        return dict(media_helpers.get_media_url_context(modality, f"data:{media_type};base64,{data}"))
    return dict(media_helpers.get_media_base64_context(modality, media_type, data))


def with_type(modality: str, content: bytes, path: str | None) -> tuple[str, bytes]:
    """An image in a format that servers do not take, such as TIFF, becomes a PNG."""
    for media_type, start in MEDIA_TYPES.items():
        if media_type.startswith(modality) and re.match(start, content, re.DOTALL):
            return media_type, content
    if modality == "image":
        return "image/png", as_png(content)
    if (named := mimetypes.guess_type(path or "")[0] or "").startswith(modality):
        return named, content
    raise ValueError(f"the bytes are in no known {modality} format")


def as_png(content: bytes) -> bytes:
    import PIL.Image

    try:
        image = PIL.Image.open(io.BytesIO(content))
    except PIL.UnidentifiedImageError:
        raise ValueError("the bytes are in no known image format") from None
    (image.convert("RGB") if image.mode in ("CMYK", "YCbCr") else image).save(png := io.BytesIO(), "PNG")
    return png.getvalue()
