"""Reads JSON Lines, one JSON list, or JSON objects that span several lines. Only one row at a time is in memory."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from .. import Fault

BLOCK_CHARACTERS = 1 << 20
SPACE = re.compile(r"[ \t\r\n]*")


def rows(file: BinaryIO, path: str) -> Iterator[tuple[str, Any]]:
    """Yields each row with its location, for messages."""
    text = Text(io.TextIOWrapper(file, "utf-8-sig"), path)
    while text.peek():
        if not text.skip("["):
            yield f"line {text.line()} of `{path}`", text.value()
            continue
        item = 0
        while not text.skip("]"):
            item += 1
            yield f"item {item} of `{path}`", text.value()
            text.skip(",")


class Text:
    """A position in a file's text, and the block of text around it."""

    def __init__(self, file: io.TextIOWrapper, path: str) -> None:
        self.file, self.path = file, path
        self.block, self.position = "", 0
        self.lines, self.counted = 1, 0
        self.decoder = json.JSONDecoder()

    def line(self) -> int:
        self.lines += self.block.count("\n", self.counted, self.position)
        self.counted = self.position
        return self.lines

    def read_more(self) -> bool:
        self.line()
        rest = self.block[self.position :]
        more = self.file.read(max(BLOCK_CHARACTERS, len(rest)))
        self.block, self.position, self.counted = rest + more, 0, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space. Empty at the end."""
        while True:
            self.position = self.after_space(self.position)
            if self.position < len(self.block) or not self.read_more():
                return self.block[self.position : self.position + 1]

    def after_space(self, position: int) -> int:
        return SPACE.match(self.block, position).end()  # type: ignore[union-attr]

    def skip(self, character: str) -> bool:
        is_next = self.peek() == character
        self.position += is_next
        return is_next

    def value(self) -> Any:
        while True:
            try:
                value, self.position = self.decoder.raw_decode(self.block, self.position)
                return value
            except json.JSONDecodeError as error:
                line = self.line() + self.block.count("\n", self.position, error.pos)
                if not self.remove_trailing_comma(error.pos) and not self.read_more():
                    raise Fault(f"line {line} of `{self.path}` is not valid JSON: {error.msg}") from None

    def remove_trailing_comma(self, error: int) -> bool:
        """Data Designer's own reader allows one. Python's error points at the comma or after it, by its version."""
        comma = self.block.rfind(",", self.position, error + 1)
        closing = self.after_space(comma + 1)
        is_trailing = comma >= 0 and error <= closing and self.block.startswith(("]", "}"), closing)
        if is_trailing:
            self.block = self.block[:comma] + self.block[comma + 1 :]
        return is_trailing
