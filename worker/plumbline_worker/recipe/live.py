"""Gives a locked builder back the parts that only the recipe's code has: its functions and its seed readers."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from .. import Json, wire
from ..engine.designer import LIVE, Live
from . import entry, export, modules, reach
from .errors import RecipeError, explained
from .workflows import Given

T = TypeVar("T")


def restore(config: Json, recipe: wire.RecipeCode | None) -> list[Any]:
    """Changes `config`, and returns the recipe's seed readers."""
    if not recipe or not (recipe["live"] or recipe["seed_readers"]):
        return []
    name, readers = recipe["module"], recipe["seed_readers"]
    os.environ.update(recipe["environment"])
    with explained(Path(recipe["modules"][name]["path"])):
        entry.load_data_designer()
        with suppress(OSError):  # The copies are enough for code that reads no file.
            os.chdir(recipe["folder"])
        parts = load(recipe, lambda given: export.parts(given.builder.build()))
        for section in export.SECTIONS:
            for item in config.get(section) or []:
                key = f"{section}/{item['name']}"
                if key in recipe["live"]:
                    item[LIVE] = Live(same_as_locked(parts.get(key), recipe, key))
        found = entry.seed_readers(name, readers)
        live = {key: part for key, part in parts.items() if key in recipe["live"]}
        if recipe.get("values") and reach.digest(live, found, recipe["secrets"]) != recipe["values"]:
            cause = "a value that the recipe's functions use is not what it was when the recipe was locked"
            advice = "restore what the recipe reads while it loads, or submit the run file, which starts a new run"
            raise RecipeError(f"{cause}; {advice}", "take times and facts of the machine out of its global variables")
        return found


def load(recipe: wire.RecipeCode, then: Callable[[Given], T]) -> T:
    stage = recipe.get("stage")
    return entry.call(recipe["module"], recipe["function"], recipe["arguments"], recipe["seed_readers"], stage, then)


def use_copies(preparation: wire.Preparation) -> None:
    """This comes before Data Designer is imported, since a plugin may be one of the recipe's own modules."""
    if recipe := preparation["recipe"]:
        copies = preparation["copies"]
        modules.use_copies(
            {name: {"path": each["path"], "copy": copies[name]} for name, each in recipe["modules"].items()}
        )


def same_as_locked(part: Any, recipe: wire.RecipeCode, key: str) -> Any:
    if part is None or export.digest(part, recipe["secrets"]) != recipe["live"][key]:
        cause = f"the recipe gives other settings for `{key.partition('/')[2]}` each time that it runs"
        raise RecipeError(cause, "take times and random values out of them, or give these as `builder.arguments`")
    return part
