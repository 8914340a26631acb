"""POST /parse: texts in, native trees out."""

from __future__ import annotations

import json
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from nestling.decoding.options import ParseOptions
from nestling.errors import OptionError, TextTooLongError
from nestling.runtime.parser import Parser, model_of
from nestling.server.limits import MAX_ALTERNATIVES, MAX_CHARACTERS, MAX_TEXTS, check_length
from nestling.server.log import log_tree
from nestling.server.service import Service
from nestling.server.spec import takes
from nestling.tree import Kind

Names = Annotated[list[str], Field(fail_fast=True)]


class Call(BaseModel):
    """One text or several, with options that apply to each."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        json_schema_extra={
            "oneOf": [{"required": ["text"]}, {"required": ["texts"]}],
            "examples": [{"text": "remind me to call Sam at noon", "alternatives": 2}],
        },
    )

    text: str = Field(default_factory=str, json_schema_extra={"maxLength": MAX_CHARACTERS})
    texts: Names = Field(default_factory=list, max_length=MAX_TEXTS)
    intents: Names | None = Field(None, min_length=1, description="The root is one of these.")
    alternatives: int = Field(
        0, ge=0, le=MAX_ALTERNATIVES, description="Add the best tree under each of this many more intents."
    )
    now: datetime | None = Field(None, description="The time that dates are resolved against.")
    zone: str | None = Field(None, description="An IANA time zone, such as Europe/Oslo.")

    @field_validator("now", mode="before")
    @classmethod
    def _in_iso_form(cls, given: object) -> object:
        """Left to pydantic, 20260328 would be seconds since 1970."""
        return datetime.fromisoformat(given) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_or_several(self) -> Self:
        if len(self.model_fields_set & {"text", "texts"}) != 1:
            raise ValueError('give either "text" or "texts"')
        return self

    def options(self) -> ParseOptions:
        return ParseOptions(self.intents, self.alternatives, self.now, self.zone)


# The next three only describe answers, for OpenAPI: a tree that exists is valid already.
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
    out_of_scope: bool = False
    children: list[Tree]
    alternatives: list[Tree] = []


class RefusedText(BaseModel):
    error: str


class Problem(BaseModel):
    detail: str


def routes(service: Service) -> APIRouter:
    router = APIRouter()
    answers: dict[int | str, dict[str, Any]] = {
        200: {"model": Tree | list[Tree | RefusedText], "description": "A tree, or one for each text"},
        **{status: {"model": Problem} for status in (401, 413, 422, 503)},
    }

    @router.post("/parse", responses=answers, openapi_extra=takes(Call))
    async def parse(request: Request) -> Response:
        """The tree of `text`, or those of `texts` in order, with an error in place of a refused one."""
        service.access.check(request)
        async with service.bodies.held(request) as body:
            call = _read_call(body)
            work = partial(_parse, service.served.model.parser, call, service.log_texts)
            try:
                if "text" in call.model_fields_set:
                    [answer] = await service.workers.answer(request, work, [call.text])
                else:
                    if not call.texts:
                        work("")  # wrong options are refused all the same
                    answer = b"[%b]" % b",".join(await service.workers.answer(request, work, call.texts))
            except (OptionError, TextTooLongError) as refusal:
                raise HTTPException(422, str(refusal)) from None
        return Response(answer, media_type="application/json")

    return router


def _read_call(body: bytearray) -> Call:
    try:
        return Call.model_validate_json(body)
    except ValidationError as invalid:
        fault = invalid.errors(include_url=False)[0]
        place = ".".join(map(str, fault["loc"])) or "the body"
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = f"there is no such key; the keys are {', '.join(Call.model_fields)}"
        raise HTTPException(422, f"{place}: {cause}") from None


def _parse(parser: Parser, call: Call, log_texts: bool, text: str) -> bytes:
    """As JSON already, since writing a large tree would hold up the event loop."""
    try:
        check_length(text)
        tree = model_of(parser).parse(text, call.options()).tree
    except TextTooLongError as refusal:
        if "text" in call.model_fields_set:
            raise
        return json.dumps({"error": str(refusal)}).encode()
    if log_texts:
        log_tree(tree)
    return json.dumps(tree.to_dict(), ensure_ascii=False).encode()
