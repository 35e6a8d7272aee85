"""Tries the function of a custom column or a local validator, with stand-in models."""

import asyncio
import functools
import inspect
import itertools
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from data_designer.engine.models.clients.types import AssistantMessage, ChatCompletionResponse

from .. import Json
from ..engine import steps
from . import answers, isolation, slips

ENOUGH_SECONDS = 1  # No further row is begun after these.
MOST_REQUESTS = 1000


@dataclass
class Trial:
    values: dict[int, Json]  # By record.
    failures: list[slips.Failure]
    stop: isolation.Stop | None


def is_function(column: Json) -> bool:
    return column["column_type"] == "custom" or column.get("validator_type") == "local_callable"


def function_of(step: steps.Column) -> Callable[..., Any]:
    is_custom = step.config.column_type == "custom"
    function: Callable[..., Any] = (
        step.config.generator_function if is_custom else step.config.validator_params.validation_function
    )
    return function


def attempt(
    step: steps.Column, drafts: Sequence[steps.Draft], columns: Collection[str], seconds: float, *, is_guess: bool
) -> Trial:
    """`columns` are all that the builder has. `is_guess` says whether the function gets any placeholder."""
    judge = slips.Judge(step, function_of(step), columns, is_guess)
    items = isolation.run(lambda send: asyncio.run(make(step, drafts, judge, send)), seconds)
    return Trial(
        dict(each for each in items if isinstance(each, tuple)),
        [each for each in items if isinstance(each, slips.Failure)],
        next((each for each in items if isinstance(each, isolation.Stop)), None),
    )


async def make(step: steps.Column, drafts: Sequence[steps.Draft], judge: slips.Judge, send: isolation.Send) -> None:
    """Runs in the child process, so it may change the step."""
    if step.config.column_type == "custom":
        step.config.__dict__["generator_function"] = watched(function_of(step), judge)
    start = time.monotonic()
    for batch in [drafts] if step.takes_batch else ([each] for each in drafts):
        stand_in_for_models(step, batch[0].index, MOST_REQUESTS * len(batch), send)
        try:
            for draft, row in zip(batch, await step.generate(batch), strict=True):
                send((draft.index, {name: row[name] for name in step.outputs if name in row}))
        except Exception as error:
            send(judge.failure(error, batch[0].row()))
        if time.monotonic() - start > ENOUGH_SECONDS:
            return


def watched(function: Callable[..., Any], judge: slips.Judge) -> Callable[..., Any]:
    """Lets the judge see the function's lookups and its result."""

    async def awaited(data: Any, before: set[str], pending: Any) -> Any:
        return judge.result(data, before, await pending)

    @functools.wraps(function)
    def call(data: Any, *rest: Any) -> Any:
        data = slips.Row(data, judge) if isinstance(data, dict) else data
        before = set(data.keys())
        result = function(data, *rest[:1], *map(slips.Models, rest[1:]))
        return awaited(data, before, result) if inspect.isawaitable(result) else judge.result(data, before, result)

    return call


def stand_in_for_models(step: steps.Column, variant: int, most: int, send: isolation.Send) -> None:
    requests: Iterator[int] = itertools.count()

    def completion(_: Any) -> ChatCompletionResponse:
        if (number := next(requests)) == most:
            send(isolation.Stop("keeps asking for a better answer than a stand-in gives"))
        return ChatCompletionResponse(AssistantMessage(content=answers.text_for(step.config, None, variant + number)))

    for alias in step.config.get_model_aliases():
        model = step.generator.resource_provider.model_registry.get_model(model_alias=alias)
        model._client.completion, model._client.acompletion = completion, asynchronous(completion)
        model.generate_text_embeddings, model.agenerate_text_embeddings = answers.vectors, asynchronous(answers.vectors)
        model.generate_image, model.agenerate_image = answers.images, asynchronous(answers.images)


def asynchronous(function: Callable[..., Any]) -> Callable[..., Any]:
    async def call(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options)

    return call
