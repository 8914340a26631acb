"""The page's routes. They are the page's own, and no interface for other programs."""

import json
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp

from nestling.annotation.guard import Guard
from nestling.annotation.lines import tree_from
from nestling.annotation.review import Search
from nestling.annotation.store import ConflictError
from nestling.annotation.workspace import Json, Workspace
from nestling.errors import NestlingError
from nestling.server import page

_PAGE = Path(__file__).parent / "static" / "annotate.html"
_FIELD = Body(embed=True)


def make_app(workspace: Workspace, token: str) -> ASGIApp:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_exception_handler(NestlingError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.include_router(page.routes(_PAGE))
    for routes in (_reading, _writing):
        app.include_router(routes(workspace), prefix="/api")
    return Guard(app, token)


def _reading(workspace: Workspace) -> APIRouter:
    router = APIRouter()

    @router.get("/status")
    def status() -> Response:
        return _json(workspace.status())

    @router.get("/next")
    def next_message() -> Response:
        return _json(workspace.next())

    @router.post("/open")
    def open_message(text: Annotated[str, _FIELD]) -> Response:
        return _json(workspace.open(text))

    @router.post("/calls")
    def calls(tree: Annotated[Json, _FIELD]) -> Response:
        return _json(workspace.calls(tree_from(tree)))

    @router.get("/example")
    def example(id: str) -> Response:
        return _json(workspace.example(id))

    @router.get("/examples")
    def examples(words: str = "", label: str = "", finding: str = "", page: int = 0) -> Response:
        return _json(workspace.examples(Search(words, label, finding, page)))

    return router


def _writing(workspace: Workspace) -> APIRouter:
    router = APIRouter()

    @router.post("/save")
    def save(tree: Annotated[Json, _FIELD], replaces: Annotated[str | None, _FIELD] = None) -> Response:
        return _json({"change": workspace.save(tree_from(tree), replaces)})

    @router.post("/delete")
    def delete(id: Annotated[str, _FIELD]) -> Response:
        return _json({"change": workspace.delete(id)})

    @router.post("/undo")
    def undo(change: Annotated[int, _FIELD]) -> None:
        workspace.undo(change)

    @router.post("/skip")
    def skip(text: Annotated[str, _FIELD], is_skipped: Annotated[bool, _FIELD] = True) -> None:
        workspace.skip(text, is_skipped)

    @router.post("/lost")
    def lost(put_back: Annotated[bool, _FIELD]) -> None:
        workspace.settle_lost(put_back)

    router.post("/forget-skips")(workspace.forget_skips)
    router.post("/retrain")(workspace.retraining.start)
    router.post("/stop-training")(workspace.retraining.stop)
    return router


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, which can hold any text that a file does."""
    return Response(json.dumps(content), status, {"Cache-Control": "no-store"}, "application/json")


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, ConflictError):
        line = error.theirs
        theirs = line and line.tree and {"id": line.id, "tree": line.tree.to_dict()}
        return _json({"detail": str(error), "theirs": theirs}, 409)
    is_ours = isinstance(error, NestlingError)
    return _json({"detail": str(error) if is_ours else "the request is not one that the page makes"}, 422)
