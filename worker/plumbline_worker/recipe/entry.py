"""Gets the builder from a recipe: from one of its functions, or from the script's own call of `create`."""

import importlib
import inspect
import json
import sys
import typing
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TypeVar
from unittest.mock import patch

from .. import Json
from ..engine import designer
from ..validate.findings import suggest
from .choosing import NAME_A_FUNCTION, SCRIPT, USUAL_NAMES
from .errors import RecipeError
from .workflows import Given, given, is_workflow

T = TypeVar("T")


class Created(BaseException):
    """Stops a script where it would start to generate. `except Exception` in the script does not catch it."""

    def __init__(self, result: Any) -> None:
        self.result = result


def load_data_designer() -> None:
    designer.load_library()
    from data_designer.config.default_model_settings import resolve_seed_default_model_settings

    resolve_seed_default_model_settings()


def call(
    name: str, function: str, arguments: str, readers: Sequence[str], stage: int | None, then: Callable[[Given], T]
) -> T:
    """Gives the builder to `then` while the recipe's temporary files still exist. `arguments` is a JSON object."""
    from data_designer.interface import DataDesigner
    from data_designer.interface.composite_workflow import CompositeWorkflow

    def create(engine: Any, config_builder: Any, **_: object) -> NoReturn:
        if function != SCRIPT:
            advice = f"run the file as a script, with `source: {name}.py:{SCRIPT}`"
            raise RecipeError(f"the recipe starts to generate before `{function}` has returned a builder", advice)
        require_named_readers(engine, readers)
        raise Created(then(given(config_builder, stage)))

    def preview(*_: object, **__: object) -> NoReturn:
        raise RecipeError("the recipe calls `preview`, and no model is served while it is read", NAME_A_FUNCTION)

    def run(workflow: Any, **_: object) -> NoReturn:
        create(workflow._data_designer, workflow)

    with (
        patch.object(DataDesigner, "create", create),
        patch.object(DataDesigner, "preview", preview),
        patch.object(CompositeWorkflow, "run", run),
    ):
        try:
            values = json.loads(arguments)
            result = run_script(name, values) if function == SCRIPT else run_function(name, function, values)
            return then(given(result, stage))
        except Created as created:
            return typing.cast(T, created.result)


def run_script(name: str, arguments: Json) -> Any:
    """Returns only if the script never calls `create`."""
    import data_designer.config as dd

    spec = find_spec(name)
    assert spec and spec.loader
    module = sys.modules[name] = sys.modules[SCRIPT] = module_from_spec(spec)
    module.__name__, sys.argv = SCRIPT, [str(spec.origin), *options(arguments)]
    spec.loader.exec_module(module)
    builders = {id(each): each for each in vars(module).values() if is_workflow(each)} or {
        id(each): each for each in vars(module).values() if isinstance(each, dd.DataDesignerConfigBuilder)
    }
    if len(builders) != 1:
        raise RecipeError(f"the recipe has no `{USUAL_NAMES[1]}` function, and never calls `create`", NAME_A_FUNCTION)
    return builders.popitem()[1]


def options(arguments: Json) -> Iterator[str]:
    for key, value in arguments.items():
        if value is not None and value is not False:
            yield key if key.startswith("-") else "--" + key.replace("_", "-")
            yield from map(str, value if isinstance(value, list) else [] if value is True else [value])


def run_function(name: str, function: str, arguments: Json) -> Any:
    import data_designer.config as dd

    sys.argv = [name]
    target = member(importlib.import_module(name), function, "source")
    if not callable(target) and arguments:
        raise wrong_argument(f"`{function}` is not a function, so it takes no arguments", "remove `arguments`")
    builder = target(**converted(target, arguments)) if callable(target) else target
    if not isinstance(builder, dd.DataDesignerConfigBuilder) and not is_workflow(builder):
        cause = f"`{function}` gives `{type(builder).__name__}`, and not a `DataDesignerConfigBuilder`"
        raise RecipeError(cause, "return the builder from it, or name another function", key="source")
    return builder


def member(module: ModuleType, name: str, key: str) -> Any:
    if not hasattr(module, name):
        own = [each for each, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        advice = suggest(name, own) if own else "define it there"
        raise RecipeError(f"`{Path(str(module.__file__)).name}` has no `{name}`", advice, key=key)
    return getattr(module, name)


def converted(function: Callable[..., Any], arguments: Json) -> Json:
    """Turns each value into its parameter's type, such as a `Path`, an enum or a Pydantic model."""
    every = inspect.signature(function).parameters.values()
    named = {each.name: each for each in every if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)}
    title = getattr(function, "__name__", "the function")
    for name in arguments:
        if name not in named and not any(each.kind == each.VAR_KEYWORD for each in every):
            advice = suggest(name, list(named)) if named else "remove it"
            raise wrong_argument(f"`{title}` has no parameter `{name}`", advice, name)
    if missing := [name for name, each in named.items() if each.default is each.empty and name not in arguments]:
        example = ", ".join(f"{name}: ..." for name in missing)
        cause = f"`{title}` needs {', '.join(f'`{name}`' for name in missing)}"
        raise wrong_argument(
            cause, f"add `arguments: {{{example}}}` to `builder`, or end `source` with `:{SCRIPT}` to run the script"
        )
    return {
        name: as_type(function, named[name], value) if name in named else value for name, value in arguments.items()
    }


def as_type(function: Callable[..., Any], parameter: inspect.Parameter, value: Any) -> Any:
    import pydantic

    hint = parameter.annotation
    if hint is parameter.empty or (value is None and parameter.default is None):
        return value
    try:
        adapter = pydantic.TypeAdapter(
            eval(hint, inspect.unwrap(function).__globals__) if isinstance(hint, str) else hint
        )
        return adapter.validate_python(value)
    except NameError:
        return value  # The type is imported only for type checkers.
    except pydantic.PydanticUserError:
        cause = f"`{parameter.name}` is a Python object, which a run file cannot give"
        raise wrong_argument(cause, "call the function from a small wrapper file", parameter.name) from None
    except pydantic.ValidationError as error:
        cause = f"`{parameter.name}` is refused: {error.errors()[0]['msg']}"
        raise wrong_argument(cause, "give a value of the parameter's type", parameter.name) from None


def wrong_argument(cause: str, advice: str, name: str = "") -> RecipeError:
    return RecipeError(cause, advice, code="recipe-argument", key=f"arguments/{name}".rstrip("/"))


def seed_readers(main: str, names: Sequence[str]) -> list[Any]:
    """Each name is `NAME` or `MODULE:NAME`, of a reader, its class or a function that returns one."""
    from data_designer.engine.resources.seed_reader import SeedReader

    readers = []
    for index, name in enumerate(names):
        module, _, attribute = name.rpartition(":")
        found = member(importlib.import_module(module or main), attribute, f"seed_readers/{index}")
        readers.append(found() if callable(found) else found)
        if not isinstance(readers[-1], SeedReader):
            advice = "name a subclass of Data Designer's `SeedReader`"
            raise RecipeError(f"`{name}` is not a seed reader", advice, key=f"seed_readers/{index}")
    return readers


def require_named_readers(engine: Any, named: Sequence[str]) -> None:
    from data_designer.interface.data_designer import DEFAULT_SEED_READERS

    usual = {type(each) for each in DEFAULT_SEED_READERS}
    own = [type(each).__name__ for each in engine._seed_reader_registry._readers.values() if type(each) not in usual]
    if own and not named:
        advice = f"add `seed_readers: [{', '.join(own)}]` to `builder`"
        raise RecipeError("the recipe has seed readers of its own, and the run file does not name them", advice)
