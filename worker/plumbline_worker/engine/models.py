"""Wraps every model request: counts usage, refuses replies without an answer, and classifies failures."""

import asyncio
import contextvars
import time
from collections.abc import Awaitable, Callable
from typing import Any

from data_designer.engine.mcp.errors import MCPError
from data_designer.engine.models.clients.errors import ProviderError, ProviderErrorKind
from data_designer.engine.models.errors import ModelGenerationValidationFailureError

from ..failures import RecordFailure
from ..gate import Gate
from ..recipe.errors import where
from ..usage import Usage
from .connections import Connections
from .outages import Control

COLUMN = contextvars.ContextVar("column", default="")
RECORD = contextvars.ContextVar("record", default=0)
CUT = ("length", "max_tokens", "model_context_window_exceeded")
WITHHELD = ("content_filter", "refusal")
BROKEN_OFF = ("abort", "error")
CAUSES = {
    ProviderErrorKind.RATE_LIMIT: "busy",
    ProviderErrorKind.REQUEST_ADMISSION_TIMEOUT: "busy",
    ProviderErrorKind.CONTEXT_WINDOW_EXCEEDED: "refused",
    ProviderErrorKind.BAD_REQUEST: "refused",
    ProviderErrorKind.UNSUPPORTED_PARAMS: "refused",
    ProviderErrorKind.UNPROCESSABLE_ENTITY: "refused",
    ProviderErrorKind.TIMEOUT: "timeout",
}
SECONDS_AFTER_REFUSAL = 2
Send = Callable[[Any], Awaitable[Any]]


class NoAnswer(ProviderError):  # type: ignore[misc]
    shows_server_is_up = True

    def __init__(self, message: str) -> None:
        super().__init__(ProviderErrorKind.API_ERROR, message, status_code=200)


class Model:
    """Intercepts the calls between Data Designer's client for one model alias and its HTTP adapter."""

    def __init__(self, facade: Any, timeout: int | None, usage: Usage, *, is_hosted: bool, throttles: bool) -> None:
        """`throttles` keeps Data Designer's own throttle, in addition to the job's."""
        self.usage, self.timeout, self.is_hosted, self.throttles = usage, timeout, is_hosted, throttles
        self.control = Control()
        self.gate = Gate()
        if not throttles:
            facade._client._execute_async_attempt = lambda _domain, call: call()
        adapter = facade._client._inner
        if not is_hosted:
            adapter._aclient = Connections(lambda: self.gate.limit - self.gate.sent)
        adapter._timeout_s = timeout  # Data Designer's default of 60 s would keep only the quick answers.
        for method in ("acompletion", "aembeddings", "agenerate_image"):
            setattr(adapter, method, self.watching(getattr(adapter, method)))
            setattr(facade._client, method, self.queueing(getattr(facade._client, method)))

    def queueing(self, send: Send) -> Send:
        async def send_when_admitted(request: Any) -> Any:
            await self.gate.enter()
            pause = 0.0
            try:
                return await send(request)
            except ProviderError as error:
                pause = self.pause_after(error)
                raise
            finally:
                if pause:  # A refused request keeps its place meanwhile, or the next one would be refused too.
                    asyncio.get_running_loop().call_later(pause, self.gate.leave)
                else:
                    self.gate.leave()

        return send_when_admitted

    def pause_after(self, error: ProviderError) -> float:
        is_refused = error.kind == ProviderErrorKind.RATE_LIMIT and not self.throttles
        return (error.retry_after or SECONDS_AFTER_REFUSAL) if is_refused else 0

    def watching(self, send: Send) -> Send:
        return lambda request: self.ask(send, request, COLUMN.get())

    async def ask(self, send: Send, request: Any, column: str) -> Any:
        # The job's endpoint counts requests to deployed models, since it may send one to several servers.
        self.usage.counts["requests"] += self.is_hosted
        self.gate.sent += 1
        start = time.monotonic()
        try:
            with self.control.watching(lambda: self.ask(send, request, column)):
                response = await send(request)
                self.gate.counts["answers"] += 1
                self.gate.counts["answer_millis"] += round(1000 * (time.monotonic() - start))
                self.count(response, column)
        except ProviderError as error:
            error.model = self
            self.gate.counts["refusals"] += error.kind == ProviderErrorKind.RATE_LIMIT
            self.gate.counts["timeouts"] += error.kind == ProviderErrorKind.TIMEOUT
            raise
        finally:
            self.gate.sent -= 1
        return response

    def count(self, response: Any, column: str) -> None:
        if response.usage:
            self.usage.counts["prompt_tokens"] += response.usage.input_tokens or 0
            self.usage.counts["output_tokens"] += response.usage.output_tokens or 0
            self.gate.counts["tokens"] += response.usage.output_tokens or 0
        if isinstance(response.raw, dict) and (error := response.raw.get("error")):
            words = error.get("message", error) if isinstance(error, dict) else error
            raise ProviderError(ProviderErrorKind.API_ERROR, str(words), status_code=200)
        reason = response.choices[0].finish_reason if getattr(response, "choices", None) else None
        self.usage.list_answer(RECORD.get(), column, response.usage, is_cut=reason in CUT)
        if not hasattr(response, "message"):
            self.usage.answer(column, None, is_cut=False)
            return
        if reason in BROKEN_OFF:
            raise ProviderError(ProviderErrorKind.API_ERROR, f"the server ended the answer with `{reason}`")
        text = None if response.message.tool_calls else response.message.content
        self.usage.answer(column, text, is_cut=reason in CUT)
        if reason in WITHHELD:
            raise NoAnswer(f"the server ended the answer with `{reason}`")
        if reason in CUT and not (text or "").strip() and not response.message.tool_calls:
            raise NoAnswer("the model used up `max_tokens` before it began its answer")
        if text is None and not response.message.tool_calls:
            raise NoAnswer("the server's reply has no content")


async def explain(error: Exception, column: str, service: Control | None, *, has_failed_before: bool) -> RecordFailure:
    """Converts an error to a `RecordFailure`. `service` monitors the column's remote validator or tools, if any."""
    import httpx

    async def is_outage(control: Control) -> bool:
        # Most of these failures are temporary, so a record's first failure does not get a test request.
        return not (has_failed_before and await control.passes())

    # Data Designer replaces the server's message with general advice, so search for the original error.
    chain: list[BaseException] = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) is not None:
        chain.append(earlier)
    reply = next((each for each in chain if isinstance(each, ProviderError)), None)
    if isinstance(error, ModelGenerationValidationFailureError):
        cut = " It was cut at `max_tokens`." if "max_tokens, causing" in str(error) else ""
        return RecordFailure(column, "bad_answer", f"the answer cannot be parsed.{cut} {error.detail or ''}")
    if reply is None or not hasattr(reply, "model"):
        if service and any(isinstance(each, httpx.HTTPError | MCPError) for each in chain):
            return RecordFailure(column, "server_error", describe(chain), is_outage=await is_outage(service))
        return RecordFailure(column, "error", describe(chain) + next(filter(None, map(where, reversed(chain))), ""))
    if isinstance(reply, NoAnswer):
        return RecordFailure(column, "no_answer", reply.message)
    cause = CAUSES.get(reply.kind, "server_error")
    if cause == "timeout" and reply.model.timeout:
        message = f"no answer came within the `timeout` of {reply.model.timeout} s"
    else:
        message = f"status {reply.status_code}: {reply.message}" if reply.status_code else reply.message
    is_down = cause in ("server_error", "timeout") and await is_outage(reply.model.control)
    return RecordFailure(column, cause, message, is_outage=is_down, pause=reply.model.pause_after(reply))


def describe(chain: list[BaseException]) -> str:
    first, last = (str(each) or type(each).__name__ for each in (chain[-1], chain[0]))
    return first if "is invalid" in last else last if first in last else f"{first}; {last}"
