"""Tries the rules of `keep` on the rehearsed rows, and on every value that they can get where those can be listed."""

import difflib
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import jinja2
from jinja2 import nodes

from .. import Fault, Json, wire
from ..engine import designer, graph, steps
from ..failures import RecordFailure
from ..keep import words
from ..keep.rules import JINJA, Condition, NoVerdict, excluded_texts
from . import answers, references, skips
from .findings import Steps, finding, suggest
from .seed import Rows

Path = tuple[Any, ...]


def about_keep(path: Steps, cause: object, advice: str, *, is_error: bool = True, word: str = "") -> wire.Finding:
    return finding(path, cause, advice, is_error=is_error, word=word, about="keep")


def form_findings(config: Json, request: wire.ValidateRequest, seed_columns: Sequence[str]) -> Iterator[wire.Finding]:
    """What needs no rows."""
    rules, built = request["rules"], designer.load(config).build()
    known = [*seed_columns, *(name for each in graph.of(built)["columns"] for name in each["writes"])]
    # A plugin's processor may add columns to the seed.
    are_known = request["reads_seed"] and not graph.of(built)["before_batch"]

    def unknown(path: Steps, names: Collection[str]) -> Iterator[wire.Finding]:
        for name in sorted({*names} - {*known}) if are_known else ():
            advice = "Jinja has the filter `length`, as in `answer | length`" if name == "len" else suggest(name, known)
            yield about_keep(path, f"there is no column `{name}`", advice, word=name)

    for index, condition in enumerate(rules["where"]):
        try:
            reads = Condition(condition).reads
        except jinja2.TemplateError as error:
            yield about_keep(["where", index], f"this is not valid Jinja: {error}", "correct it")
            continue
        yield from unknown(["where", index], reads)
        if not reads:
            advice = "test a column, as in `{{ lint.is_valid }}`"
            yield about_keep(["where", index], "this names no column, so it treats every record alike", advice)
    for index, rule in enumerate(rules["not_in"]):
        yield from unknown(["not_in", index, "column"], [words.column_of(rule["column"], known)])
        try:
            if rule["path"]:
                excluded_texts(rule["path"], rule["field"])
        except Fault as fault:
            yield about_keep(["not_in", index, "path"], fault, fault.advice or "mend the file")
    for index, path in enumerate(rules["unique"]):
        yield from unknown(["unique", index, "column"], [column := words.column_of(path, known)])
        if not request["keeps_dropped"] and is_dropped(column, config):
            cause = f"`{column}` is dropped and not saved, so the merge cannot compare it"
            yield about_keep(["unique", index, "column"], cause, "remove `preserve_dropped_columns: false`")


def is_dropped(name: str, config: Json) -> bool:
    patterns = [pattern for each in config.get("processors") or [] for pattern in each.get("column_names", [])]
    patterns += [each["name"] for each in config["columns"] if each.get("drop")]
    return steps.is_among(name, patterns)


def findings(
    config: Json, rules: wire.Rules, rows: Sequence[Json], complete: Sequence[str], seed: Rows
) -> Iterator[wire.Finding]:
    """`rows` are the rehearsed ones. They have every value that the columns in `complete` can have."""
    templates: list[tuple[Steps, str]] = [(["where", i], each["template"]) for i, each in enumerate(rules["where"])]
    paths: list[tuple[Steps, str]] = [
        (["not_in", i, "column"], each["column"]) for i, each in enumerate(rules["not_in"])
    ]
    paths += [(["unique", i, "column"], path) for i, path in enumerate(rules["unique"])]
    templates += [(place, f"{{{{ {path} }}}}") for place, path in paths if "." in path and path not in rows[0]]
    found = list(reference_findings(config, templates, rows, seed.fixed))
    yield from found
    columns = {column["name"]: column for column in config["columns"]}
    columns |= {name: {"column_type": "custom"} for name in seed.columns if seed.is_stand_in}  # Both may be anything.
    listed: list[tuple[Condition, dict[Path, list[Any]]]] = []
    for index, rule in enumerate(rules["where"]):
        if not any(each["path"] == ["where", index] and each["is_error"] for each in found):
            condition, paths_read = Condition(rule), paths_in(rule["template"])
            choices = {path: values_of(path, columns.get(path[0], {}), rows, complete) for path in paths_read}
            if fault := fault_of(condition, choices, rows, columns):
                yield about_keep(["where", index], *fault[:2], is_error=fault[2])
            elif is_listed(choices):
                listed.append((condition, choices))
    together = {path: values for _, choices in listed for path, values in choices.items()}
    if (
        len(listed) > 1
        and is_listed(together)
        and not any(all(passes(it, case) for it, _ in listed) for case in cases(together))
    ):
        yield about_keep(["where"], "no record can meet all these conditions", "correct them, or join them with `or`")


def reference_findings(
    config: Json, templates: Sequence[tuple[Steps, str]], rows: Sequence[Json], fixed: Collection[str]
) -> Iterator[wire.Finding]:
    """The checks of a builder's own templates. A misspelt field would fail every record."""
    parsed = [(place, JINJA.parse(text)) for place, text in templates]
    opaque = [each["name"] for each in config["columns"] if each["column_type"] in ("custom", "validation")]
    for found in (
        *references.impossible_comparisons(config, parsed),
        *references.texts_as_numbers(config, parsed),
        *references.missing_fields(config, parsed, rows, opaque, fixed),
    ):
        yield {**found, "about": "keep"}
    validators = [each["name"] for each in config["columns"] if each["column_type"] == "validation"]
    for place, text in templates:
        for column, field, *_ in (path for path in paths_in(text) if len(path) > 1 and path[0] in validators):
            if field != "is_valid" and difflib.get_close_matches(str(field), ["is_valid"], cutoff=0.7):
                yield about_keep(place, f"`{column}` has no field `{field}`", "did you mean `is_valid`?", word=field)


def fault_of(
    condition: Condition, choices: dict[Path, list[Any]], rows: Sequence[Json], columns: Json
) -> tuple[str, str, bool] | None:
    """A cause, advice, and whether it is sure."""
    is_sure = is_listed(choices)
    tried = list(cases(choices)) if is_sure else [row for row in rows if all(name in row for name in condition.reads)]
    outcomes = [outcome(condition, values) for values in tried]
    failures = [each for each in outcomes if isinstance(each, RecordFailure)]
    kinds = {columns.get(name, {}).get("column_type", "seed") for name in condition.reads}
    is_real = is_sure or kinds <= {"seed", "sampler"}
    scores = [path for path in choices if len(path) < 3 and columns.get(path[0], {}).get("scores")]
    if scores and len(failures) == len(tried) > 0:
        name = columns[scores[0][0]]["scores"][0]["name"]
        return f"for every row, {failures[0].message}", f"compare a score, such as `{scores[0][0]}.{name}.score`", True
    if wrong := next((each.__cause__ for each in failures if isinstance(each.__cause__, NoVerdict)), None):
        advice = 'put the whole test in one pair of braces, as in `{{ label == "yes" and score > 3 }}`'
        return str(wrong), advice, True
    if failures and (is_real or not kinds & {"custom", "validation"}):
        how_many = "every row" if len(failures) == len(tried) else f"{len(failures)} of {len(tried)} tried rows"
        advice = "correct it: a record that fails here fails its shard, unless `max_rejected` allows it"
        return f"for {how_many}, {failures[0].message}", advice, is_real and len(failures) == len(tried)
    if tried and is_real and True not in outcomes:
        cause = "no record can pass this" if is_sure else f"none of {len(tried)} rehearsed rows passes this"
        return cause, "correct the condition" + listing(choices), is_sure
    return None


def listing(choices: dict[Path, list[Any]]) -> str:
    few = {path: values for path, values in choices.items() if 0 < len(values) <= 12}
    return "".join(f"; `{references.format_path(path)}` is one of {values}" for path, values in few.items())


def outcome(condition: Condition, values: Json) -> bool | RecordFailure:
    try:
        return condition.passes(values)
    except RecordFailure as failure:
        return failure


def passes(condition: Condition, values: Json) -> bool:
    return outcome(condition, values) is True


def paths_in(text: str) -> set[Path]:
    """Each column or field that the template reads, without those that only lead to a field."""
    template = JINJA.parse(text)
    given = references.names_given_in(template)
    read = list(template.find_all((nodes.Name, nodes.Getattr, nodes.Getitem)))
    owners = {id(each.node) for each in read if not isinstance(each, nodes.Name) and references.path_of(each, given)}
    return {path for each in read if id(each) not in owners and (path := tuple(references.path_of(each, given)))}


def values_of(path: Path, column: Json, rows: Sequence[Json], complete: Sequence[str]) -> list[Any]:
    """Empty if they cannot be listed."""
    kind = column.get("column_type")
    if column.get("skip") or any(row.get(path[0]) is None for row in rows if kind):
        return []
    if len(path) == 1:
        return skips.values_of(path[0], column, rows, complete)
    if kind == "validation" and path[1:] == ("is_valid",):
        return [True, False]
    if kind == "llm-judge" and path[2:] == ("score",):
        return [option for score in column["scores"] if score["name"] == path[1] for option in score["options"]]
    field = answers.schema_at(column["output_format"], path[1:]) if kind == "llm-structured" else {}
    if field.get("type") == "integer" and {"minimum", "maximum"} <= {*field}:
        return list(range(math.ceil(field["minimum"]), math.floor(field["maximum"]) + 1)[: skips.MOST_CASES + 1])
    return [True, False] if field.get("type") == "boolean" else list(field.get("enum", []))


def is_listed(choices: dict[Path, list[Any]]) -> bool:
    are_fields = all(isinstance(step, str) for path in choices for step in path)
    return are_fields and 0 < math.prod(map(len, choices.values())) <= skips.MOST_CASES


def cases(choices: dict[Path, list[Any]]) -> Iterator[Json]:
    """A row for each combination of the values."""
    for case in itertools.product(*choices.values()):
        row: Json = {}
        for path, value in zip(choices, case, strict=True):
            owner = row
            for step in path[:-1]:
                owner = owner.setdefault(step, {})
            owner[path[-1]] = value
        yield row
