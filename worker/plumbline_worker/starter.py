"""Reads from a recipe's text what its run file needs. This runs no code, and needs only Python itself."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import Json, wire
from .recipe import header
from .recipe.choosing import choose_function
from .recipe.constants import Constants, Unknown, calls_of, keywords
from .recipe.errors import explained

RECORDS = 10


def main(request: wire.StarterRequest) -> wire.StarterReply:
    with explained(file := Path(request["file"])):
        return Starter(file, request["function"] or choose_function(file)).facts()


class Starter:
    """Each section's result is a list of lines of YAML."""

    def __init__(self, file: Path, function: str) -> None:
        self.file, self.function = file, function
        self.tree = ast.parse(file.read_bytes(), str(file))
        self.constants = Constants(self.tree, file.name)
        self.open: list[str] = []  # What the user must add.

    def facts(self) -> wire.StarterReply:
        records = self.constants.first(keywords(self.tree, "num_records"), int) or RECORDS
        uses = sorted(keywords(self.tree, "model_alias"), key=lambda each: each.lineno)
        aliases = [alias for alias in map(self.constants.value_or_unknown, uses) if isinstance(alias, str)]
        return {
            "records": records,
            "aliases": list(dict.fromkeys(aliases)) or ["writer"],
            "builder": [*below("arguments", list(self.arguments())), *listed("seed_readers", self.seed_readers())],
            "invocation": below("mcp_providers", list(self.tool_servers())),
            "client": below("dependencies", listed("requirements", self.requirements())),
            "open": self.open,
        }

    def arguments(self) -> Iterator[str]:
        """What the recipe's own call of the function gives, where the function's default does not."""
        found = (each for each in self.tree.body if isinstance(each, ast.FunctionDef) and each.name == self.function)
        if (definition := next(found, None)) is None:
            return
        positional, named = definition.args.args, definition.args.kwonlyargs
        defaults = [*[None] * (len(positional) - len(definition.args.defaults)), *definition.args.defaults]
        call = next(calls_of(self.tree, self.function), ast.Call(ast.Name(""), [], []))
        given = dict(zip((each.arg for each in positional), call.args, strict=False))
        given |= {each.arg: each.value for each in call.keywords if each.arg}
        for parameter, default in zip([*positional, *named], [*defaults, *definition.args.kw_defaults], strict=True):
            value, own = (self.constants.value_or_unknown(each) for each in (given.get(parameter.arg), default))
            if value is not Unknown and value != own:
                yield f"{parameter.arg}: {json.dumps(value)}"
            elif (
                default is None
                and parameter.annotation
                and re.search("None|Optional", ast.unparse(parameter.annotation))
            ):
                yield f"{parameter.arg}: null"
            elif default is None:
                self.open.append(f"the argument `{parameter.arg}`")
                yield f"# {parameter.arg}: ..."

    def seed_readers(self) -> list[str]:
        lists = (each for each in keywords(self.tree, "seed_readers") if isinstance(each, ast.List))
        made = (each.func for readers in lists for each in readers.elts if isinstance(each, ast.Call))
        return list(dict.fromkeys(each.id for each in made if isinstance(each, ast.Name)))

    def tool_servers(self) -> Iterator[str]:
        for kind, usual in (("LocalStdioMCPProvider", "stdio"), ("MCPProvider", "sse")):
            for call in calls_of(self.tree, kind):
                settings = {each.arg: self.constants.value_or_unknown(each.value) for each in call.keywords}
                known: Json = {key: settings[key] for key in ("name", "command", "args", "endpoint") if key in settings}
                kept = {"provider_type": settings.get("provider_type", usual), **known}
                if Unknown in kept.values() or {"env", "api_key"} & set(settings):
                    self.open.append(f"all the settings of the MCP provider on line {call.lineno}")
                    yield f"# - ... (see line {call.lineno} of the recipe)"
                else:
                    yield f"- {json.dumps(kept)}"

    def requirements(self) -> list[str]:
        """Those that do not come with Data Designer."""
        own = Path(__file__).parent.with_name("requirements.txt").read_text()
        present = {package_of(line) for line in own.splitlines()}
        return [each for each in header.listed(header.source(self.file)) if package_of(each) not in present]


def package_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def below(key: str, lines: list[str]) -> list[str]:
    """A key without a value would be null, so it is a comment if all its lines are."""
    mark = "# " if all(line.startswith("#") for line in lines) else ""
    return [f"{mark}{key}:", *(f"  {line}" for line in lines)] if lines else []


def listed(key: str, items: list[Any]) -> list[str]:
    return [f"{key}: {json.dumps(items)}"] if items else []
