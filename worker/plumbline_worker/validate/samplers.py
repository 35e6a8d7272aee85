"""Checks the samplers by drawing from them.

Data Designer draws from all samplers at once, so a failure is located by drawing from subsets.
"""

import asyncio
import random
import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import faker
import numpy as np
import pandas as pd
from data_designer.engine.sampling_gen.constraints import get_constraint_checker

from .. import Fault, Json, wire
from ..engine import designer, pipeline
from ..usage import Usage
from . import templates
from .findings import Steps, finding, key_named_in, suggest

DRAWS_FOR_A_SHARE = 1024
PARENT_KEYS = ("category", "reference_column_name")


def findings(config: Json, engine: Any) -> Iterator[wire.Finding]:
    samplers = {each["name"]: each for each in config["columns"] if each["column_type"] == "sampler"}
    constraints = config.get("constraints") or []
    uses = list(references(config))
    if unknown := [
        unknown_name(config, steps, name, list(samplers)) for _, steps, name in uses if name not in samplers
    ]:
        yield from unknown
    elif samplers and (error := failure(engine, list(samplers.values()), constraints)):
        parents = {name: {used for user, _, used in uses if user == name} for name in samplers}
        yield from list(narrowed(config, engine, samplers, parents)) or [finding(["columns"], error)]


def references(config: Json) -> Iterator[tuple[str | None, Steps, str]]:
    """Yields each column reference as (sampler that makes it, path, column name).

    For a constraint, the sampler is None.
    """
    for index, column in enumerate(config["columns"]):
        for key in PARENT_KEYS if column["column_type"] == "sampler" else ():
            if key in column["params"]:
                yield column["name"], ["columns", index, "params", key], column["params"][key]
    for steps, template in templates.all_in(config):
        if steps[2] == "conditional_params":
            for name in sorted(templates.names_in([template])):
                yield config["columns"][steps[1]]["name"], steps, name
    for index, constraint in enumerate(config.get("constraints") or []):
        yield None, ["constraints", index, "target_column"], constraint["target_column"]
        if isinstance(constraint["rhs"], str) and not is_scalar(constraint):
            yield None, ["constraints", index, "rhs"], constraint["rhs"]


def is_scalar(constraint: Json) -> bool:
    """Data Designer treats `"18"` as a number."""
    if "constraint_type" in constraint:
        return bool(constraint["constraint_type"] == "scalar_inequality")
    return bool(re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", constraint["rhs"]))


def unknown_name(config: Json, steps: Steps, name: str, samplers: Sequence[str]) -> wire.Finding:
    if any(column["name"] == name for column in config["columns"]):
        return finding(steps, f"`{name}` is not a sampler, and samplers see only each other", "name a sampler")
    return finding(steps, f"no sampler is named `{name}`", suggest(name, samplers) if samplers else "remove it")


def narrowed(config: Json, engine: Any, samplers: Json, parents: dict[str, set[str]]) -> Iterator[wire.Finding]:
    positions = {column["name"]: index for index, column in enumerate(config["columns"])}
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as cycle:
        names = cycle.args[1]
        cause = "these samplers depend on each other: " + " -> ".join(f"`{name}`" for name in names)
        yield finding(["columns", positions[names[0]], "name"], cause, "remove one of the references")
        return
    valid: Json = {}
    for name in (name for name in order if parents[name] <= set(valid)):
        if error := failure(engine, [*valid.values(), samplers[name]], []):
            yield column_finding(engine, valid, samplers[name], ["columns", positions[name]], error)
        else:
            valid[name] = samplers[name]
    if len(valid) == len(samplers):
        yield from constraint_findings(engine, list(valid.values()), config.get("constraints") or [])


def column_finding(engine: Any, valid: Json, column: Json, steps: Steps, error: str) -> wire.Finding:
    """Adds the column's optional parts one by one, until it fails."""
    plain: Json = {**column, "conditional_params": {}, "convert_to": None}
    parts: list[tuple[Steps, Json, Json]] = [(["params"], column["params"], plain)]
    parts.append((["convert_to"], {}, {**plain, "convert_to": column.get("convert_to")}))
    for condition, params in (column.get("conditional_params") or {}).items():
        parts.append((["conditional_params", condition], params, {**plain, "conditional_params": {condition: params}}))
    for part, params, reduced in parts:
        if found := failure(engine, [*valid.values(), reduced], []):
            return explained([*steps, *part], params, valid, found)
    return finding([*steps, "name"], f"this sampler fails: {error}")


def explained(steps: Steps, params: Json, others: Json, error: str) -> wire.Finding:
    import scipy.stats

    if "dist_name" in params and not hasattr(getattr(scipy.stats, params["dist_name"], None), "rvs"):
        known = [name for name in dir(scipy.stats) if name.islower() and hasattr(getattr(scipy.stats, name), "rvs")]
        cause = f"`scipy.stats` has no distribution `{params['dist_name']}`"
        return finding([*steps, "dist_name"], cause, suggest(params["dist_name"], known))
    if "dist_name" in params:
        takes = [
            *re.findall(r"\w+", getattr(getattr(scipy.stats, params["dist_name"]), "shapes", None) or ""),
            "loc",
            "scale",
        ]
        for name in (name for name in params["dist_params"] if name not in takes):
            cause = f"`scipy.stats.{params['dist_name']}` has no parameter `{name}`"
            return finding([*steps, "dist_params", name], cause, "use " + ", ".join(f"`{each}`" for each in takes))
    for low, high in (("low", "high"), ("start", "end")):
        if type(params.get(low)) is type(params.get(high)) is not type(None) and params[low] >= params[high]:
            return finding(
                [*steps, high], f"`{high}` must be above `{low}`, which is {params[low]}", "swap them, or correct one"
            )
    if parent := others.get(params.get("category", "")):
        if parent["sampler_type"] != "category":
            return finding([*steps, "category"], f"`{parent['name']}` is not a `category` sampler", "name one that is")
        values = [str(value) for value in parent["params"]["values"]]
        unknown_keys = [key for key in params["values"] if str(key) not in values]
        if len(unknown_keys) == len(params["values"]):
            return finding(
                [*steps, "category"], f"no key of `values` is a value of `{parent['name']}`", "name the parent"
            )
        if unknown_keys:
            cause = f"`{unknown_keys[0]}` is not a value of `{parent['name']}`"
            return finding([*steps, "values", unknown_keys[0]], cause, suggest(str(unknown_keys[0]), values))
        return finding([*steps, "values"], f"this sampler fails: {error}")
    return finding([*steps, *key_named_in(error, params)], f"this sampler fails: {error}")


def constraint_findings(engine: Any, columns: Sequence[Json], constraints: Sequence[Json]) -> Iterator[wire.Finding]:
    kept: list[Json] = []
    for index, constraint in enumerate(constraints):
        if not (error := failure(engine, columns, [*kept, constraint])):
            kept.append(constraint)
        elif "maximum number of rejections" not in error:
            yield finding(["constraints", index, "rhs"], f"this constraint fails: {error}")
        else:
            share = share_that_meets(engine, columns, [*kept, constraint])
            cause = f"only {share:.1%} of the draws meet" if share else f"none of {DRAWS_FOR_A_SHARE} draws meets"
            advice = "loosen it, or change the sampler so that more of its values meet it"
            # A job may draw more often than this does.
            cause = f"{cause} this constraint, so sampling {'may give' if share else 'gives'} up"
            yield finding(["constraints", index, "rhs"], cause, advice, is_error=not share)


def share_that_meets(engine: Any, columns: Sequence[Json], constraints: Sequence[Json]) -> float:
    """Returns the share of draws that meet the last constraint and the other constraints on the same column."""
    rows = pd.DataFrame(draw(engine, columns, [], DRAWS_FOR_A_SHARE))
    parsed = designer.load({"columns": list(columns), "constraints": list(constraints)}).build().constraints
    meets = np.ones(len(rows), dtype=bool)
    for each in (each for each in parsed if each.target_column == parsed[-1].target_column):
        meets &= get_constraint_checker(each.constraint_type)(constraint=each).check(rows)
    return float(meets.mean())


def failure(engine: Any, columns: Sequence[Json], constraints: Sequence[Json]) -> str | None:
    try:
        draw(engine, columns, constraints, 1)
    except Exception as error:
        cause = error.__cause__ if isinstance(error, Fault) and error.__cause__ else error
        details = cause.errors() if hasattr(cause, "errors") else [{"msg": str(cause)}]
        return str(details[0]["msg"]).removeprefix("Value error, ") or type(cause).__name__
    return None


def draw(engine: Any, columns: Sequence[Json], constraints: Sequence[Json], count: int) -> list[Json]:
    seed_random_generators()
    # Data Designer refuses a builder whose columns are all dropped, and these are only some of them.
    kept = [{**column, "drop": False} for column in columns]
    builder = designer.load({"columns": kept, "constraints": list(constraints) or None})
    steps = pipeline.Pipeline(engine, builder, "samples", range(count), Usage())
    return asyncio.run_coroutine_threadsafe(steps.sample(count), pipeline.event_loop()).result()


def seed_random_generators() -> None:
    """Seeds the random generators, so that the same builder always gets the same result."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 - Data Designer draws from the global generator.
    faker.Faker.seed(0)
