"""The server's life: open the model, listen, and finish what is in flight when told to stop."""

import asyncio
import ipaddress
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, cast

import uvicorn

from nestling.errors import NestlingError
from nestling.runtime.allocator import return_large_blocks
from nestling.runtime.cores import usable_cpus
from nestling.server import limits
from nestling.server.access import Access
from nestling.server.app import make_app
from nestling.server.connections import ACCEPTED_AT_ONCE, Connection, Connections
from nestling.server.log import say, warn
from nestling.server.metrics import Metrics
from nestling.server.service import Service
from nestling.server.swapping import ServedFolder
from nestling.server.workers import Workers

if TYPE_CHECKING:
    from nestling.server.home_assistant import Recogniser

_CHAT_THRESHOLD = 0.7
_BACKLOG = 2048  # connections that the system keeps until they are accepted


def serve(
    model: Path,
    host: str = "127.0.0.1",
    port: int = 5005,
    token: str | None = None,
    *,
    threads: int | None = None,
    queue: int = 256,
    log_texts: bool = False,
    turn_away: float | None = None,
    threshold: float | None = None,
    wyoming: int | None = None,
    wyoming_host: str = "127.0.0.1",
    on_ready: Callable[[str], object] | None = None,
) -> None:
    """Answer until SIGTERM or Ctrl-C. `on_ready` is given the URL of the page, on a thread of its own."""
    if token is not None and not token.strip():
        raise NestlingError("the token is empty; give a secret, or leave the token out")
    if threshold is not None and not 0 <= threshold <= 1:
        raise NestlingError(f"the threshold is a confidence, from 0 to 1; not {threshold}")
    metrics, connections = Metrics(), Connections(max(limits.CONNECTIONS, 4 * queue))
    metrics.connections.set_function(connections.__len__)
    return_large_blocks()
    served = ServedFolder(model, metrics, turn_away)
    workers = Workers(threads or usable_cpus(), queue)
    service = Service(
        served,
        workers,
        Access(token),
        metrics,
        log_texts,
        _CHAT_THRESHOLD if threshold is None else threshold,
    )
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port, "--host or --port"))
        stack.enter_context(closing(workers))
        stack.enter_context(served.watched())
        if token is None and (address := _open_address(listener)):
            warn("anyone who can reach %s can use this server; set --token or NESTLING_TOKEN", address)
        url, recogniser = _url("http", listener), None
        if wyoming is not None:
            from nestling.server.home_assistant import Recogniser

            second = stack.enter_context(_listen(wyoming_host, wyoming, "--wyoming-host or --wyoming"))
            if address := _open_address(second):
                warn(
                    "anyone who can reach %s can use the Wyoming port, since that protocol has no token",
                    address,
                )
            recogniser = Recogniser(service, connections, second, threshold or 0)

        def begin() -> None:
            listener.listen(_BACKLOG)  # asyncio has just set it to the number that it accepts at once
            connections.keep_sweeping()
            if recogniser is not None:
                second.listen(_BACKLOG)
                reach = "" if _open_address(second) else ", for this machine alone; --wyoming-host opens it"
                say(f"Home Assistant's Wyoming protocol is at {_url('tcp', second)}{reach}")
            say(f"Serving {model} at {url}, with a page to try it on at {url}/play")
            if on_ready is not None:  # it may wait, as for a browser in the terminal
                threading.Thread(target=on_ready, args=(f"{url}/play",), daemon=True).start()

        config = uvicorn.Config(
            make_app(service),
            http=cast(Any, partial(Connection, connections)),
            backlog=ACCEPTED_AT_ONCE,
            log_config=None,
            log_level="error",  # or any client could fill the log, with a warning for each bad request
            access_log=False,  # a query string may hold the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=limits.IDLE_SECONDS,
            timeout_graceful_shutdown=limits.STOPPING_SECONDS,
        )
        _Server(config, begin, recogniser).run([listener])


def _url(scheme: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"{scheme}://[{address}]:{port}" if ":" in address else f"{scheme}://{address}:{port}"


def _open_address(listener: socket.socket) -> str | None:
    """Its address, if other machines may reach it."""
    address: str = listener.getsockname()[0]
    return None if ipaddress.ip_address(address).is_loopback else address


def _listen(host: str, port: int, flags: str) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise NestlingError(f"cannot listen on {host} port {port}: {cause}; choose another {flags}") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, on_started: Callable[[], None], recogniser: "Recogniser | None"
    ) -> None:
        super().__init__(config)
        self._on_started, self._recogniser = on_started, recogniser

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self._recogniser is not None:
            await self._recogniser.start()
        self._on_started()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        others = [] if self._recogniser is None else [self._recogniser.stop()]
        await asyncio.gather(super().shutdown(sockets), *others)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Like uvicorn's own, which then dies of the signal: a stop that was asked for is a success."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True
