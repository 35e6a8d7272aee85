"""The rules of `keep`, with the columns that each rests on."""

from collections.abc import Collection, Iterable
from functools import cache
from numbers import Number
from typing import Any

from data_designer.engine.dataset_builders.utils.skip_evaluator import NativeSandboxedEnvironment
from jinja2 import StrictUndefined, Undefined, meta

from .. import Json, wire
from ..engine import graph
from ..failures import RecordFailure
from . import words
from .excluded import ExcludedTexts
from .operands import Scalar, operand

UNIQUE = "unique"
JINJA = NativeSandboxedEnvironment(undefined=StrictUndefined)


class NoVerdict(ValueError):
    """A condition has given something that would always count as true, such as the text "no"."""


class Rule:
    """One that a record passes or fails by its own values."""

    name: str
    reads: Collection[str]

    def passes(self, values: Json) -> bool:
        raise NotImplementedError


class Condition(Rule):
    def __init__(self, rule: wire.Condition) -> None:
        self.name, self.template = rule["name"], JINJA.from_string(rule["template"].strip())
        self.reads = meta.find_undeclared_variables(JINJA.parse(rule["template"]))

    def passes(self, values: Json) -> bool:
        try:
            result = self.template.render({name: operand(values[name]) for name in self.reads if name in values})
            if result is not None and not isinstance(result, Number | list | Scalar | Undefined):
                kind = "an object" if isinstance(result, dict) else "text" if isinstance(result, str) else "a function"
                raise NoVerdict(f"it gives {kind}, and not true or false")
            return bool(result)
        except Exception as error:
            raise RecordFailure(self.name, "error", f"the rule cannot be judged: {error}") from error


class Exclusion(Rule):
    def __init__(self, rule: wire.Exclusion, columns: Collection[str]) -> None:
        self.name, self.column = rule["name"], rule["column"]
        self.reads = [words.column_of(self.column, columns)]
        self.texts = excluded_texts(rule["path"], rule["field"])

    def passes(self, values: Json) -> bool:
        return not self.texts.has(words.at(self.column, values))


excluded_texts = cache(ExcludedTexts)


class Rules:
    def __init__(self, rules: wire.Rules, built: Any, seed_columns: Collection[str] = ()) -> None:
        """`built` is Data Designer's config."""
        self.graph = {each["name"]: each for each in graph.of(built)["columns"]}
        self.writers = {value: name for name, each in self.graph.items() for value in each["writes"]}
        self.judges = {each.name for each in built.columns if each.column_type == "llm-judge"}
        columns = {*self.writers, *seed_columns}
        self.own: list[Rule] = [*map(Condition, rules["where"]), *(Exclusion(it, columns) for it in rules["not_in"])]
        self.unique = rules["unique"]
        self.unique_columns = {words.column_of(path, columns) for path in self.unique}
        reads = {rule.name: rule.reads for rule in self.own} | ({UNIQUE: self.unique_columns} if self.unique else {})
        self.columns = {name: self.behind(values) for name, values in reads.items()}

    def behind(self, values: Iterable[str]) -> set[str]:
        """The columns that make these values, and all that those need."""
        found: set[str] = set()
        waiting = list(values)
        while waiting:
            if (column := self.writers.get(waiting.pop())) and column not in found:
                found.add(column)
                waiting += self.graph[column]["reads"]
        return found

    def remade(self, rule: str) -> set[str]:
        """What another try makes again: the answers behind the rule, and all that rests on them.

        A judge is never asked again about the same answer, or bad answers would pass by luck.
        """
        answers = {name for name in self.columns[rule] if self.graph[name]["aliases"] and name not in self.judges}
        return {name for name in self.graph if not answers.isdisjoint(self.behind([name]))}

    def needs(self) -> list[wire.RuleNeeds]:
        return [
            {
                "rule": rule,
                "columns": sorted(name for name in columns if self.graph[name]["aliases"]),
                "remade": sorted(self.remade(rule)),
            }
            for rule, columns in self.columns.items()
        ]
