"""Opens a seed's file as a stream of bytes, and reports one that is damaged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import BinaryIO

import pyarrow as pa

from .. import Fault

Opener = Callable[[str], BinaryIO]
COMPRESSIONS = (".gz", ".gzip", ".zst", ".zstd")
TEXT_FORMATS = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}
FORMATS = {".parquet": "parquet"} | {
    ending + packing: form for ending, form in TEXT_FORMATS.items() for packing in ("", *COMPRESSIONS)
}


def open_local(path: str) -> BinaryIO:
    return open(path, "rb")


def ending(path: str) -> str:
    """The ending that names the file's format, with that of its compression: `.jsonl.gz`."""
    name = PurePosixPath(path)
    return "".join(name.suffixes[-2:]) if name.suffix.lower() in COMPRESSIONS else name.suffix


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Reports damaged content. pyarrow's `OSError` for that has no number, unlike the error of a disk."""
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
            raise
        raise Fault(f"the seed `{path}` cannot be read: {error}") from None
