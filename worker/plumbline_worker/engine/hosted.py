"""The HTTP client for hosted models, and their check at the start of a job."""

import logging
import socket
from typing import Any

import httpx
from data_designer.engine.models.clients.adapters.http_model_client import HttpModelClient
from data_designer.engine.models.clients.errors import ProviderError
from data_designer.engine.models.errors import ModelGenerationValidationFailureError

from .. import Fault, Json, ServiceFault
from ..failures import causes_of, one_line
from .internals import replace

SECONDS_TO_CONNECT = 30
# A gateway may forget a connection that is silent for two minutes, as it is during a long answer.
KEEP_ALIVE = {socket.TCP_KEEPIDLE: 45, socket.TCP_KEEPINTVL: 15, socket.TCP_KEEPCNT: 4}
MAY_PASS_LATER = (408, 429)


class Clients:
    """Has the methods of `httpx.AsyncClient` that Data Designer calls.

    Data Designer's own client ignores the proxy variables. Each open request has a client to itself, because the pool
    of a shared one looks at every connection for each request.
    """

    def __init__(self) -> None:
        self.tls = httpx.create_ssl_context()
        self.idle: list[httpx.AsyncClient] = []

    async def post(self, url: str, *, json: Json, headers: dict[str, str], timeout: httpx.Timeout) -> httpx.Response:
        client = self.idle.pop() if self.idle else httpx.AsyncClient(verify=self.tls)
        timeout = httpx.Timeout(timeout.read, connect=SECONDS_TO_CONNECT)
        try:
            reply = await client.post(
                url, json=json, headers=headers, timeout=timeout, extensions={"trace": keep_alive}
            )
        finally:
            self.idle.append(client)
        if reply.status_code == 429 and '"insufficient_quota"' in reply.text:
            raise ServiceFault(
                "the provider's quota is used up (`insufficient_quota`); raise it, and then continue with `plumb retry`"
            )
        return reply

    async def aclose(self) -> None:
        while self.idle:
            await self.idle.pop().aclose()


async def keep_alive(event: str, details: Json) -> None:
    if event.endswith("connect_tcp.complete"):
        connection = details["return_value"].get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option, value in KEEP_ALIVE.items():
            connection.setsockopt(socket.IPPROTO_TCP, option, value)


def install() -> None:
    def client_of(adapter: Any) -> Any:
        adapter._aclient = adapter._aclient or Clients()
        return adapter._aclient

    replace(HttpModelClient, "_get_async_client", client_of)


def check(designer: Any, builder: Any) -> None:
    """Stops the job if a model or tool refuses a greeting. For a failure that may pass, the records wait instead."""
    try:
        designer.check_models(builder)
    except Exception as error:
        chain = causes_of(error)
        if fault := next((each for each in chain if isinstance(each, Fault)), None):
            raise fault from None
        reply = next((each for each in chain if isinstance(each, ProviderError)), None)
        status = (reply and reply.status_code) or 0
        if reply and 400 <= status < 500 and status not in MAY_PASS_LATER:
            who = f"the provider `{reply.provider_name}`"
            raise ServiceFault(
                f"{who} refuses a test request with status {status}: {one_line(reply.message)}"
            ) from None
        if not reply and not isinstance(error, TimeoutError | ModelGenerationValidationFailureError):
            raise ServiceFault(f"a model or tool fails its health check: {one_line(str(error))}") from None
        logging.warning("a model has failed its health check: %s", one_line(str(reply or error)))
