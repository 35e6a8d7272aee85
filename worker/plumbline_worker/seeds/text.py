"""Gets the rows of CSV and JSON files from Plumbline's one parser, which is in Java. `SeedPipe` describes the lines."""

import json
import os
import subprocess
import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

from .. import Fault, Json, wire
from .streams import Opener

PLUMB = Path(__file__).parents[3] / "plumb"
BLOCK_BYTES = 1 << 16
MOST_KEPT_BYTES = 8 << 20


class Parsed:
    """The parser's lines, which may be read many times. A small seed is parsed once, since Java is slow to start."""

    def __init__(self, files: Sequence[wire.SeedFile], opener: Opener) -> None:
        self.files, self.opener = files, opener
        self.kept: list[bytes] | None = None

    def __iter__(self) -> Iterator[Json]:
        return map(json.loads, self.parse() if self.kept is None else self.kept)

    def parse(self) -> Iterator[bytes]:
        kept, size = [], 0
        for line in lines_of(self.files, self.opener):
            if (size := size + len(line)) <= MOST_KEPT_BYTES:
                kept.append(line)
            yield line
        self.kept = kept if size <= MOST_KEPT_BYTES else None


def lines_of(files: Sequence[wire.SeedFile], opener: Opener) -> Iterator[bytes]:
    """A file that differs from its `sha256` is refused after its last row."""
    command = [str(PLUMB), "--inside", "seed-rows"]
    with (
        subprocess.Popen(command, BLOCK_BYTES, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parser,
        ThreadPoolExecutor(1) as thread,
    ):
        assert parser.stdin and parser.stdout
        sending = thread.submit(send, files, opener, parser.stdin)
        try:
            for line in parser.stdout:
                if not line.endswith(b"\n"):
                    break  # The parser was killed.
                if line.startswith(b'{"error"'):
                    sending.result()  # A failed read looks like a cut file to the parser, but may pass.
                    raise Fault(json.loads(line)["error"])
                yield line
            sending.result()
            if parser.wait():
                raise RuntimeError(f"the seed's parser ended with the status {parser.returncode}")
        finally:
            parser.kill()


def send(files: Sequence[wire.SeedFile], opener: Opener, pipe: IO[bytes]) -> None:
    # The parser closes the pipe when it refuses a file.
    with suppress(BrokenPipeError), pipe, tarfile.open(fileobj=pipe, mode="w|", bufsize=BLOCK_BYTES) as archive:
        for file in files:
            with opener(file["path"]) as content:
                entry = tarfile.TarInfo("seed")
                entry.size = content.seek(0, os.SEEK_END)
                entry.pax_headers = {"seed": file["path"]} | ({"sha256": file["sha256"]} if file.get("sha256") else {})
                content.seek(0)
                archive.addfile(entry, content)
