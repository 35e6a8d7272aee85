"""Opens a seed's file as a stream of bytes, which is unpacked if the file's name says so."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import BinaryIO

import pyarrow as pa

from .. import Fault

Opener = Callable[[str], BinaryIO]
CODECS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}


def open_local(path: str) -> BinaryIO:
    return open(path, "rb")


def ending(path: str) -> str:
    """The ending that names the file's format, with that of its compression: `.jsonl.gz`."""
    name = PurePosixPath(path)
    return "".join(name.suffixes[-2:]) if name.suffix.lower() in CODECS else name.suffix


@contextmanager
def unpacked(path: str, opener: Opener = open_local) -> Iterator[BinaryIO]:
    codec = CODECS.get(PurePosixPath(path).suffix.lower())
    with opener(path) as file, reading(path):
        yield pa.CompressedInputStream(file, codec) if codec else file


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Reports damaged content. pyarrow's `OSError` for that has no number, unlike the error of a disk."""
    try:
        yield
    except (pa.ArrowInvalid, UnicodeDecodeError, OSError) as error:
        if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
            raise
        raise Fault(f"the seed `{path}` cannot be read: {error}") from None
