"""OpenAI's chat routes, so that a program on its client changes only the base URL."""

import json
import time
import uuid
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from nestling.calls import answers
from nestling.errors import OptionError
from nestling.runtime.model import Model
from nestling.runtime.parser import model_of
from nestling.server.chat_requests import ChatRequest, Extras
from nestling.server.log import log_example
from nestling.server.native import Call
from nestling.server.offers import legal_names_of
from nestling.server.queries import read_body
from nestling.server.service import Service
from nestling.server.spec import takes
from nestling.server.verdicts import Judge, Reason, Verdict
from nestling.words import word_spans

PREFIX = "/v1"

Json = dict[str, Any]


# These two only describe answers, for OpenAPI.
class Guess(BaseModel):
    reason: Reason | None = Field(description="Why there are no tool_calls.")
    confidence: float = Field(ge=0, le=1)
    calls: list[Call]
    detail: str | None = None
    unknown_tools: list[str] = []


class ChatCompletion(BaseModel):
    """As OpenAI's, with one more key."""

    id: str
    object: Literal["chat.completion"]
    created: int
    model: str
    choices: list[Json]
    usage: dict[str, int]
    nestling: Guess


class OpenAIFault(BaseModel):
    message: str
    type: str
    param: None = None
    code: str | None


class OpenAIError(BaseModel):
    error: OpenAIFault


def error_body(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    fault = OpenAIFault(message=message, type=kind, code="invalid_api_key" if status == 401 else None)
    return OpenAIError(error=fault).model_dump()


def routes(service: Service) -> APIRouter:
    router = APIRouter(
        prefix=PREFIX,
        tags=["OpenAI"],
        dependencies=[Depends(service.access)],
        responses={401: {"model": OpenAIError}},
    )
    responses: dict[int | str, Json] = {
        200: {"model": ChatCompletion, "content": {"text/event-stream": {}}},
        **{status: {"model": OpenAIError} for status in (400, 413, 503)},
    }

    @router.post("/chat/completions", responses=responses, openapi_extra=takes(ChatRequest))
    async def chat_completions(request: Request) -> Response:
        """The calls that the user's last message asks for; or none, with the reason under `nestling`."""
        async with service.bodies.held(request) as body:
            chat = read_body(ChatRequest, body, 400, closed=Extras)
            work = partial(_complete, service, model_of(service.served.model.parser), chat)
            is_costly = chat.nestling is not None and chat.nestling.is_costly
            try:
                [answer] = await service.workers.answer(request.receive, work, [chat.text or ""], is_costly)
            except OptionError as refusal:
                raise HTTPException(400, str(refusal)) from None
        # A stream is whole before its first byte, so it is sent as any other answer is.
        return Response(answer, media_type="text/event-stream" if chat.stream else "application/json")

    @router.get("/models")
    async def models() -> Json:
        """The one model, with the names of its functions under `nestling`."""
        served = service.served.model
        entry = {
            "id": service.served.name,
            "object": "model",
            "created": served.since,
            "owned_by": "nestling",
        }
        tools = list(legal_names_of(model_of(served.parser)).values())
        return {"object": "list", "data": [entry | {"nestling": {"tools": tools}}]}

    return router


def _complete(service: Service, model: Model, chat: ChatRequest, text: str) -> bytes:
    extras, offer = chat.nestling or Extras.model_construct(), chat.offer()
    judge = Judge(model, offer, extras.options(), service.threshold, extras.threshold)
    verdict = judge.verdict(chat.text)
    service.metrics.verdicts.labels(verdict.reason or "called").inc()
    if service.log_texts and verdict.tree:
        log_example(model, verdict.tree, judge.options)

    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": service.served.name}
    guess = {"nestling": _guess(verdict, offer.unknown(legal_names_of(model)))}
    calls = [] if verdict.reason else list(map(_tool_call, verdict.calls))
    words = sum(1 for _ in word_spans(text)) if verdict.tree else 0
    usage = {"prompt_tokens": words, "completion_tokens": 0, "total_tokens": words}
    # OpenAI refuses a conversation in which a message has neither content nor calls.
    message: Json = {"role": "assistant", "content": None if calls else ""}
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    if not chat.stream:
        choice = ending | {"message": message | ({"tool_calls": calls} if calls else {})}
        completion = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
        return json.dumps(completion | guess).encode()

    def chunks() -> Iterator[Json]:
        yield _delta(message) | guess  # the client's streaming helper keeps the first chunk's keys
        for index, call in enumerate(calls):
            yield _delta({"tool_calls": [call | {"index": index}]})
        yield {"choices": [ending | {"delta": {}}]} | guess
        if chat.stream_options and chat.stream_options.include_usage:
            yield {"choices": [], "usage": usage}

    events = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks()]
    return "".join(f"data: {event}\n\n" for event in (*events, "[DONE]")).encode()


def _guess(verdict: Verdict, unknown_tools: list[str]) -> Json:
    guessed = {call.name for call in verdict.calls}  # a new combination of intents is in no list
    unknown_tools = [name for name in unknown_tools if name not in guessed]
    optional = {"detail": verdict.detail, "unknown_tools": unknown_tools}
    return {
        "reason": verdict.reason,
        "confidence": verdict.confidence,
        "calls": [call.to_dict() for call in verdict.calls],
        **{key: value for key, value in optional.items() if value},
    }


def _tool_call(call: answers.Call) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": f"call_{uuid.uuid4().hex[:24]}", "type": "function", "function": function}


def _delta(delta: Json) -> Json:
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
