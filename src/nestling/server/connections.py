"""The open connections: how many there may be, and how long a client may keep the server waiting.

uvicorn times only the pause after an answer, and past its own limit on connections it refuses every request,
`/health` too. Here the connection that has waited longest for its client makes way for a new one.
"""

import asyncio
import sys
import time
from collections import OrderedDict
from contextlib import suppress
from typing import Any, Protocol

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from nestling.server import limits

# asyncio accepts so many at once, a few turns of its loop before any can be counted and another closed.
ACCEPTED_AT_ONCE = 16
_SPARE_FILES = 8 * ACCEPTED_AT_ONCE
_SWEEP_SECONDS = 0.5


class Watched(Protocol):
    """A connection, of HTTP or of Wyoming."""

    due: float  # when its client's time is up

    @property
    def transport(self) -> asyncio.WriteTransport: ...

    @property
    def unread(self) -> int: ...

    @property
    def waits_for_client(self) -> bool: ...


class Connections:
    def __init__(self, wanted: int) -> None:
        self._most = _allowed_by_system(wanted)
        self._open: OrderedDict[Watched, None] = OrderedDict()  # by when each began to wait

    def __len__(self) -> int:
        return len(self._open)

    def put_last(self, connection: Watched) -> None:
        self._open[connection] = None
        self._open.move_to_end(connection)
        if len(self._open) > self._most:
            self.drop(next(each for each in self._open if each.waits_for_client))

    def drop(self, connection: Watched) -> None:
        self.forget(connection)
        connection.transport.abort()  # `close` would wait for the client to read what is unsent

    def forget(self, connection: Watched) -> None:
        self._open.pop(connection, None)

    def keep_sweeping(self) -> None:
        asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self.keep_sweeping)
        now, unread = time.monotonic(), 0
        for connection in [each for each in reversed(self._open) if each.waits_for_client]:
            unread += connection.unread
            if connection.due < now or (connection.unread and unread > limits.MAX_UNREAD_BYTES):
                self.drop(connection)


class Connection(H11Protocol):
    def __init__(self, everyone: Connections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.due = 0.0
        self._everyone = everyone
        self._is_idle = self._is_stopping = False

    @property
    def unread(self) -> int:
        return self.transport.get_write_buffer_size()

    @property
    def waits_for_client(self) -> bool:
        """To send a request or the rest of one, or to read an answer."""
        cycle = self.cycle
        return cycle is None or cycle.more_body or cycle.response_complete or self.unread > 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._allow(limits.REQUEST_SECONDS)

    def data_received(self, data: bytes) -> None:
        if self._is_idle and self.conn.their_state is h11.IDLE:
            self._is_idle = False
            self._allow(limits.REQUEST_SECONDS)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self.cycle.body = type(self.cycle.body)()  # what had come of a request that was refused unread
        self._is_idle = True
        self._allow(limits.IDLE_SECONDS)
        super().on_response_complete()

    def shutdown(self) -> None:
        self._is_stopping = True
        self.due = min(self.due, time.monotonic() + limits.PARTING_SECONDS)
        super().shutdown()

    def connection_lost(self, exc: Exception | None) -> None:
        self._everyone.forget(self)
        super().connection_lost(exc)

    def _allow(self, seconds: float) -> None:
        self.due = time.monotonic() + (limits.PARTING_SECONDS if self._is_stopping else seconds)
        if self in self.connections:
            self._everyone.put_last(self)


def _allowed_by_system(wanted: int) -> int:
    """Each connection is an open file, and a process often starts with leave to open 1,024, or 256."""
    if sys.platform == "win32":
        return wanted
    import resource

    needed = wanted + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, ceiling = (
        needed if each == resource.RLIM_INFINITY else min(each, needed) for each in (soft, hard)
    )
    if allowed < ceiling:
        with suppress(ValueError, OSError):  # macOS has a ceiling of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, hard))
            allowed = ceiling
    return max(allowed - _SPARE_FILES, allowed // 4)
