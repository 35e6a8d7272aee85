"""Loads a builder with Data Designer's loader, and reports the errors."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .. import Json, wire
from ..engine import designer
from .findings import Steps, finding, suggest
from .templates import TEMPLATE_KEYS, jinja

VALID_COLUMN = {"name": "id", "column_type": "sampler", "sampler_type": "uuid", "params": {}}


def findings(config: Json) -> Iterator[wire.Finding]:
    try:
        load(config).build()
    except Exception as whole:
        # The loader stops at its first fault, and may not say where it is. So each part is loaded separately.
        found = list(part_findings({**config, "columns": [VALID_COLUMN], "constraints": None, "processors": None}, []))
        for index, column in enumerate(config["columns"]):
            steps: Steps = ["columns", index]
            found += list(template_findings(column, steps)) or part_findings({"columns": [column]}, steps)
        yield from found or explain(whole, config, [])


def load(config: Json) -> Any:
    import data_designer.config as dd

    return dd.DataDesignerConfigBuilder.from_config(designer.builder_config(copy.deepcopy(config)))


def template_findings(column: Json, steps: Steps) -> Iterator[wire.Finding]:
    import jinja2

    for key in TEMPLATE_KEYS:
        try:
            if isinstance(column.get(key), str):
                jinja().compile(column[key])
        except jinja2.TemplateSyntaxError as error:
            cause = f"line {error.lineno} of the template is not valid Jinja: {error.message}"
            yield finding([*steps, key], cause, "write `{{ column }}` or `{{ column | filter }}`, with a plain name")


def part_findings(part: Json, steps: Steps) -> Iterator[wire.Finding]:
    try:
        load(part)
    except Exception as error:
        for found in explain(error, part, steps[:1] and ["columns", 0]):
            yield {**found, "path": [*steps, *found["path"][len(steps) :]]}


def explain(error: Exception, config: Json, otherwise: Steps) -> Iterator[wire.Finding]:
    import pydantic

    if not isinstance(error, pydantic.ValidationError):
        yield finding(otherwise, error)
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
            yield finding(steps, f"Data Designer knows no key `{name}` here", "check its spelling and its indentation")
        elif detail["type"] == "union_tag_invalid":
            known = re.findall(r"'([^']+)'", detail["ctx"]["expected_tags"])
            yield finding(steps, f"there is no `{name}` `{detail['ctx']['tag']}`", suggest(detail["ctx"]["tag"], known))
        elif detail["type"] == "missing":
            yield finding(steps, f"`{name}` is missing", "add it")
        else:
            yield finding(steps, f"`{name}` is refused: {detail['msg'].removeprefix('Value error, ')}")


def locate(location: Sequence[str | int], node: Any, *, is_missing: bool) -> Steps:
    """Converts Pydantic's error location to a path in the file, by removing the names of the classes it tried."""
    steps: Steps = []
    for position, step in enumerate(location, start=1):
        if step in (node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()):
            steps.append(step)
            node = node[step]
        elif is_missing and position == len(location):
            steps.append(step)
    return steps
