"""Finds the job's secrets in text and in values. The job decides what is a secret, and gives the patterns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import wire


@dataclass(frozen=True)
class Secret:
    variable: str
    pattern: re.Pattern[str]
    spoils_data: bool


_secrets: list[Secret] = []


def use(patterns: Sequence[wire.SecretPattern]) -> None:
    global _secrets
    _secrets = [Secret(each["variable"], re.compile(each["pattern"]), each["spoils_data"]) for each in patterns]


def scrub(text: str, *, is_data: bool = False) -> str:
    """Data keeps a short key that is also a word, such as `test` or `postgres`."""
    for secret in _secrets:
        if not (is_data and not secret.spoils_data and secret.pattern.pattern.isalpha()):
            text = secret.pattern.sub("[secret]", text)
    return text


def scrub_value(value: Any) -> Any:
    """Scrubs each text in a JSON value."""
    if isinstance(value, dict):
        return {scrub_value(key): scrub_value(each) for key, each in value.items()}
    if isinstance(value, list):
        return [scrub_value(each) for each in value]
    return scrub(value, is_data=True) if isinstance(value, str) else value


def objection(value: Any) -> str | None:
    """Why the value cannot be stored, if it holds a secret."""
    for text in texts_in(value):
        for secret in _secrets:
            if secret.spoils_data and secret.pattern.search(text):
                return f"holds the value of `{secret.variable}`; if that is no secret, list its name in `not_secret`"
    return None


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        yield value.decode(errors="replace")
    elif isinstance(value, Mapping):
        yield from texts_in([*value, *value.values()])
    elif isinstance(value, list | tuple | set):
        for each in value:
            if not isinstance(each, int | float):  # An embedding has thousands.
                yield from texts_in(each)
    elif hasattr(value, "tolist"):
        yield from texts_in(value.tolist())
