"""Wraps every model request: counts usage, refuses replies without an answer, and classifies failures."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from typing import Any

from data_designer.engine.mcp.errors import MCPError
from data_designer.engine.models.clients.errors import ProviderError, ProviderErrorKind
from data_designer.engine.models.errors import ModelGenerationValidationFailureError

from ..failures import RecordFailure
from ..usage import Usage
from .outages import Control

COLUMN = contextvars.ContextVar("column", default="")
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
Send = Callable[[Any], Awaitable[Any]]


class NoAnswer(ProviderError):  # type: ignore[misc]
    shows_server_is_up = True

    def __init__(self, message: str) -> None:
        super().__init__(ProviderErrorKind.API_ERROR, message, status_code=200)


class Model:
    """Intercepts the calls between Data Designer's client for one model alias and its HTTP adapter."""

    def __init__(self, facade: Any, timeout: int | None, usage: Usage, *, counts_requests: bool) -> None:
        self.usage, self.timeout, self.counts_requests = usage, timeout, counts_requests
        self.control = Control()
        self.slots = asyncio.Semaphore(facade.max_parallel_requests)
        adapter = facade._client._inner
        adapter._timeout_s = timeout  # Data Designer's default of 60 s would keep only the quick answers.
        for method in ("acompletion", "aembeddings", "agenerate_image"):
            setattr(adapter, method, self.watching(getattr(adapter, method)))
            setattr(facade._client, method, self.queueing(getattr(facade._client, method)))

    def queueing(self, send: Send) -> Send:
        """Queues requests here, because Data Designer's own queue scans all waiting requests at each step."""

        async def send_when_free(request: Any) -> Any:
            async with self.slots:
                return await send(request)

        return send_when_free

    def watching(self, send: Send) -> Send:
        return lambda request: self.ask(send, request, COLUMN.get())

    async def ask(self, send: Send, request: Any, column: str) -> Any:
        self.usage.counts["requests"] += self.counts_requests
        self.usage.open_requests += 1
        try:
            with self.control.watching(lambda: self.ask(send, request, column)):
                response = await send(request)
                self.count(response, column)
        except ProviderError as error:
            error.model = self
            raise
        finally:
            self.usage.open_requests -= 1
        return response

    def count(self, response: Any, column: str) -> None:
        if response.usage:
            self.usage.counts["prompt_tokens"] += response.usage.input_tokens or 0
            self.usage.counts["output_tokens"] += response.usage.output_tokens or 0
        if isinstance(response.raw, dict) and (error := response.raw.get("error")):
            words = error.get("message", error) if isinstance(error, dict) else error
            raise ProviderError(ProviderErrorKind.API_ERROR, str(words), status_code=200)
        if not hasattr(response, "message"):
            self.usage.answer(column, None, is_cut=False)
            return
        reason = response.choices[0].finish_reason if response.choices else None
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
        return RecordFailure(column, "error", describe(chain))
    if isinstance(reply, NoAnswer):
        return RecordFailure(column, "no_answer", reply.message)
    cause = CAUSES.get(reply.kind, "server_error")
    if cause == "timeout" and reply.model.timeout:
        message = f"no answer came within the `timeout` of {reply.model.timeout} s"
    else:
        message = f"status {reply.status_code}: {reply.message}" if reply.status_code else reply.message
    may_be_outage = cause in ("server_error", "timeout")
    return RecordFailure(column, cause, message, is_outage=may_be_outage and await is_outage(reply.model.control))


def describe(chain: list[BaseException]) -> str:
    first, last = (str(each) or type(each).__name__ for each in (chain[-1], chain[0]))
    return first if "is invalid" in last else last if first in last else f"{first}; {last}"
