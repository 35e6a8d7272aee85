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


def parsed(files: Sequence[wire.SeedFile], opener: Opener) -> Iterator[Json]:
    """Yields the parser's lines. A file that differs from its `sha256` is refused after its last row."""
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
                message = json.loads(line)
                if "error" in message:
                    sending.result()  # A failed read looks like a cut file to the parser, but may pass.
                    raise Fault(message["error"])
                yield message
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
