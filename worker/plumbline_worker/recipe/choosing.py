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
WORKFLOW = "the recipe is a workflow of several stages, which cannot run yet"
ONE_STAGE = "make each stage a run of its own, with the dataset of the stage before as its seed"


def choose_function(file: Path) -> str:
    tree = ast.parse(file.read_bytes(), str(file))
    datasets = [each for each in calls_of(tree, "create") if any(it.arg == "num_records" for it in each.keywords)]
    for call in calls_of(tree, "compose_workflow"):
        raise RecipeError(WORKFLOW, ONE_STAGE, line=call.lineno)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")]
    typed = [each.name for each in functions if each.returns and "ConfigBuilder" in ast.unparse(each.returns)]
    usual = [name for name in USUAL_NAMES if any(each.name == name for each in functions)]
    chosen = usual[0] if usual else typed[0] if len(typed) == 1 else SCRIPT
    if chosen == USUAL_NAMES[0] or (chosen != SCRIPT and not builds_outside(tree, chosen)):
        return chosen
    if len(datasets) > 1:
        cause = "the recipe creates several datasets, and a run makes one"
        raise RecipeError(cause, NAME_A_FUNCTION, line=max(each.lineno for each in datasets))
    return SCRIPT


def builds_outside(tree: ast.Module, function: str) -> bool:
    """Whether the script changes a builder in code that the function does not use."""
    outside, wanted = list(tree.body), {function}
    while used := [each for each in outside if getattr(each, "name", "") in wanted]:
        outside = [each for each in outside if each not in used]
        wanted = {node.id for each in used for node in ast.walk(each) if isinstance(node, ast.Name)}
    calls = (node for each in outside for node in ast.walk(each) if isinstance(node, ast.Call))
    return any(calls_of(tree, "create")) and any(BUILDING.fullmatch(last_name(each.func)) for each in calls)
