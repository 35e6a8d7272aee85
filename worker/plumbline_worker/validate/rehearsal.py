"""Generates a few rows with the job's own steps, using placeholders for models, tools and remote validators."""

import asyncio
import copy
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from data_designer.engine.models.clients.types import AssistantMessage, ChatCompletionResponse

from .. import Fault, Json, wire
from ..engine import designer, graph, pipeline, steps
from ..engine.designer import MODEL_COLUMNS, OWN_COLUMNS
from ..failures import RecordFailure, one_line
from ..keep.rules import Rules
from ..maker import Maker
from ..saved.reused import ReusedValues
from ..seeds import Table
from ..seeds.records import Seeds, copy_rows
from ..usage import Usage
from . import answers, functions, references, samplers, templates
from .findings import Steps, finding, path_for_error
from .seed import Rows

ROWS = 256  # A fault in 2% of the rows is then found 99 times in 100.
SEED_BYTES = 16 << 20  # Fewer rows are made from a seed of very long texts.
LEAST_SECONDS, MOST_SECONDS, SECONDS_IN_ALL = 2, 10, 20  # For one of the user's functions, and for all of them.

NO_JOB: Any = None  # A rehearsal runs each step by itself, and asks nobody what to do.
PLUGIN = "plugins are not run before the job"


class Rehearsal:
    def __init__(self, config: Json, engine: Any, seed: Rows) -> None:
        self.config, self.engine, self.seed = config, engine, seed
        self.columns = {column["name"]: column for column in config["columns"]}
        self.findings: list[wire.Finding] = []
        # A plugin may do anything, such as load a model or call a service. So it is not even started.
        self.left_out = {
            name: PLUGIN
            for name, column in self.columns.items()
            if column["column_type"] not in (*OWN_COLUMNS, "custom")
        }
        self.rows: list[Json] = []  # With the columns that a processor drops.
        self.sizes: dict[str, dict[int, int]] = {}  # The bytes of each column's prompt, by record.
        self.seconds_left: float = SECONDS_IN_ALL
        self.asking: dict[str, steps.Column] = {}
        self.current: tuple[Any, int] = (None, 0)  # The step and the record that are being made.

    def run(self) -> None:
        samplers.seed_random_generators()
        seed_rows, seed_bytes = len(self.seed.numbers), 0 if self.seed.table is None else self.seed.table.nbytes
        count = max(seed_rows, min(ROWS, SEED_BYTES * seed_rows // seed_bytes) if seed_bytes else ROWS)
        config = self.without_tools_and_plugins()
        if not config["columns"]:
            return
        try:
            made = pipeline.Pipeline(self.engine, designer.load(config), "rehearsal", range(count), Usage())
            no_rules = Rules({"where": [], "not_in": [], "unique": []}, designer.load(config).build())
            maker = Maker(made, no_rules, self.seeds(count), ReusedValues(range(count), []), NO_JOB)
            asyncio.run_coroutine_threadsafe(self.make(maker, count), pipeline.event_loop()).result()
        except Exception as error:
            # The samplers passed their own check, so this failure is occasional, as with a tight constraint.
            is_sure = not (isinstance(error, Fault) and "samplers" in str(error))
            cause = f"no row can be made: {one_line(str(error))}"
            self.findings += [finding(path_for_error(str(error), self.config), cause)] if is_sure else []

    def without_tools_and_plugins(self) -> Json:
        """Returns the builder without tools, plugins, and everything that reads a plugin's column."""
        columns = graph.of(designer.load(self.config).build())["columns"]
        for _ in columns:
            lost = {name for each in columns if each["name"] in self.left_out for name in each["writes"]}
            for each in columns:
                if each["name"] not in self.left_out and (needed := lost.intersection(each["reads"])):
                    self.left_out[each["name"]] = f"it needs `{min(needed)}`"
        config = copy.deepcopy(self.config)
        config["columns"] = [
            {key: value for key, value in column.items() if key not in ("tool_alias", "multi_modal_context")}
            for column in config["columns"]
            if column["name"] not in self.left_out
        ]
        processors = config.get("processors") or []
        plugins = [each["name"] for each in processors if each["processor_type"] not in designer.KNOWN_PROCESSORS]
        self.left_out |= dict.fromkeys(plugins, PLUGIN)
        return {**config, "tool_configs": None, "profilers": None, "processors": None if self.left_out else processors}

    def seeds(self, count: int) -> Seeds | None:
        if (rows := self.seed.table) is None:
            return None
        table = Table(rows.schema, len(rows), lambda start, end: iter([rows.slice(start, end - start)]))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # The open files outlive their names.
            copy_rows(table, {}, range(count), Path(folder))
            return Seeds(Path(folder), 0)

    async def make(self, maker: Maker, count: int) -> None:
        drafts = await maker.begin(range(count))
        failed: list[wire.Finding] = []
        self.rows = [dict(draft.values) for draft in drafts]
        for step in (step for stage in maker.pipeline.stages for step in stage):
            # A processor reads any column, so it gets only whole rows.
            needs = step.needs if isinstance(step, steps.Column) else maker.pipeline.columns
            ready = [draft for draft in drafts if all(each in draft.done for each in needs)]
            if not ready and (lost := next((each.name for each in needs if each.name in self.left_out), None)):
                self.left_out[step.name] = f"it needs `{lost}`"
            is_function = isinstance(step, steps.Column) and functions.is_function(self.columns[step.name])
            if (
                isinstance(step, steps.Column)
                and is_function
                and not await self.try_function(step, maker.pipeline.columns, ready)
            ):
                continue
            self.install_placeholders(step)
            failures = {}
            for draft in ready:
                self.current = (step, draft.index)
                if failure := await maker.run(step, [draft]):
                    failures[draft.index] = failure
                self.rows[draft.index].update(draft.values)
            # What a function makes of a placeholder can be anything, such as `None` for an answer that it cannot read.
            if not is_function and not any(self.is_custom(each) for each in [*needs, *ancestors(step)]):
                failed += self.judge(step, failures, len(ready))
        unknown = [
            name
            for each in maker.pipeline.columns
            if self.columns[each.name]["column_type"] in ("custom", "validation")
            for name in each.outputs
        ]
        missing = list(
            references.missing_fields(self.config, templates.all_in(self.config), self.rows, unknown, self.seed.fixed)
        )
        self.findings += missing + [
            each for each in failed if not any(each["path"][:2] == it["path"][:2] for it in missing)
        ]

    def is_custom(self, step: steps.Step) -> bool:
        return bool(self.columns[step.name]["column_type"] == "custom")

    async def try_function(
        self, step: steps.Column, columns: Sequence[steps.Step], drafts: Sequence[steps.Draft]
    ) -> bool:
        """Runs the user's function, and makes the step give its values again. Returns whether the step can go on."""
        # In a job, a column that the function does not declare may not be made yet, unless it takes no time.
        needed = ancestors(step)
        hidden = {
            name for each in columns if each not in needed and not self.takes_no_time(each) for name in each.outputs
        }
        given = [
            steps.Draft(draft.index, {name: value for name, value in draft.values.items() if name not in hidden})
            for draft in drafts
        ]
        if not (given := [draft for draft in given if not step.skips(draft.values)]):
            return True
        start = time.monotonic()
        trial = await asyncio.to_thread(
            functions.attempt,
            step,
            given,
            {*self.columns, *self.seed.columns, *hidden},
            min(max(self.seconds_left, LEAST_SECONDS), MOST_SECONDS),
            is_guess=bool(self.seed.is_stand_in or needed or step.config.get_model_aliases()),
        )
        self.seconds_left -= time.monotonic() - start
        self.judge_function(step, trial)
        if not self.is_custom(step):
            return True  # A validator's placeholder lets the rehearsal go on.
        values = list(trial.values.values())

        async def replay(drafts: Sequence[steps.Draft]) -> list[Json]:
            return [trial.values.get(draft.index) or values[draft.index % len(values)] for draft in drafts]

        step.generate = replay  # type: ignore[method-assign]
        return bool(values)

    def takes_no_time(self, step: steps.Step) -> bool:
        return isinstance(step, steps.Expression) and all(map(self.takes_no_time, step.needs))

    def judge_function(self, step: steps.Column, trial: functions.Trial) -> None:
        if slip := next((each for each in trial.failures if each.advice), None):
            # Another failure may only have come first, as when a placeholder cannot be parsed.
            is_sure = not trial.values
            cause = f"{'' if is_sure else 'for some rows, '}the function of `{step.name}` {slip.message}"
            found = finding(self.place_of(step, ""), cause, slip.advice, is_error=is_sure)
            found["code"], found["file"], found["line"] = (
                "function-fails" if is_sure else None,
                slip.file or None,
                slip.line,
            )
            self.findings.append(found)
        elif trial.stop:
            self.left_out[step.name] = f"its function {trial.stop.reason}"
        elif not trial.values:
            first = trial.failures[0]
            where = f" ({Path(first.file).name}, line {first.line})" if first.line else ""
            self.left_out[step.name] = f"its function raises `{first.message}`{where}, which a real row may not"

    def install_placeholders(self, step: steps.Step) -> None:
        if not isinstance(step, steps.Column):
            return

        async def verdicts(drafts: Sequence[steps.Draft]) -> list[Json]:
            return [{step.name: {"is_valid": True}} for _ in drafts]

        if step.config.column_type in MODEL_COLUMNS:
            model = step.generator.model
            model._client.acompletion, model.agenerate_text_embeddings, model.agenerate_image = (
                self.answer,
                functions.asynchronous(answers.vectors),
                functions.asynchronous(answers.images),
            )
            self.asking[step.name] = step
        if step.config.column_type == "llm-structured":
            # The placeholder may violate a pattern or a limit, which is not a fault of the builder.
            step.generator.response_recipe.parse = answers.parse_json
        elif step.config.column_type == "validation":
            step.generate = verdicts  # type: ignore[method-assign]

    async def answer(self, request: Any) -> ChatCompletionResponse:
        step, record = self.current
        size = len(
            json.dumps([message["content"] for message in request.messages], ensure_ascii=False).encode(
                errors="replace"
            )
        )
        self.sizes.setdefault(step.name, {})[record] = size
        schema = step.generator.response_recipe.schema if step.is_structured else None
        return ChatCompletionResponse(AssistantMessage(content=answers.text_for(step.config, schema, record)))

    def judge(self, step: steps.Step, failures: dict[int, RecordFailure], tried: int) -> list[wire.Finding]:
        """Converts a step's failures to findings.

        If the step reads a placeholder, which may be the cause, a failure counts only if every row fails.
        """
        is_model = self.columns.get(step.name, {}).get("column_type") in MODEL_COLUMNS
        failures = {record: each for record, each in failures.items() if not is_model or each.cause == "error"}
        is_guess = self.reads_free_answer(step)
        if not failures or (is_guess and len(failures) < tried):
            return []
        record, first = next(iter(failures.items()))
        if len(failures) < tried:
            row = (
                f", first with row {self.seed_row(record)} of the seed (counted from 0)"
                if self.reads_seed(step)
                else ""
            )
            cause = f"this fails for {len(failures)} of {tried} rehearsed rows{row}: {first.message}"
        else:
            cause = (
                f"this fails for every rehearsed row{', with placeholder answers' if is_guess else ''}: {first.message}"
            )
        advice = "correct it: a record that fails here fails its shard, unless `max_rejected` allows it"
        return [
            finding(self.place_of(step, first.message), cause, advice, is_error=len(failures) == tried and not is_guess)
        ]

    def reads_seed(self, step: steps.Step) -> bool:
        return isinstance(step, steps.Column) and bool(set(step.config.required_columns) & set(self.seed.columns))

    def reads_free_answer(self, step: steps.Step) -> bool:
        """Whether the step reads a value that the rehearsal cannot predict.

        All of a judge's scores are tried, but other answers and validator results can be anything.
        """
        if self.seed.is_stand_in and (self.reads_seed(step) or not isinstance(step, steps.Column)):
            return True
        if not isinstance(step, steps.Column):
            return any(column["column_type"] not in ("sampler", "expression") for column in self.columns.values())
        kinds = (self.columns[each.name]["column_type"] for each in step.needs)
        return any(
            self.reads_free_answer(each) if kind == "expression" else kind != "llm-judge"
            for each, kind in zip(step.needs, kinds, strict=True)
        )

    def place_of(self, step: steps.Step, message: str) -> Steps:
        if not isinstance(step, steps.Column):
            return ["processors", [each["name"] for each in self.config["processors"]].index(step.name), "name"]
        column = self.columns[step.name]
        likely = ["system_prompt"] if "system prompt" in message.lower().replace("_", " ") else []

        key = next(key for key in [*likely, *templates.TEMPLATE_KEYS, "target_column", "name"] if key in column)
        return ["columns", list(self.columns).index(step.name), key]

    def seed_row(self, record: int) -> int:
        return self.seed.numbers[record % len(self.seed.numbers)]


def ancestors(step: steps.Step) -> set[steps.Step]:
    found: set[steps.Step] = set()
    waiting = list(step.needs)
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += each.needs
    return found
