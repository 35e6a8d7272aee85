"""Wraps every request to a model: it waits for its turn, is counted, and has its reply checked."""

import asyncio
import dataclasses
import time
from collections.abc import Awaitable, Callable
from typing import Any

from data_designer.engine.models.clients.errors import ProviderError, ProviderErrorKind
from data_designer.engine.models.utils import ChatMessage

from .. import scrubber
from ..gate import Gate
from ..usage import Usage
from . import answers, connections, tries
from .blame import Control
from .internals import original, replace

BUSY = (429, 503, 529)
PROMPT_TOKENS_LIKE_ONE = 5  # A GPU reads about so many in the time that it takes to write one.
SECONDS_AFTER_REFUSAL = 2
SECONDS_BEFORE_A_GREETING = 300
Send = Callable[[Any], Awaitable[Any]]


def install() -> None:
    """A tool's result goes to the model's provider, and into the trace. Its error may quote the tool's key."""
    as_tool = original(ChatMessage, "as_tool")
    scrubbed = staticmethod(lambda content, tool_call_id: as_tool(scrubber.scrub_value(content), tool_call_id))
    replace(ChatMessage, "as_tool", scrubbed)


class Model:
    """Intercepts the calls between Data Designer's client for one model alias and its HTTP adapter."""

    def __init__(
        self,
        facade: Any,
        config: Any,
        gate: Gate,
        usage: Usage,
        checker: answers.Checker,
        *,
        is_hosted: bool,
        throttles: bool,
    ) -> None:
        """`throttles` keeps Data Designer's own throttle, in addition to the job's."""
        self.gate, self.timeout = gate, config.inference_parameters.timeout
        self.usage, self.checker, self.is_hosted, self.throttles = usage, checker, is_hosted, throttles
        self.control = Control()
        self.latest: tuple[Send, Any] | None = None
        self.greeting: asyncio.Future[bool] | None = None
        self.last_reply = time.monotonic()
        client = original(facade, "_client")
        replace(client, "_should_retry", lambda *_: False)  # The dispatcher decides that.
        if not throttles:
            replace(client, "_execute_async_attempt", lambda _domain, call: call())
        adapter = original(client, "_inner")
        if not is_hosted:
            replace(adapter, "_aclient", connections.Connections(lambda: self.gate.limit - self.gate.sent))
        replace(adapter, "_timeout_s", self.timeout)  # The default of 60 s would keep only the quick answers.
        for method in ("acompletion", "aembeddings", "agenerate_image"):
            replace(adapter, method, self.watching(original(adapter, method)))
            replace(client, method, self.queueing(original(client, method)))

    def queueing(self, send: Send) -> Send:
        async def send_when_admitted(request: Any) -> Any:
            await self.gate.enter(tries.current().record)
            pause = 0.0
            try:
                return await send(request)
            except ProviderError as error:
                error.model = self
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
        async def repeat(request: Any) -> None:
            self.checker.check(request, await self.exchange(send, request))

        async def ask(request: Any) -> Any:
            this = tries.current()
            self.latest = send, request
            avoided = ",".join(str(number) for alias, number in this.avoided if alias == self.gate.alias)
            with self.control.watching(lambda: repeat(request)):
                response = await self.exchange(send, with_header(request, connections.AVOID, avoided))
                this.replica = None if self.is_hosted else (self.gate.alias, connections.REPLICA.get())
                self.check(request, response, this)
            if this.on_answer:
                this.on_answer(this.record)
            return response

        return ask

    async def exchange(self, send: Send, request: Any) -> Any:
        # The job's endpoint counts requests to deployed models, since it may send one to several servers.
        self.usage.counts["requests"] += self.is_hosted
        start = time.monotonic()
        self.last_reply = self.last_reply if self.gate.sent else start
        self.gate.sent += 1
        try:
            response = await send(request)
        except ProviderError as error:
            if error.status_code in BUSY:  # Data Designer goes by the error's wording.
                error.kind = ProviderErrorKind.RATE_LIMIT
            self.gate.counts["refusals"] += error.kind == ProviderErrorKind.RATE_LIMIT
            self.gate.counts["timeouts"] += error.kind == ProviderErrorKind.TIMEOUT
            raise
        except (TypeError, ValueError, AttributeError) as error:
            raise answers.BadAnswer("bad_answer", f"the server's reply cannot be read: {error}") from error
        finally:
            self.gate.sent -= 1
        self.last_reply = time.monotonic()
        self.gate.counts["answers"] += 1
        self.gate.counts["answer_millis"] += round(1000 * (self.last_reply - start))
        if response.usage:
            self.usage.counts["prompt_tokens"] += response.usage.input_tokens or 0
            self.usage.counts["output_tokens"] += response.usage.output_tokens or 0
            self.gate.counts["tokens"] += (output := response.usage.output_tokens or 0)
            tries.current().tokens += output + (response.usage.input_tokens or 0) // PROMPT_TOKENS_LIKE_ONE
        return response

    def check(self, request: Any, response: Any, this: tries.Try) -> None:
        message, is_cut = getattr(response, "message", None), answers.is_cut(request, response)
        text = None if message is None or message.tool_calls else message.content
        this.has_cut_answer |= is_cut
        self.usage.list_answer(this.record, this.column, response.usage, is_cut=is_cut)
        self.usage.answer(this.column, is_cut=is_cut, is_empty=text is not None and not text.strip())
        self.checker.check(request, response)
        this.has_repeated_answer |= bool(text and self.usage.is_repeated(this.column, text))

    async def greets(self) -> bool:
        """Whether the model answers a greeting, with the settings of its latest request."""
        if self.greeting is None or self.greeting.done():
            self.greeting = asyncio.ensure_future(self.greet())
        return await self.greeting

    async def greet(self) -> bool:
        assert self.latest
        send, request = self.latest
        hello = {"messages": [{"role": "user", "content": "Hello!"}], "inputs": ["Hello!"], "prompt": "Hello!"}
        request = dataclasses.replace(request, **{key: hello[key] for key in hello if getattr(request, key, None)})
        try:
            await send(with_header(request, connections.TEST, "" if self.is_hosted else "1"))
        except Exception:
            return False
        return True

    async def greet_when_silent(self) -> None:
        """Tells a long answer from a server that hangs."""
        while True:
            await asyncio.sleep(SECONDS_BEFORE_A_GREETING)
            if self.latest and self.gate.sent and time.monotonic() - self.last_reply > SECONDS_BEFORE_A_GREETING:
                self.usage.has_passed_test = await self.greets() or self.usage.has_passed_test


def with_header(request: Any, name: str, value: str) -> Any:
    if not value:
        return request
    return dataclasses.replace(request, extra_headers={**(request.extra_headers or {}), name: value})
