"""Renders each served model's chat template as Transformers does, to see what it makes of the builder's requests."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from jinja2.sandbox import ImmutableSandboxedEnvironment

from .. import Json, wire
from .findings import Steps, finding

SYSTEM = {"role": "system", "content": "A stand-in instruction."}
USER = {"role": "user", "content": "A stand-in question."}


class Refusal(Exception):
    """The template's own `raise_exception`."""


def findings(config: Json, templates: dict[str, wire.ChatTemplate]) -> Iterator[wire.Finding]:
    """`templates` has those that are known, by alias."""
    for model in config.get("model_configs") or []:
        body = (model.get("inference_parameters") or {}).get("extra_body") or {}
        users = {
            index: column
            for index, column in enumerate(config["columns"])
            if column["column_type"].startswith("llm-") and column.get("model_alias") == model["alias"]
        }
        if users and (template := templates.get(model["alias"])) and "chat_template" not in body:
            given = body.get("chat_template_kwargs")
            arguments = template["arguments"] | (given if isinstance(given, dict) else {})
            for found in template_findings(template, arguments, users):
                yield {**found, "deployment": model["alias"]}


def template_findings(template: wire.ChatTemplate, arguments: Json, columns: dict[int, Json]) -> Iterator[wire.Finding]:
    plain = rendered(template["text"], [USER], arguments)
    if not isinstance(plain, str) or USER["content"] not in plain:
        return  # It needs something that only the server has.
    whole = rendered(template["text"], [SYSTEM, USER], arguments)
    if isinstance(whole, Refusal) or (whole is not None and SYSTEM["content"] not in whole):
        does = f"refuses a system prompt: {whole}" if isinstance(whole, Refusal) else "leaves out the system prompt"
        for index in (index for index, column in columns.items() if column.get("system_prompt")):
            steps: Steps = ["columns", index, "system_prompt"]
            yield finding(
                steps, f"the model's chat template {does}", "move this text into `prompt`", code="system-role"
            )
    if plain.rstrip().endswith("<think>") and not template["separates_reasoning"]:
        cause = (
            "the model reasons first, and its server has no reasoning parser, so the job cuts each answer at `</think>`"
        )
        advice = (
            "give `extra_args` the `--reasoning-parser` that the model's card names; "
            "to keep the reasoning in the answers, write `allow: [reasoning-in-answer]` in the run file"
        )
        yield finding(["columns", next(iter(columns)), "model_alias"], cause, advice, code="reasoning-in-answer")


def rendered(text: str, messages: Sequence[Json], arguments: Json) -> str | Refusal | None:
    """vLLM gives a message's content as text or as a list of parts, whichever the template reads."""

    def refuse(message: object) -> NoReturn:
        raise Refusal(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = lambda value, *_, **__: json.dumps(value)
    environment.globals |= {"raise_exception": refuse, "strftime_now": str, "bos_token": "", "eos_token": ""}
    in_parts = [{**each, "content": [{"type": "text", "text": each["content"]}]} for each in messages]
    results: list[Any] = []
    for form in (messages, in_parts):
        try:
            template = environment.from_string(re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "", text))
            results.append(template.render({**arguments, "messages": form, "add_generation_prompt": True}))
        except Exception as error:
            results.append(error if isinstance(error, Refusal) else None)
    complete = (each for each in results if isinstance(each, str) and all(it["content"] in each for it in messages))
    return next(complete, None) or next(filter(None, results), None)
