"""Puts a builder through Data Designer's own loader and validation, with no network, and says where each fault is."""

import copy
import difflib
import re
import socket
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from . import Fault, Json, surroundings
from .engine import designer
from .engine.sources import open_seed

Steps = list[str | int]
NOWHERE = designer.NO_PROVIDER["endpoint"]
TEMPLATE_KEYS = ("prompt", "system_prompt", "expr")
SOUND_COLUMN = {"name": "id", "column_type": "sampler", "sampler_type": "uuid", "params": {}}


def main(request: Json) -> Json:
    socket.socket.connect = refuse_connection  # type: ignore[method-assign]
    config = designer.in_written_order(request["builder"], request["key_order"])
    for model in config.get("model_configs") or []:
        model["provider"] = "unused"
    if request["seed_files"]:
        config["seed_config"]["source"] = designer.STAND_IN_SOURCE
    with surroundings.prepared(request["wheels"]) as scratch:
        if faults := list(loading_faults(config)):
            return {"faults": faults, "unloaded": True}
        if request["reads_seed"]:
            faults = list(faults_with_seed(config, request, scratch))
        if request["engine"] == "secure":
            faults += sandbox_faults(config)
    return {"faults": faults}


def faults_with_seed(config: Json, request: Json, scratch: Path) -> Iterator[Json]:
    """Reads the whole seed with the job's own reader, so that no row can fail only there."""
    columns: list[str] = []
    if config.get("seed_config"):
        try:
            seed, _ = open_seed(config["seed_config"], request["seed_files"], None)
            columns = seed.schema.names
            if request["seed_files"]:
                yield from doubtful_headers(request["seed_files"], seed.schema)
                yield from missing_values(config, seed.read(0, seed.size))
        except Fault as error:
            yield {**fault([], error), "message": str(error), "seed": True}
            return
    yield from validation_faults(config, columns, scratch, request["managed_assets"])


def doubtful_headers(files: Sequence[Json], schema: Any) -> Iterator[Json]:
    from .seeds import csv

    for file in files:
        if file["format"] == "csv" and csv.may_lack_header(file, schema):
            cause = f"the first line of `{file['path']}` is taken as the names of the columns, but it looks like a row"
            yield {**fault([], cause, is_error=False), "seed": True}


def missing_values(config: Json, seed: Iterator[Any]) -> Iterator[Json]:
    import jinja2.nodes
    import pyarrow.compute as pc

    missing: Counter[str] = Counter()
    for piece in seed:
        for name in piece.column_names:
            missing[name] += pc.sum(piece[name].is_null(nan_is_null=True)).as_py() or 0
    for index, column in enumerate(config["columns"]):
        for key in (key for key in TEMPLATE_KEYS if isinstance(column.get(key), str)):
            template = jinja().parse(column[key])
            tests = [each.test for each in template.find_all((jinja2.nodes.If, jinja2.nodes.CondExpr))]
            tests += template.find_all(jinja2.nodes.Or)
            tests.append(jinja().parse((column.get("skip") or {}).get("when") or ""))
            for name in sorted(names_in([template]) - names_in(tests)):
                if count := missing[name]:
                    cause = f"`{name}` has no value in {count} of the seed's rows, so this prints `None` or `nan`"
                    advice = f"fill them in, or test for it with `{{% if {name} %}}` or the column's `skip.when`"
                    yield {**fault(["columns", index, key], cause, advice, is_error=False), "seed_values": True}


def names_in(nodes: Sequence[Any]) -> set[str]:
    from jinja2.nodes import Name

    return {each.name for node in nodes for each in [node, *node.find_all(Name)] if isinstance(each, Name)}


def sandbox_faults(config: Json) -> Iterator[Json]:
    """The default engine allows only a part of Jinja, and says so only when it renders a row."""
    import jinja2.meta
    from data_designer.engine.processing.ginja.environment import UserTemplateSandboxEnvironment

    advice = "do without it, or set `run_config.jinja_rendering_engine: native`"
    for index, column in enumerate(config["columns"]):
        for key in (key for key in TEMPLATE_KEYS if isinstance(column.get(key), str)):
            try:
                used = jinja2.meta.find_undeclared_variables(jinja().parse(column[key]))
                UserTemplateSandboxEnvironment(allowed_references=list(used)).validate_template(column[key])
            except Exception as error:
                yield fault(["columns", index, key], re.split(r"(?<=\w)\. ", str(error))[0], advice)


def refuse_connection(*_: object) -> NoReturn:
    raise OSError("validation uses no network")


def fault(steps: Steps, message: object, advice: str = "", *, is_error: bool = True) -> Json:
    words = re.sub(r"[^\w\s!-~]", "", str(message)).split()  # Data Designer's messages start with an emoji.
    return {"path": steps, "message": " ".join(words).rstrip("."), "help": advice, "is_error": is_error}


def load(config: Json) -> Any:
    import data_designer.config as dd

    return dd.DataDesignerConfigBuilder.from_config(designer.builder_config(copy.deepcopy(config)))


def loading_faults(config: Json) -> Iterator[Json]:
    try:
        load(config).build()
    except Exception as whole:
        # The loader stops at its first fault, and may not say whose it is. So each part is loaded by itself.
        faults = list(part_faults({**config, "columns": [SOUND_COLUMN], "constraints": None, "processors": None}, []))
        for index, column in enumerate(config["columns"]):
            steps: Steps = ["columns", index]
            faults += list(template_faults(column, steps)) or part_faults({"columns": [column]}, steps)
        yield from faults or explain(whole, config, [])


def template_faults(column: Json, steps: Steps) -> Iterator[Json]:
    import jinja2

    for key in TEMPLATE_KEYS:
        try:
            if isinstance(column.get(key), str):
                jinja().compile(column[key])
        except jinja2.TemplateSyntaxError as error:
            cause = f"line {error.lineno} of the template is not valid Jinja: {error.message}"
            yield fault([*steps, key], cause, "write `{{ column }}` or `{{ column | filter }}`, with a plain name")


def part_faults(part: Json, steps: Steps) -> Iterator[Json]:
    try:
        load(part)
    except Exception as error:
        for found in explain(error, part, steps[:1] and ["columns", 0]):
            yield {**found, "path": [*steps, *found["path"][len(steps) :]]}


def explain(error: Exception, config: Json, otherwise: Steps) -> Iterator[Json]:
    import pydantic

    if not isinstance(error, pydantic.ValidationError):
        yield fault(otherwise, error)
        return
    for detail in error.errors():
        steps = locate(detail["loc"], config, is_missing=detail["type"] == "missing")
        steps = steps if len(steps) >= len(otherwise) else otherwise
        if detail["type"].startswith("union_tag"):
            steps = [*steps, detail["ctx"]["discriminator"].strip("'")]
        elif detail["type"] == "value_error" and isinstance(detail["input"], dict):
            # A rule about a whole object usually names the key that breaks it.
            steps = [*steps, *[key for key in detail["input"] if key in detail["msg"].lower().split()][-1:]]
        name = next((step for step in reversed(steps) if isinstance(step, str)), "data_designer")
        if detail["type"] == "extra_forbidden":
            yield fault(steps, f"Data Designer knows no key `{name}` here", "check its spelling and its indentation")
        elif detail["type"] == "union_tag_invalid":
            known = re.findall(r"'([^']+)'", detail["ctx"]["expected_tags"])
            yield fault(steps, f"there is no `{name}` `{detail['ctx']['tag']}`", suggest(detail["ctx"]["tag"], known))
        elif detail["type"] == "missing":
            yield fault(steps, f"`{name}` is missing", "add it")
        else:
            yield fault(steps, f"`{name}` is refused: {detail['msg'].removeprefix('Value error, ')}")


def locate(location: Sequence[str | int], node: Any, *, is_missing: bool) -> Steps:
    """Pydantic's way to a value also names the classes that it tried, which the file does not have."""
    steps: Steps = []
    for position, step in enumerate(location, start=1):
        if step in (node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()):
            steps.append(step)
            node = node[step]
        elif is_missing and position == len(location):
            steps.append(step)
    return steps


def validation_faults(config: Json, seed_columns: Sequence[str], scratch: Path, assets: str) -> Iterator[Json]:
    import data_designer.config as dd
    from data_designer.engine import compiler

    # `validate` prints what it finds and returns nothing, so its findings are caught on their way.
    faults: list[Json] = []
    find_violations = compiler.validate_data_designer_config

    def recording(**arguments: Any) -> Any:
        violations = find_violations(**arguments)
        faults.extend(violation_fault(each, config, arguments) for each in violations)
        return violations

    compiler.validate_data_designer_config = recording
    tool_servers = {name for tools in config.get("tool_configs") or [] for name in tools["providers"]}
    try:
        tools = [dd.MCPProvider(name=name, endpoint=NOWHERE) for name in sorted(tool_servers)]
        designer.create(scratch / "artifacts", scratch, assets, seed_columns, [], tools).validate(designer.load(config))
    except Exception as error:
        if not any(each["is_error"] for each in faults):
            faults.append(fault(culprit(str(error), config), error))
    yield from faults


def suggest(name: str, known: Sequence[str]) -> str:
    known = [each for each in known if each != "_internal_row_id"]  # Data Designer adds it for its own use.
    close = difflib.get_close_matches(name, known, n=1)
    if close and not close[0].replace("-", "_").isidentifier():
        return f"a template cannot name `{close[0]}`: rename that column, with only letters, digits and `_`"
    return f"did you mean `{close[0]}`?" if close else "use one of " + ", ".join(f"`{each}`" for each in sorted(known))


def culprit(message: str, config: Json) -> Steps:
    for index, column in enumerate(config["columns"]):
        if repr(column["name"]) in message:
            return ["columns", index, "name"]
    return ["seed_config"] if config.get("seed_config") else []


def violation_fault(violation: Any, config: Json, arguments: Json) -> Json:
    is_error = violation.level.lower() == "error"
    names = [column["name"] for column in config["columns"]]
    if violation.column not in names:
        return fault(["processors" if config.get("processors") else "columns"], violation.message, is_error=is_error)
    index = names.index(violation.column)
    known = arguments["allowed_references"]
    bound = next(column for column in arguments["columns"] if column.name == violation.column)
    for name in sorted(set(bound.required_columns) - set(known)):
        for key in TEMPLATE_KEYS:
            if name in violation.message and name in (config["columns"][index].get(key) or ""):
                advice = suggest(name, known)
                cause = f"the template uses `{name}`, which is no column of the builder or its seed"
                return fault(["columns", index, key], cause, advice, is_error=is_error)
    key = next((key for key in TEMPLATE_KEYS if key in config["columns"][index]), "name")
    return fault(["columns", index, key], violation.message, is_error=is_error)


def jinja() -> Any:
    import jinja2

    environment = jinja2.Environment()
    environment.filters["jsonpath"] = str  # Data Designer adds this one.
    return environment
