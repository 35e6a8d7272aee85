"""Reports what goes wrong in a recipe on the user's own file and line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import Fault, wire
from ..failures import one_line
from .modules import is_local


class RecipeError(Fault):
    """`key` names the key of the run file's `builder` that is at fault, if the code is not."""

    def __init__(
        self, message: str, advice: str, *, code: wire.Code = "recipe-failed", key: str = "", line: int = 0
    ) -> None:
        super().__init__(message, advice)
        self.code, self.key = code, key
        self.file, self.line = "", line

    def __str__(self) -> str:
        return f"{self.args[0]} ({self.file}, line {self.line})" if self.line else str(self.args[0])

    def report(self) -> wire.FaultEvent:
        return {
            **super().report(),
            "in_recipe": {"code": self.code, "key": self.key, "file": self.file, "line": self.line},
        }


@contextmanager
def explained(main: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as cause:
        error = cause if isinstance(cause, RecipeError) else RecipeError(describe(cause), advice_for(cause))
        error.file, error.line = origin(cause) or (str(main), error.line)
        raise error from None


def origin(error: BaseException) -> tuple[str, int] | None:
    """The innermost line of the user's own code that led to the error."""
    if isinstance(error, SyntaxError) and error.filename and is_local(error.filename):
        return error.filename, error.lineno or 1
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next(((file, line) for file, line in reversed(frames) if is_local(file)), None)


def where(error: BaseException) -> str:
    """The origin, to end a message with."""
    place = origin(error)
    return f" ({Path(place[0]).name}, line {place[1]})" if place else ""


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"the recipe exits with `{error.code}` before it gives a builder"
    if (pydantic := sys.modules.get("pydantic")) and isinstance(error, pydantic.ValidationError):
        details = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in error.errors()[:3])
        return f"{error.title} refuses {'; '.join(details)}".replace("``: ", "this: ")
    return f"{type(error).__name__}: {one_line(str(error.msg if isinstance(error, SyntaxError) else error))}"


def advice_for(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return "if it is a package on PyPI, " + line_to_add(error.name.partition(".")[0])
    if isinstance(error, SystemExit):
        return "give its options under `builder.arguments`, or name a function, as in `recipe.py:build_config`"
    return "correct the code, or the `builder.arguments` that it gets"


def line_to_add(requirement: str) -> str:
    return f'add `client: {{dependencies: {{requirements: ["{requirement}"]}}}}` to the run file'
