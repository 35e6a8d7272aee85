"""Decides from a recipe's text what gives its whole builder: one of its functions, or the file as a script."""

import ast
import re
from pathlib import Path

from .constants import calls_of, last_name
from .errors import RecipeError

SCRIPT = "__main__"
USUAL_NAMES = ("load_config_builder", "build_config")
BUILDING = re.compile(r"(add|delete)_(column|processor|constraints?)|with_seed_dataset")
NAME_A_FUNCTION = "name the function that returns the builder, as in `source: recipe.py:build_config`"


def choose_function(file: Path) -> str:
    tree = ast.parse(file.read_bytes(), str(file))
    datasets = [each for each in calls_of(tree, "create") if any(it.arg == "num_records" for it in each.keywords)]
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")]
    if any(calls_of(tree, "compose_workflow")):
        composing = [each.name for each in functions if returns_workflow(each)]
        return composing[0] if len(composing) == 1 else SCRIPT
    typed = [each.name for each in functions if each.returns and "ConfigBuilder" in ast.unparse(each.returns)]
    usual = [name for name in USUAL_NAMES if any(each.name == name for each in functions)]
    chosen = usual[0] if usual else typed[0] if len(typed) == 1 else SCRIPT
    if chosen == USUAL_NAMES[0] or (chosen != SCRIPT and not builds_outside(tree, chosen)):
        return chosen
    if len(datasets) > 1:
        cause = "the recipe creates several datasets, and a run makes one"
        raise RecipeError(cause, NAME_A_FUNCTION, line=max(each.lineno for each in datasets))
    return SCRIPT


def returns_workflow(function: ast.FunctionDef) -> bool:
    """Whether it composes a workflow and adds its stages, and leaves the running to its caller."""
    returns = any(isinstance(each, ast.Return) and each.value for each in ast.walk(function))
    composes, adds, runs = (any(calls_of(function, name)) for name in ("compose_workflow", "add_stage", "run"))
    return returns and composes and adds and not runs


def builds_outside(tree: ast.Module, function: str) -> bool:
    """Whether the script changes a builder in code that the function does not use."""
    outside, wanted = list(tree.body), {function}
    while used := [each for each in outside if getattr(each, "name", "") in wanted]:
        outside = [each for each in outside if each not in used]
        wanted = {node.id for each in used for node in ast.walk(each) if isinstance(node, ast.Name)}
    calls = (node for each in outside for node in ast.walk(each) if isinstance(node, ast.Call))
    return any(calls_of(tree, "create")) and any(BUILDING.fullmatch(last_name(each.func)) for each in calls)
