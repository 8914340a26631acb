"""The Wyoming protocol, over which Home Assistant has a sentence recognised."""

import asyncio
import io
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from socket import socket
from typing import Any

from starlette.exceptions import HTTPException

from nestling.calls.answers import Answer
from nestling.decoding.options import NO_OPTIONS
from nestling.errors import NestlingError, TextTooLongError
from nestling.runtime.model import Model
from nestling.runtime.parser import model_of
from nestling.server import limits
from nestling.server.connections import ACCEPTED_AT_ONCE, Connections
from nestling.server.log import log_example, log_failure
from nestling.server.service import Service
from nestling.version import __version__
from nestling.words import has_words

try:
    from wyoming.event import Event, Eventable, async_read_event, write_event
    from wyoming.info import Attribution, Info, IntentModel, IntentProgram
    from wyoming.intent import Entity, Intent, IntentsStart, IntentsStop, NotRecognized
    from wyoming.ping import Pong
except ModuleNotFoundError:
    raise NestlingError(
        '--wyoming needs the serve extra: in Nestling\'s folder, run pip install ".[serve]"'
    ) from None

_ROUTE = "wyoming"  # in the metrics


class Recogniser:
    """Shares the HTTP server's model, queue and limits on connections."""

    def __init__(
        self, service: Service, connections: Connections, listener: socket, threshold: float
    ) -> None:
        self._service, self._connections = service, connections
        self._listener, self._threshold = listener, threshold
        self._clients: dict[_Client, asyncio.Task[None]] = {}
        self._is_stopping = False

    async def start(self) -> None:
        self._server = await asyncio.start_server(
            self._accept, sock=self._listener, backlog=ACCEPTED_AT_ONCE, limit=limits.MAX_EVENT_BYTES
        )

    async def stop(self) -> None:
        """Close the port, and finish the sentences that are being parsed."""
        self._is_stopping = True
        self._server.close()
        for client in [each for each in self._clients if each.waits_for_client]:
            self._connections.drop(client)
        if self._clients:
            await asyncio.wait(self._clients.values(), timeout=limits.STOPPING_SECONDS)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = _Client(reader, writer)
        self._clients[client] = asyncio.create_task(self._converse(client))

    async def _converse(self, client: "_Client") -> None:
        try:
            while not self._is_stopping and (event := await self._next_event(client)):
                client.waits_for_client = False
                answer = await self._answer(event)
                self._allow(client, limits.PARTING_SECONDS if self._is_stopping else limits.IDLE_SECONDS)
                await client.send(answer)
        except OSError:  # the client has left
            pass
        finally:
            self._connections.drop(client)
            del self._clients[client]

    async def _next_event(self, client: "_Client") -> Event | None:
        """None at the end, and after bytes that are no event, since the next one could not be found."""
        self._allow(client, limits.IDLE_SECONDS)
        await asyncio.sleep(0)  # a client whose events are all in the buffer must not keep others waiting
        with suppress(
            EOFError, AttributeError, KeyError, TypeError, RecursionError
        ):  # the library checks none
            stream: Any = client
            return await async_read_event(stream)
        return None

    def _allow(self, client: "_Client", seconds: float) -> None:
        client.waits_for_client, client.due = True, time.monotonic() + seconds
        self._connections.put_last(client)

    async def _answer(self, event: Event) -> bytes:
        text = event.data.get("text") if isinstance(event.data, dict) else None
        if not isinstance(text, str) or text != text.encode(errors="replace").decode():
            text = None  # half of a surrogate pair could not be sent back
        if event.type == "describe":
            return _encoded([_info(self._service.served.name, self._service.served.model.id)])
        if event.type == "ping":
            return _encoded([Pong(text)])
        if event.type not in ("transcript", "recognize"):
            return b""  # the protocol has a server pass over what is not meant for it
        started, status = time.perf_counter(), 200
        try:
            if text is None:
                raise HTTPException(422, 'the event needs a "text"')
            work = partial(self._recognise, model_of(self._service.served.model.parser))
            [answer] = await self._service.workers.answer(asyncio.Event().wait, work, [text])
        except Exception as error:
            if not isinstance(error, HTTPException):
                log_failure(error)
                error = HTTPException(500, "the server failed; see its log")
            # Older releases of Home Assistant pass over an `error` event, and wait for ever.
            status = error.status_code
            answer = _encoded([NotRecognized(error.detail)])
        self._service.metrics.requests.labels(_ROUTE, status).inc()
        self._service.metrics.seconds.labels(_ROUTE).observe(time.perf_counter() - started)
        return answer

    def _recognise(self, model: Model, text: str) -> bytes:
        try:
            limits.check_length(text)
            tree = model.parse(text).tree
        except TextTooLongError:
            return _encoded([NotRecognized()])
        if self._service.log_texts:
            log_example(model, tree, NO_OPTIONS)
        return _encoded(_events(model.answer(tree), self._threshold))


def _events(answer: Answer, threshold: float) -> list[Eventable]:
    """All of a text's calls or none, since Home Assistant acts on each and cannot ask for what is missing."""
    is_sure = answer.confidence > 0 and answer.confidence >= threshold
    if not (is_sure and has_words(answer.text) and answer.calls) or any(
        call.missing for call in answer.calls
    ):
        return [NotRecognized()]
    intents: list[Eventable] = [
        Intent(
            call.name, [Entity(name, value) for name, value in call.arguments.items() if value is not None]
        )
        for call in answer.calls
    ]
    return intents if len(intents) == 1 else [IntentsStart(), *intents, IntentsStop()]


def _info(name: str, model_id: str) -> Info:
    """With no languages, which stands for all: a model does not know those of its examples."""
    maker = Attribution(name="Nestling", url="")
    model = IntentModel(name, maker, True, description=name, version=model_id, languages=[])
    description = "Intents and slots, learnt from examples or templates"
    return Info(intent=[IntentProgram("Nestling", maker, True, description, __version__, models=[model])])


def _encoded(events: Iterable[Eventable]) -> bytes:
    written = io.BytesIO()
    for event in events:
        write_event(event.event(), written)
    return written.getvalue()


class _Client:
    """One connection. It reads as a stream does, but refuses the huge length that an event may declare."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.readline, self.transport = reader.readline, writer.transport
        self.waits_for_client, self.due = True, 0.0
        self.transport.set_write_buffer_limits(0)  # so that closing never cuts an answer short

    @property
    def unread(self) -> int:
        return self.transport.get_write_buffer_size()

    async def readexactly(self, size: int) -> bytes:
        if size > limits.MAX_EVENT_BYTES:
            raise ValueError("the event is too large")
        return await self._reader.readexactly(size)

    async def send(self, answer: bytes) -> None:
        self._writer.write(answer)
        await self._writer.drain()
