"""Gives the words of a value, without regard to case, spacing and punctuation."""

import json
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

import regex

from .. import Json

WITHIN_WORDS = regex.compile(r"['\u2019\p{Cf}]")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
# Between digits these are words. Otherwise 12 * 7 and 12 / 7 would be the same.
OPERATOR = regex.compile(r"([-*/%])(?<=\d ?.)(?= ?\d)")


class Spacing(dict[int, str]):
    """For `str.translate`, which is several times as fast as a pattern: what each character becomes."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)[0]
        if WITHIN_WORDS.match(character):
            self[code] = ""
        elif kind not in "LNMS" or character == "`":
            self[code] = " "
        elif kind == "S" or UNSPACED.match(character):  # A word by itself.
            self[code] = f" {character} "
        else:
            self[code] = character
        return self[code]


SPACING = Spacing()


def of(value: Any) -> list[str]:
    """A list or an object has the words of its values."""
    parts = OPERATOR.split(unicodedata.normalize("NFKC", " ".join(texts_in(value))).casefold())
    parts[::2] = [part.translate(SPACING) for part in parts[::2]]
    return " ".join(parts).split()


def texts_in(value: Any) -> Iterator[str]:
    """A value gives the same before and after it is stored, which may sort its keys or turn it into JSON text."""
    value = parsed(value)
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        for each in value:
            yield from texts_in(each)
    elif value is not None:
        yield str(value)


def parsed(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def column_of(path: str, columns: Collection[str]) -> str:
    """`path` is a column, or a field of one such as `pair.question`."""
    return path if path in columns else path.partition(".")[0]


def at(path: str, values: Json) -> list[str]:
    """The words of a record's column or field. One that is missing has none."""
    return of(value_at(path, values))


def value_at(path: str, values: Json) -> Any:
    column = column_of(path, values)
    value = values.get(column)
    for field in path.removeprefix(column).split(".")[1:]:
        value = owner.get(field) if isinstance(owner := parsed(value), dict) else None
    return value


def texts(paths: Sequence[str], values: Json) -> list[str]:
    """What the job gets to compare."""
    return [" ".join(at(path, values)) for path in paths]
