"""Tells a slip in a function, which would fail for any answer, from a failure that a placeholder may have caused."""

import dis
import inspect
import re
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NoReturn

import pandas as pd
import pydantic

from .. import Json
from ..engine import steps
from ..recipe import errors
from ..recipe.modules import is_local
from .findings import suggest

WRONG_CALL = re.compile(r"unexpected keyword argument|missing \d+ required|takes .* positional arguments? but")
CORRECT_IT = "correct the code"


@dataclass
class Failure:
    """Only a slip has `advice`. Any other message is just the error's type, since its text may hold a secret."""

    message: str
    advice: str
    file: str
    line: int


class Slip(Exception):
    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message)
        self.message, self.advice = message, advice


class Missing(Slip, KeyError):
    """The function may catch it as the `KeyError` that it would get in a job."""

    def __init__(self, key: object, message: str, advice: str) -> None:
        super().__init__(message, advice)
        self.key = key


class Row(dict[str, Any]):
    def __init__(self, values: Json, judge: "Judge") -> None:
        super().__init__(values)
        self.judge = judge

    def __missing__(self, name: str) -> NoReturn:
        raise self.judge.unknown_column(name, self)

    def get(self, name: str, default: Any = None) -> Any:
        """A column that is not made yet would silently give the default."""
        return self[name] if name in self or self.judge.is_undeclared(name) else default

    def copy(self) -> "Row":
        return Row(self, self.judge)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Models(dict[str, Any]):
    def __missing__(self, alias: str) -> NoReturn:
        advice = "list it there, in the decorator" + "".join(f", or use `{each}`" for each in self)
        raise Missing(alias, f"asks for the model `{alias}`, which is not among its `model_aliases`", advice)


@dataclass
class Judge:
    step: steps.Column
    function: Callable[..., Any]
    columns: Collection[str]
    is_guess: bool

    def is_undeclared(self, name: str) -> bool:
        return name in self.columns and name not in self.step.outputs

    def unknown_column(self, name: str, given: Collection[str]) -> Missing:
        if not self.is_undeclared(name):
            return Missing(name, f"reads `{name}`, which is not a column", suggest(str(name), list(given)))
        key = "required_columns" if self.step.config.column_type == "custom" else "target_columns"
        return Missing(name, f"reads the column `{name}`, but does not declare it", f"add it to `{key}`")

    def result(self, data: Any, before: set[str], result: Any) -> Any:
        """A function may leave its column unset for a placeholder. It would never set another one in its place."""
        name = self.step.name
        if not isinstance(result, dict | pd.DataFrame):
            if result is not None or name in data:
                advice = f"set `{name}` in its first argument, and return that"
                raise Slip(f"returns `{type(result).__name__}`, and not its first argument", advice)
        elif name not in result and (others := sorted(map(str, set(result.keys()) - before - set(self.step.outputs)))):
            raise Slip(f"sets `{others[0]}`, but its column is named `{name}`", "use one name for both")
        elif name not in result and not self.is_guess:
            raise Slip(f"does not set `{name}`", "set it in the first argument, and return that")
        return result

    def failure(self, error: BaseException, row: Json) -> Failure:
        """Data Designer wraps the function's error in its own, so this looks through the chain."""
        chain = [error]
        while errors.origin(chain[-1]) is None and (earlier := chain[-1].__cause__ or chain[-1].__context__):
            chain.append(earlier)
        cause = chain[-1]
        slip = self.slip(cause, row)
        if isinstance(slip, Missing) and self.is_guess and not self.is_written(slip.key, cause):
            slip = None  # The function may have taken the name from a placeholder.
        file, line = errors.origin(cause) or self.last_line()
        return Failure(slip.message if slip else type(cause).__name__, slip.advice if slip else "", file, line)

    def is_written(self, key: object, error: BaseException) -> bool:
        """Whether the key is a column's name, or stands in the code or in its parameters."""
        constants = [each for frame, _ in traceback.walk_tb(error.__traceback__) for each in frame.f_code.co_consts]
        parameters = repr(getattr(self.step.config, "generator_params", None))
        return key in self.columns or (isinstance(key, str) and (key in constants or repr(key) in parameters))

    def slip(self, error: BaseException, row: Json) -> Slip | None:
        if isinstance(error, Slip):
            return error
        if isinstance(error, pydantic.ValidationError) and error.title == "ValidationOutput":
            is_missing = any(each["type"] == "missing" for each in error.errors())
            return Slip("returns no column `is_valid`", "name the verdict's column `is_valid`") if is_missing else None
        if isinstance(error, AttributeError) and error.name == "to_dict" and errors.origin(error) is None:
            return Slip("returns no DataFrame", "return `pandas.DataFrame({'is_valid': ...})`")
        if isinstance(error, KeyError | AttributeError) and (given := self.input_frame(error)) is not None:
            name = error.name if isinstance(error, AttributeError) else error.args[0]
            if isinstance(name, str) and name.isidentifier() and name not in given:
                return self.unknown_column(name, given)
        if self.is_for_any_answer(error, row):
            advice = errors.advice_for(error) if isinstance(error, ModuleNotFoundError) else CORRECT_IT
            return Slip(f"fails with {errors.describe(error)}", advice)
        return None

    def is_for_any_answer(self, error: BaseException, row: Json) -> bool:
        if errors.origin(error) is None or isinstance(error, UnboundLocalError) or error.__context__:
            return False
        if isinstance(error, AttributeError) and error.obj is not None:
            is_given = any(error.obj is value for value in row.values() if isinstance(value, str))
            if is_given or isinstance(error.obj, ModuleType):
                return True
        return (
            isinstance(error, NameError | ImportError)
            or (isinstance(error, TypeError) and bool(WRONG_CALL.search(str(error))) and not self.unpacks(error))
            or (not self.is_guess and type(error) in (AttributeError, IndexError, TypeError, ZeroDivisionError))
        )

    def unpacks(self, error: BaseException) -> bool:
        """Whether the failed call has `*` or `**`, so that an answer may have given its arguments."""
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
        caller = [each for each in codes if is_local(each.co_filename)][-1]
        return any(each.opname == "CALL_FUNCTION_EX" for each in dis.get_instructions(caller))

    def input_frame(self, error: BaseException) -> list[str] | None:
        """The labels of the pandas object that has raised the error, if that is the function's input or a row of it."""
        declared = set(self.step.config.required_columns)
        for frame, _ in traceback.walk_tb(error.__traceback__):
            owner = frame.f_locals.get("self")
            if isinstance(owner, pd.DataFrame | pd.Series) and frame.f_code.co_name in ("__getitem__", "__getattr__"):
                labels = list(map(str, owner.keys()))
                return labels if declared and declared <= set(labels) else None
        return None

    def last_line(self) -> tuple[str, int]:
        """Where the function returns. A callable object or a partial function has no lines."""
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        if code is None:
            return "", 0
        line = returned = code.co_firstlineno
        starts = dict(dis.findlinestarts(code))
        for instruction in dis.get_instructions(code):
            line = starts.get(instruction.offset) or line
            returned = line if instruction.opname.startswith("RETURN_") else returned
        return code.co_filename, returned
