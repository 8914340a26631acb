"""Reading requests' bodies, within a limit for each and one for all that are held at once."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Self

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from nestling.server import limits
from nestling.server.access import unauthorised


class Bodies:
    """Only the event loop calls this, so its count needs no lock."""

    def __init__(self, largest: int, room: int, too_large: Callable[[], HTTPException]) -> None:
        self._largest = largest
        self._room = room
        self._too_large = too_large

    @classmethod
    def of_clients(cls) -> Self:
        message = f"the body is larger than {limits.MAX_BODY_BYTES:,} bytes; send less at a time"
        return cls(limits.MAX_BODY_BYTES, limits.MAX_HELD_BYTES, lambda: HTTPException(413, message))

    @classmethod
    def of_strangers(cls) -> Self:
        """Those that have yet to show the token. With room of their own, they take none from the rest."""
        return cls(limits.MAX_STRANGER_BYTES, limits.MAX_STRANGERS_HELD_BYTES, unauthorised)

    @asynccontextmanager
    async def held(self, request: Request) -> AsyncIterator[bytearray]:
        """The body, refused as soon as its declared or real size is past a limit."""
        if int(request.headers.get("content-length", 0)) > self._largest:
            raise self._too_large()
        body, taken = bytearray(), 0
        try:
            async for chunk in request.stream():
                if (size := len(body) + len(chunk)) > self._largest:
                    raise self._too_large()
                if (more := max(size - limits.SMALL_BODY_BYTES, 0) - taken) > self._room:
                    raise limits.busy("the server holds too many large requests")
                self._room -= more
                taken += more
                body += chunk
            yield body
        except ClientDisconnect:
            raise HTTPException(400, "the client has left") from None
        finally:
            self._room += taken
            body.clear()  # a refusal's traceback keeps it until the next sweep for garbage
