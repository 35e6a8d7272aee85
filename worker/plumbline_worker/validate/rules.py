"""Data Designer's rules for a builder as a whole, and those that it applies only when it makes a row."""

import re
from collections.abc import Iterator
from typing import Any

from .. import Json, wire
from ..engine import designer
from .findings import ROW_ID, finding, has_error, path_for_error, suggest
from .templates import TEMPLATE_KEYS, jinja


def validation_findings(config: Json, engine: Any) -> Iterator[wire.Finding]:
    from data_designer.engine import compiler

    # `validate` prints what it finds and returns nothing, so intercept its findings.
    findings: list[wire.Finding] = []
    find_violations = compiler.validate_data_designer_config

    def recording(**arguments: Any) -> Any:
        violations = find_violations(**arguments)
        # `braces` does better what Data Designer's warning about f-strings does.
        findings.extend(
            violation_finding(each, config, arguments) for each in violations if each.type != "f_string_syntax"
        )
        return violations

    compiler.validate_data_designer_config = recording
    try:
        engine.validate(designer.load(config))
    except Exception as error:
        if not has_error(findings):
            findings.append(finding(path_for_error(str(error), config), error))
    finally:
        compiler.validate_data_designer_config = find_violations
    yield from findings


def violation_finding(violation: Any, config: Json, arguments: Json) -> wire.Finding:
    is_error = violation.level.lower() == "error"
    names = [column["name"] for column in config["columns"]]
    if violation.column not in names:
        return finding(["processors" if config.get("processors") else "columns"], violation.message, is_error=is_error)
    index = names.index(violation.column)
    known = arguments["allowed_references"]
    bound = next(column for column in arguments["columns"] if column.name == violation.column)
    for name in sorted(set(bound.required_columns) - set(known)):
        for key in TEMPLATE_KEYS:
            if name in violation.message and name in (config["columns"][index].get(key) or ""):
                others = [each for each in known if each not in (bound.name, *bound.side_effect_columns, ROW_ID)]
                advice = suggest(name, others) if others else "add that column, or a seed that has it"
                cause = f"the template uses `{name}`, which is not a column of the builder or its seed"
                return finding(["columns", index, key], cause, advice, is_error=is_error, word=name)
    key = next((key for key in TEMPLATE_KEYS if key in config["columns"][index]), "name")
    return finding(["columns", index, key], violation.message, is_error=is_error)


def sandbox_findings(config: Json) -> Iterator[wire.Finding]:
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
                yield finding(["columns", index, key], re.split(r"(?<=\w)\. ", str(error))[0], advice)


def model_findings(config: Json) -> Iterator[wire.Finding]:
    """Checks each model's `generation_type`, which decides the kind of request regardless of what the column needs."""
    from data_designer.config.models import GenerationType

    kinds = {model.alias: GenerationType(model.generation_type).value for model in designer.load(config).model_configs}
    for index, column in enumerate(config["columns"]):
        kind = column["column_type"]
        needed = "chat-completion" if kind.startswith("llm-") else kind if kind in ("embedding", "image") else None
        if needed and (given := kinds.get(column.get("model_alias"), needed)) != needed:
            cause = f"this column needs the `generation_type` `{needed}`, but `{column['model_alias']}` has `{given}`"
            advice = "name another model, or set `inference_parameters.generation_type` in this one"
            # Some servers give embeddings from a chat model.
            code: wire.Code | None = "embedding-model" if (needed, given) == ("embedding", "chat-completion") else None
            yield finding(["columns", index, "model_alias"], cause, advice, code=code)
