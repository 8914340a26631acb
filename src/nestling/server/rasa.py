"""Rasa's NLU routes, so that a bot or a client of Rasa's changes one URL."""

import json
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from nestling.decoding.options import ParseOptions
from nestling.decoding.steps import Steps
from nestling.errors import TextTooLongError
from nestling.runtime.model import Model
from nestling.runtime.parser import model_of
from nestling.server import rasa_answers
from nestling.server.batching import Batchable
from nestling.server.limits import check_length
from nestling.server.log import log_example
from nestling.server.service import Service
from nestling.server.spec import OPEN, takes
from nestling.version import __version__

TAG = "Rasa"
_REASONS = {401: "NotAuthenticated"}


class Message(BaseModel):
    """Other keys are ignored, but for `token`, which is where a bot sends it."""

    text: str = Field(examples=["remind me to call Sam at noon", '/order{"size": "large"}'])


class RasaError(BaseModel):
    version: str = __version__
    status: str = "failure"
    message: str
    reason: str
    details: dict[str, Any] = {}
    help: str | None = None
    code: int


class Version(BaseModel):
    version: str
    minimum_compatible_version: str


class Status(BaseModel):
    model_file: str
    model_id: str
    num_active_training_jobs: int


def error_body(status: int, message: str) -> dict[str, Any]:
    reason = _REASONS.get(status, HTTPStatus(status).phrase.replace(" ", ""))
    return RasaError(message=message, reason=reason, code=status).model_dump()


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=[TAG], responses={401: {"model": RasaError}})
    answers: dict[int | str, dict[str, Any]] = {
        200: {"model": rasa_answers.RasaAnswer},
        **{status: {"model": RasaError} for status in (400, 413, 503)},
    }

    @router.post("/model/parse", responses=answers, openapi_extra=takes(Message))
    async def rasa_parse(request: Request) -> Response:
        """Intent and flat entities, with the tree under `tree`. A text that is too long is `nlu_fallback`."""
        bodies = service.bodies if service.access.allows(request) else service.strangers_bodies
        async with bodies.held(request) as body:
            text, token = _read_message(body)
            service.access.check(request, in_body=token)
            if request.query_params.get("emulation_mode"):
                raise HTTPException(400, "this server answers only in Rasa's form; leave out emulation_mode")
            if text is None:
                raise HTTPException(400, 'the body must be a JSON object with a string under "text"')
            model = model_of(service.served.model.parser)
            work = Batchable(model.graphs, partial(_parse, model, service.log_texts))
            [answer] = await service.workers.answer(request.receive, work, [text])
        return Response(answer, media_type="application/json")

    @router.get("/version", openapi_extra=OPEN)
    async def rasa_version() -> Version:
        """Nestling's version."""
        return Version(version=__version__, minimum_compatible_version=__version__)

    @router.get("/status", dependencies=[Depends(service.access)])
    async def rasa_status() -> Status:
        """`model_id` changes when a new model takes over."""
        served = service.served
        return Status(model_file=served.name, model_id=served.model.id, num_active_training_jobs=0)

    return router


def _read_message(body: bytearray) -> tuple[str | None, str | None]:
    """Its text and its token."""
    # Not pydantic, which refuses half an emoji: to a bot, any refusal is an empty intent.
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        message = None
    text, token = map(message.get, ("text", "token")) if isinstance(message, dict) else (None, None)
    return text if isinstance(text, str) else None, token if isinstance(token, str) else None


def _parse(model: Model, log_texts: bool, text: str) -> Steps[bytes]:
    try:
        check_length(text)
        if (answer := rasa_answers.button(text)) is None:
            options = ParseOptions(with_ranking=True)
            tree, ranking, *_ = yield from model.steps(text, options)
            answer = rasa_answers.parsed(tree, ranking)
            if log_texts:
                log_example(model, tree, options)
    except TextTooLongError:
        answer = rasa_answers.fallback(text)
    return json.dumps(answer).encode()
