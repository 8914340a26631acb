"""POST /parse and POST /call: texts in, native trees or calls out."""

from __future__ import annotations

import json
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from nestling.decoding.options import ParseOptions
from nestling.decoding.steps import Steps
from nestling.errors import OptionError, TextTooLongError
from nestling.runtime.model import Model
from nestling.runtime.parser import model_of
from nestling.server.batching import Batchable
from nestling.server.limits import MAX_ALTERNATIVES, MAX_CHARACTERS, MAX_TEXTS, check_length
from nestling.server.log import log_example
from nestling.server.queries import Context, read_body
from nestling.server.service import Service
from nestling.server.spec import takes
from nestling.tree import Kind

Names = Annotated[list[str], Field(fail_fast=True)]


class Query(Context):
    """One text or several, with options that apply to each."""

    model_config = ConfigDict(
        json_schema_extra={
            "oneOf": [{"required": ["text"]}, {"required": ["texts"]}],
            "examples": [{"text": "remind me to call Sam at noon"}],
        },
    )

    text: str = Field(default_factory=str, json_schema_extra={"maxLength": MAX_CHARACTERS})
    texts: Names = Field(default_factory=list, max_length=MAX_TEXTS)
    intents: Names | None = Field(None, min_length=1, description="The intents or functions to choose from.")

    @model_validator(mode="after")
    def _one_or_several(self) -> Self:
        if len(self.model_fields_set & {"text", "texts"}) != 1:
            raise ValueError('give either "text" or "texts"')
        return self

    @property
    def is_single(self) -> bool:
        return "text" in self.model_fields_set

    def options(self) -> ParseOptions:
        return ParseOptions(self.intents, 0, self.now, self.zone, self.values)


class TreeQuery(Query):
    """One text or several, with options that apply to each."""

    alternatives: int = Field(
        0, ge=0, le=MAX_ALTERNATIVES, description="Add the best tree under each of this many more intents."
    )

    def options(self) -> ParseOptions:
        return ParseOptions(self.intents, self.alternatives, self.now, self.zone, self.values)


# The next five only describe answers, for OpenAPI: a tree or a call that exists is valid already.
class Tree(BaseModel):
    """Offsets count code points of the text as given, end exclusive."""

    text: str
    label: str | None
    kind: Kind | None
    start: int
    end: int
    confidence: float = Field(ge=0, le=1)
    value: Any = None
    role: str | None = None
    group: str | None = None
    choices: dict[str, Any] = Field({}, description="The arguments that are implied, and have no words.")
    intents: dict[str, float] = Field({}, description="Of a multi-intent model: each single intent's score.")
    out_of_scope: bool = False
    children: list[Tree]
    alternatives: list[Tree] = []


class Call(BaseModel):
    name: str
    arguments: dict[str, Any]
    missing: list[str] = Field([], description="The required arguments that were not said.")


class Answer(BaseModel):
    text: str
    confidence: float = Field(ge=0, le=1, description="The probability that all the calls are right.")
    calls: list[Call]
    out_of_scope: bool = False


class RefusedText(BaseModel):
    error: str


class Problem(BaseModel):
    detail: str


def routes(service: Service) -> APIRouter:
    router = APIRouter(responses={status: {"model": Problem} for status in (401, 413, 422, 503)})
    trees = {"model": Tree | list[Tree | RefusedText], "description": "A tree, or one for each text"}
    calls = {"model": Answer | list[Answer | RefusedText], "description": "An answer, or one for each text"}

    @router.post("/parse", responses={200: trees}, openapi_extra=takes(TreeQuery))
    async def parse(request: Request) -> Response:
        """The tree of `text`, or those of `texts` in order, with an error in place of a refused one."""
        return await _respond(service, request, TreeQuery)

    @router.post("/call", responses={200: calls}, openapi_extra=takes(Query))
    async def call(request: Request) -> Response:
        """The calls of `text`, or those of `texts` in order, with an error in place of a refused one."""
        return await _respond(service, request, Query)

    return router


async def _respond(service: Service, request: Request, shape: type[Query]) -> Response:
    service.access.check(request)
    async with service.bodies.held(request) as body:
        query = read_body(shape, body, 422)
        model = model_of(service.served.model.parser)
        work = Batchable(model.graphs, partial(_answer, model, query, service.log_texts))
        texts = [query.text] if query.is_single else query.texts
        try:
            # With no texts, wrong options are refused all the same.
            answers = await service.workers.answer(request.receive, work, texts or [""], query.is_costly)
        except (OptionError, TextTooLongError) as refusal:
            raise HTTPException(422, str(refusal)) from None
    answer = answers[0] if query.is_single else b"[%b]" % b",".join(answers[: len(texts)])
    return Response(answer, media_type="application/json")


def _answer(model: Model, query: Query, log_texts: bool, text: str) -> Steps[bytes]:
    """As JSON already, since writing a large tree would hold up the event loop."""
    options = query.options()
    try:
        check_length(text)
        tree = (yield from model.steps(text, options)).tree
    except TextTooLongError as refusal:
        if query.is_single:
            raise
        return json.dumps({"error": str(refusal)}).encode()
    if log_texts and (query.is_single or query.texts):
        log_example(model, tree, options)
    answer = tree if isinstance(query, TreeQuery) else model.answer(tree)
    return json.dumps(answer.to_dict(), ensure_ascii=False).encode()
