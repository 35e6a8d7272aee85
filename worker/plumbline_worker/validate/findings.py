"""Describes a fault in a builder, with the path to the key that causes it."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .. import Json, wire

Steps = list[int | str]
ROW_ID = "_internal_row_id"  # Data Designer adds this column for its own use.


def finding(
    steps: Steps,
    message: object,
    advice: str = "",
    *,
    is_error: bool = True,
    word: str = "",
    code: wire.Code | None = None,
    about: wire.Subject = "builder",
) -> wire.Finding:
    """`word` is what to mark in a template.

    `code` names a finding that the run file may allow. Such a finding stops no other check.
    """
    words = re.sub(r"[^\w\s!-~]", "", str(message)).split()  # Data Designer's messages start with an emoji.
    return {
        "about": about,
        "path": steps,
        "message": " ".join(words).rstrip("."),
        "help": advice,
        "is_error": is_error and not code,
        "word": word,
        "code": code,
        "deployment": None,
        "file": None,
        "line": 0,
    }


def suggest(name: str, known: Sequence[str]) -> str:
    known = [each for each in known if each != ROW_ID]
    close = difflib.get_close_matches(name, known, n=1)
    if close and not close[0].replace("-", "_").isidentifier():
        return f"a template cannot name `{close[0]}`: rename that column, with only letters, digits and `_`"
    return f"did you mean `{close[0]}`?" if close else "use one of " + ", ".join(f"`{each}`" for each in sorted(known))


def path_for_error(message: str, config: Json) -> Steps:
    for index, column in enumerate(config["columns"]):
        if repr(column["name"]) in message:
            return ["columns", index, "name"]
    return ["seed_config"] if config.get("seed_config") else []


def has_error(findings: Iterable[wire.Finding]) -> bool:
    return any(each["is_error"] for each in findings)


def besides(known: Sequence[wire.Finding], findings: Iterable[wire.Finding]) -> Iterator[wire.Finding]:
    """Leaves out each warning at a place where a fault is known."""
    return (each for each in findings if each["is_error"] or all(each["path"] != it["path"] for it in known))


def key_named_in(message: str, node: Any) -> Steps:
    """Returns the path to the key or value that the error message quotes, or an empty path if it quotes none."""

    def says(word: object) -> bool:
        return isinstance(word, str) and bool(word) and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", message))

    by_value = (steps for steps, value in below(node) if says(value))
    by_key = (steps for steps, _ in below(node) if says(steps[-1]))
    return next(by_value, next(by_key, []))


def below(node: Any) -> Iterator[tuple[Steps, Any]]:
    """Yields every nested value with its path, innermost first."""
    for step, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield from (([step, *steps], inner) for steps, inner in below(value))
        yield [step], value
