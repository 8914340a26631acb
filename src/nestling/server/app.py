"""All the routes together, and the form that errors take."""

import asyncio
import json

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from nestling.server import chat, introduction, native, page, rasa
from nestling.server.limits import busy
from nestling.server.log import log_failure
from nestling.server.metrics import Counting
from nestling.server.service import Service
from nestling.server.spec import OPEN, with_token
from nestling.version import __version__


def make_app(service: Service) -> ASGIApp:
    app = FastAPI(
        title="Nestling",
        version=__version__,
        openapi_url=None,  # served below, behind the token; /docs, which loads outside scripts, goes with it
        redirect_slashes=False,
        exception_handlers={HTTPException: _refuse},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(_Failing)
    for routes in (native.routes, chat.routes, rasa.routes, introduction.routes, _monitoring):
        app.include_router(routes(service))
    app.include_router(page.routes())

    @app.get("/openapi.json", include_in_schema=False, dependencies=[Depends(service.access)])
    async def openapi() -> Response:
        return JSONResponse(with_token(app.openapi()) if service.access.needs_token else app.openapi())

    return Counting(app, service.metrics)


def _monitoring(service: Service) -> APIRouter:
    router = APIRouter(default_response_class=PlainTextResponse)
    service.metrics.in_progress.set_function(lambda: service.workers.in_progress)

    @router.get("/health", openapi_extra=OPEN)
    @router.get("/", openapi_extra=OPEN, name="rasa_health")
    async def health() -> Response:
        """Answers whenever the server runs, however long the queue is."""
        return PlainTextResponse(f"Hello from Nestling: {__version__}")

    @router.get("/metrics", dependencies=[Depends(service.access)], responses={401: {}})
    async def metrics() -> Response:
        """Counters in Prometheus's text format."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


async def _refuse(request: Request, error: HTTPException) -> Response:
    if rasa.TAG in getattr(request.scope.get("route"), "tags", ()):
        body = rasa.error_body(error.status_code, error.detail)
    elif request.scope["path"].startswith(f"{chat.PREFIX}/"):
        body = chat.error_body(error.status_code, error.detail)
    else:
        body = {"detail": error.detail}
    return Response(json.dumps(body), error.status_code, error.headers, "application/json")


class _Failing:
    """Answers a fault of the server's own. Left to uvicorn, its message would be logged, text and all."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
            return
        except asyncio.CancelledError:
            refusal = busy("the server has stopped")
        except Exception as error:
            log_failure(error)
            refusal = HTTPException(500, "the server failed; see its log")
        response = await _refuse(Request(scope), refusal)
        await response(scope, receive, send)
