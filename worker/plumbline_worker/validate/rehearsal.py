"""Generates a few rows with the job's own steps, using placeholders for models, tools and remote validators."""

import asyncio
import copy
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from data_designer.engine.models.clients.types import AssistantMessage, ChatCompletionResponse

from .. import Fault, Json
from ..engine import designer, pipeline, steps
from ..failures import RecordFailure, one_line
from ..maker import Maker
from ..reuse import Earlier
from ..seeds import Table
from ..seeds.records import Seeds, copy_rows
from ..usage import Usage
from . import answers, references, samplers
from .faults import Steps, fault, path_for_error
from .seed import Rows
from .templates import TEMPLATE_KEYS

MIN_ROWS = 256  # A fault in 2% of the rows is then found 99 times in 100.
BYTES_PER_TOKEN = 4  # Usual for English. Code and other languages have fewer, so tokens are undercounted.
MODEL_COLUMNS = ("llm-text", "llm-code", "llm-structured", "llm-judge", "embedding", "image")
OWN_COLUMNS = (*MODEL_COLUMNS, "expression", "validation", "sampler", "seed-dataset")


class Rehearsal:
    def __init__(self, config: Json, engine: Any, seed: Rows) -> None:
        self.config, self.engine, self.seed = config, engine, seed
        self.columns = {column["name"]: column for column in config["columns"]}
        self.faults: list[Json] = []
        # A plugin may do anything, such as load a model or call a service. So it is not even started.
        self.left_out = [name for name, column in self.columns.items() if column["column_type"] not in OWN_COLUMNS]
        self.longest: dict[str, tuple[int, int]] = {}  # The bytes of each column's longest prompt, and its record.
        self.asking: dict[str, steps.Column] = {}
        self.current: tuple[Any, int] = (None, 0)  # The step and the record that are being made.

    def run(self) -> None:
        samplers.seed_random_generators()
        count = max(MIN_ROWS, len(self.seed.numbers))
        config = self.without_tools_and_plugins()
        if not config["columns"]:
            return
        try:
            made = pipeline.Pipeline(
                self.engine, designer.load(config), "rehearsal", {"start": 0, "count": count, "deployed": []}, Usage()
            )
            maker = Maker(made, self.seeds(count), Earlier(0, count, []), never_asked, lambda _: None)
            asyncio.run_coroutine_threadsafe(self.make(maker, count), pipeline.event_loop()).result()
        except Exception as error:
            # The samplers passed their own check, so this failure is occasional, as with a tight constraint.
            is_sure = not (isinstance(error, Fault) and "samplers" in str(error))
            cause = f"no row can be made: {one_line(str(error))}"
            self.faults += [fault(path_for_error(str(error), self.config), cause)] if is_sure else []

    def without_tools_and_plugins(self) -> Json:
        """Returns the builder without tools, plugins, and everything that reads a plugin's column."""
        needs = {each.name: each for each in designer.load(self.config).get_column_configs()}
        for _ in needs:
            lost = {*self.left_out, *(name for each in self.left_out for name in needs[each].side_effect_columns)}
            for name, column in needs.items():
                reads = {*column.required_columns, *(column.skip.columns if column.skip else ())}
                if name not in self.left_out and reads & lost:
                    self.left_out.append(name)
        config = copy.deepcopy(self.config)
        config["columns"] = [
            {key: value for key, value in column.items() if key not in ("tool_alias", "multi_modal_context")}
            for column in config["columns"]
            if column["name"] not in self.left_out
        ]
        processors = config.get("processors") or []
        plugins = [each["name"] for each in processors if each["processor_type"] not in designer.KNOWN_PROCESSORS]
        self.left_out += plugins
        return {**config, "tool_configs": None, "profilers": None, "processors": None if self.left_out else processors}

    def seeds(self, count: int) -> Seeds | None:
        if (rows := self.seed.table) is None:
            return None
        table = Table(rows.schema, len(rows), lambda start, end: iter([rows.slice(start, end - start)]))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # The open files outlive their names.
            copy_rows(table, {}, {"start": 0, "count": count}, Path(folder))
            return Seeds(Path(folder), 0)

    async def make(self, maker: Maker, count: int) -> None:
        drafts = await maker.begin(range(count))
        failed: list[Json] = []
        seen: list[Json] = [{} for _ in drafts]  # With the columns that a processor drops.
        for step in (step for stage in maker.pipeline.stages for step in stage):
            self.install_placeholders(step)
            # A processor reads any column, so it gets only whole rows.
            needs = (
                step.needs if isinstance(step, steps.Column) else [each for each in maker.working if each is not step]
            )
            ready = [draft for draft in drafts if all(each in draft.done for each in needs)]
            failures = {}
            for draft in ready:
                self.current = (step, draft.index)
                if failure := await maker.run(step, [draft]):
                    failures[draft.index] = failure
                seen[draft.index].update(draft.values)
            failed += self.judge(step, failures, len(ready))
        missing = list(references.missing_fields(self.config, seen))
        self.faults += missing + [
            each for each in failed if not any(each["path"][:2] == it["path"][:2] for it in missing)
        ]

    def install_placeholders(self, step: steps.Step) -> None:
        if not isinstance(step, steps.Column):
            return

        async def vectors(input_texts: Sequence[str], **_: Any) -> list[list[float]]:
            return [[0.5, 0.5] for _ in input_texts]

        async def images(**_: Any) -> list[str]:
            return [answers.ONE_PIXEL]

        async def verdicts(drafts: Sequence[steps.Draft]) -> list[Json]:
            return [{step.name: {"is_valid": True}} for _ in drafts]

        if step.config.column_type in MODEL_COLUMNS:
            model = step.generator.model
            model._client.acompletion, model.agenerate_text_embeddings, model.agenerate_image = (
                self.answer,
                vectors,
                images,
            )
            self.asking[step.name] = step
        if step.config.column_type == "llm-structured":
            # The placeholder may violate a pattern or a limit, which is not a fault of the builder.
            step.generator.response_recipe.parse = lambda text: json.loads(steps.FENCED_JSON.findall(text)[0])
        elif step.config.column_type == "validation":
            step.generate = verdicts  # type: ignore[method-assign]

    async def answer(self, request: Any) -> ChatCompletionResponse:
        step, record = self.current
        size = len(
            json.dumps([message["content"] for message in request.messages], ensure_ascii=False).encode(
                errors="replace"
            )
        )
        self.longest[step.name] = max(self.longest.get(step.name, (0, 0)), (size, record), key=lambda each: each[0])
        schema = step.generator.response_recipe.schema if isinstance(step, steps.Structured) else None
        return ChatCompletionResponse(AssistantMessage(content=answers.text_for(step.config, schema, record)))

    def judge(self, step: steps.Step, failures: dict[int, RecordFailure], tried: int) -> list[Json]:
        """Converts a step's failures to faults.

        If the step reads a placeholder, which may be the cause, a failure counts only if every row fails.
        """
        is_model = self.columns.get(step.name, {}).get("column_type") in MODEL_COLUMNS
        failures = {record: each for record, each in failures.items() if not is_model or each.cause == "error"}
        is_guess = self.reads_free_answer(step)
        if not failures or (is_guess and len(failures) < tried):
            return []
        record, first = next(iter(failures.items()))
        if len(failures) < tried:
            row = f", first with row {self.seed_row(record)} of the seed" if self.reads_seed(step) else ""
            cause = f"this fails for {len(failures)} of {tried} rehearsed rows{row}: {first.message}"
        else:
            cause = (
                f"this fails for every rehearsed row{', with placeholder answers' if is_guess else ''}: {first.message}"
            )
        advice = "correct it: a record that fails here is rejected"
        return [
            fault(self.place_of(step, first.message), cause, advice, is_error=len(failures) == tried and not is_guess)
        ]

    def reads_seed(self, step: steps.Step) -> bool:
        return isinstance(step, steps.Column) and bool(set(step.config.required_columns) & set(self.seed.columns))

    def reads_free_answer(self, step: steps.Step) -> bool:
        """Whether the step reads a value that the rehearsal cannot predict.

        All of a judge's scores are tried, but other answers and validator results can be anything.
        """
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

        key = next(key for key in [*likely, *TEMPLATE_KEYS, "target_column", "name"] if key in column)
        return ["columns", list(self.columns).index(step.name), key]

    def seed_row(self, record: int) -> int:
        """Counted from 1, without the header."""
        return self.seed.numbers[record % len(self.seed.numbers)] + 1

    def prompts(self) -> list[Json]:
        """Each column's longest prompt, and the columns whose answers will make it longer."""
        return [
            {
                "column": name,
                "tokens": size // BYTES_PER_TOKEN,
                "seed_row": self.seed_row(record) if self.reads_seed(self.asking[name]) else None,
                "answers": [
                    each.name
                    for each in self.asking[name].needs
                    if isinstance(each, steps.Text) and each.name in self.asking[name].config.required_columns
                ],
            }
            for name, (size, record) in self.longest.items()
        ]


async def never_asked(*_: object) -> NoReturn:
    raise AssertionError("a rehearsal tries nothing again")
