"""Who may use the page: a browser on this machine, at the address that was printed."""

import re

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from nestling.server.access import Access
from nestling.server.limits import MAX_BODY_BYTES

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # on any port, so that a tunnel works
_STATIC = "/annotate/"  # scripts and styles, which hold nothing of the user's


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._access = app, Access(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if refusal := self._refusal(Request(scope)):
            status, message = refusal
            is_script = scope["path"].startswith("/api/")
            app = (
                JSONResponse({"detail": message}, status) if is_script else PlainTextResponse(message, status)
            )
        await app(scope, receive, send)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):  # another site's name can be made to lead here
            return 403, "this page answers only at 127.0.0.1 and localhost"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "requests from other pages are refused"
        if not request.scope["path"].startswith(_STATIC) and not self._access.allows(request):
            return 401, "the token is missing or old; open the address that `nestling annotate` last printed"
        if "transfer-encoding" in headers:
            return 411, "a body needs a Content-Length"
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"the body is larger than {MAX_BODY_BYTES:,} bytes"
        return None
