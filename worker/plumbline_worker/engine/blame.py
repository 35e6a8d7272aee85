"""Finds out whose fault a failure is, by what other records get from the same server.

An error's wording and status cannot show that: some providers answer an expired key with status 400. The dispatcher
decides what to do with the result.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import httpx
from data_designer.engine.mcp.errors import MCPError
from data_designer.engine.models.clients.errors import ProviderError, ProviderErrorKind
from data_designer.engine.models.errors import ModelGenerationValidationFailureError

from .. import wire
from ..failures import RecordFailure, causes_of
from ..recipe.errors import where
from .answers import BadAnswer

REFUSALS = (400, 413, 422)
NO_SERVER = 502  # It seldom comes from a record, so even the first one is tested.
# Under a rate limit, every record is told to wait now and then.
WAITS_BEFORE_A_TEST = 3


class Control:
    """Tests a server by repeating a call that succeeded before.

    A health check is not enough, because it may pass while real calls fail.
    """

    def __init__(self, *, is_user_code: bool = False) -> None:
        self.is_user_code = is_user_code
        self.last_success: Callable[[], Awaitable[object]] | None = None
        self.open_calls = 0
        self.repeating: asyncio.Future[wire.Blame] | None = None

    @contextmanager
    def watching(self, again: Callable[[], Awaitable[object]]) -> Iterator[None]:
        """Wraps a call. `again` repeats that call, and is remembered if the call succeeds."""
        self.open_calls += 1
        try:
            yield
            self.last_success = again
        finally:
            self.open_calls -= 1

    async def blame(self) -> wire.Blame:
        """Records that fail at the same time share one test call."""
        while self.last_success is None and self.open_calls:
            await asyncio.sleep(0.2)
        if self.repeating is None or self.repeating.done():
            self.repeating = asyncio.ensure_future(self.repeat())
        return await self.repeating

    async def repeat(self) -> wire.Blame:
        if self.last_success is None:
            return "setup"
        try:
            await self.last_success()
        except Exception as error:
            return "record" if isinstance(error, BadAnswer) and error.cause == "cut" else "outage"
        return "record"


async def explain(error: Exception, column: str, service: Control | None, failures_before: int) -> RecordFailure:
    """`service` watches the column's remote validator, tools or function, if any.

    Most failures pass by themselves, so a record's first one is not worth a test.
    """
    chain = causes_of(error)
    reply = next((each for each in chain if isinstance(each, ProviderError) and hasattr(each, "model")), None)
    if unparsed := next((each for each in chain if isinstance(each, ModelGenerationValidationFailureError)), None):
        return RecordFailure(column, "bad_answer", f"the answer cannot be parsed. {unparsed.detail or ''}")
    if reply is not None:
        cause, message = describe_reply(reply)
        blame = await blame_for(reply, cause, failures_before)
        return RecordFailure(column, cause, message, blame=blame, pause=reply.model.pause_after(reply))
    is_io = any(isinstance(each, httpx.HTTPError | MCPError) for each in chain)
    if service and not service.is_user_code and is_io:
        blame = await service.blame() if failures_before else "record"
        return RecordFailure(column, "server_error", describe(chain), blame=blame)
    # Only input and output are tested, since a function may also raise because it has seen a value before.
    is_io |= any(isinstance(each, OSError) for each in chain)
    blame = await service.blame() if service and service.last_success and is_io and failures_before else "record"
    message = describe(chain) + next(filter(None, map(where, reversed(chain))), "")
    return RecordFailure(column, "error", message, blame=blame)


async def blame_for(reply: ProviderError, cause: wire.Cause, failures_before: int) -> wire.Blame:
    if cause == "busy" and failures_before < WAITS_BEFORE_A_TEST:
        return "outage"
    if cause == "cut" or (not failures_before and reply.status_code != NO_SERVER):
        return "record"
    blame: wire.Blame = await reply.model.control.blame()
    # No record has passed yet. If the server is up, that may be because the first records are all bad.
    if blame == "setup" and (isinstance(reply, BadAnswer) or (cause == "refused" and await reply.model.greets())):
        return "record"
    return blame


def describe_reply(reply: ProviderError) -> tuple[wire.Cause, str]:
    """The cause and the message."""
    if isinstance(reply, BadAnswer):
        return reply.cause, reply.message
    message = f"status {reply.status_code}: {reply.message}" if reply.status_code else reply.message
    if reply.kind in (ProviderErrorKind.RATE_LIMIT, ProviderErrorKind.REQUEST_ADMISSION_TIMEOUT):
        return "busy", message
    if reply.kind == ProviderErrorKind.TIMEOUT:
        limit = reply.model.timeout
        return "timeout", f"no answer came within the `timeout` of {limit} s" if limit else message
    return "refused" if reply.status_code in REFUSALS else "server_error", message


def describe(chain: list[BaseException]) -> str:
    first, last = (str(each) or type(each).__name__ for each in (chain[-1], chain[0]))
    return first if "is invalid" in last else last if first in last else f"{first}; {last}"
