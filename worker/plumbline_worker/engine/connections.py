"""The HTTP client for the job's own endpoints.

httpx takes two thirds of a worker's time, and more with many open requests, because its pool looks at every connection
for each request. An endpoint is on this machine, so it needs no TLS, proxy, redirect or cookie.
"""

import asyncio
import json as json_module
from collections.abc import Callable
from contextvars import ContextVar
from urllib.parse import urlsplit

import h11
import httpx

from .. import Json

READ_BYTES = 1 << 16
# Headers for the endpoint: the replicas that should not get a request, and the mark of one that is not counted.
AVOID, TEST = "Plumb-Avoid", "Plumb-Test"
REPLICA = ContextVar("replica", default=0)  # It gave the latest reply.


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.http = h11.Connection(h11.CLIENT)

    async def exchange(self, request: h11.Request, body: bytes) -> httpx.Response:
        events = (request, h11.Data(body), h11.EndOfMessage())
        self.writer.write(b"".join(self.http.send(event) or b"" for event in events))
        status, headers, parts = 0, [], []
        while not isinstance(event := self.http.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Response):
                status, headers = event.status_code, list(event.headers)
            elif isinstance(event, h11.Data):
                parts.append(event.data)
            elif event is h11.NEED_DATA:
                self.http.receive_data(await self.reader.read(READ_BYTES))
        return httpx.Response(status, headers=headers, content=b"".join(parts))

    def has_ended_cleanly(self) -> bool:
        return bool(self.http.our_state is self.http.their_state is h11.DONE)


class Connections:
    """Has the one method of `httpx.AsyncClient` that Data Designer calls."""

    def __init__(self, most_idle: Callable[[], int]) -> None:
        self.most_idle = most_idle
        self.idle: list[Connection] = []

    async def post(self, url: str, *, json: Json, headers: dict[str, str], timeout: httpx.Timeout) -> httpx.Response:
        body = json_module.dumps(json, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode()
        try:
            reply = await asyncio.wait_for(self.send(url, headers, body), timeout.read)
        except asyncio.TimeoutError as error:
            raise httpx.ReadTimeout("no answer came in time") from error
        except (OSError, h11.RemoteProtocolError) as error:
            raise httpx.ConnectError(f"the connection to the job's endpoint failed: {error}") from error
        REPLICA.set(int(reply.headers.get("Plumb-Replica", 0)))
        return reply

    async def send(self, url: str, headers: dict[str, str], body: bytes) -> httpx.Response:
        address = urlsplit(url)
        fields = {"Host": address.netloc, "Content-Length": str(len(body)), **headers}
        request = h11.Request(
            method="POST", target=address.path, headers=[(name, value.encode()) for name, value in fields.items()]
        )
        connection = (
            self.idle.pop() if self.idle else Connection(*await asyncio.open_connection(address.hostname, address.port))
        )
        try:
            return await connection.exchange(request, body)
        finally:
            if connection.has_ended_cleanly() and len(self.idle) <= self.most_idle():
                connection.http.start_next_cycle()
                self.idle.append(connection)
            else:
                connection.writer.close()  # The endpoint then aborts a request that is still open.
