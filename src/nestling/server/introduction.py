"""GET /play/model: what the page shows of the model before anything is typed."""

import json
from functools import partial
from itertools import islice

import regex
from fastapi import APIRouter, Request, Response

from nestling.calls.tools import Tool
from nestling.drawing import signature
from nestling.errors import TextTooLongError, or_refusal
from nestling.runtime.model import Model
from nestling.runtime.parser import model_of
from nestling.server.service import Service

_MOST_TRIED, _MOST_EXAMPLES, _MOST_VALUES = 12, 4, 3
_BETWEEN_WORDS = regex.compile(r"[\W_]+|(?<=\p{Ll})(?=\p{Lu})")


def routes(service: Service) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/play/model")
    async def introduction(request: Request) -> Response:
        service.access.check(request)
        async with service.bodies.held(request):
            work = partial(_introduce, model_of(service.served.model.parser))
            [answer] = await service.workers.answer(request.receive, work, [service.served.name])
        return Response(answer, media_type="application/json", headers={"Cache-Control": "no-store"})

    return router


def _introduce(model: Model, name: str) -> bytes:
    schema = model.pipeline.schema
    slots = {label.name or "" for label in schema.labels if label.kind == "slot"}
    introduction = {
        "name": name,
        "tools": [
            {"name": tool.name, "signature": signature(tool), "description": tool.description}
            for tool in schema.tools
        ],
        "intents": [] if schema.tools else schema.intents,
        "slots": [] if schema.tools else sorted(slots),
        "examples": _examples(model),
    }
    return json.dumps(introduction).encode()


def _examples(model: Model) -> list[str]:
    """A model keeps no training text, so these are made of its names. Those that it understands are best."""
    schema = model.pipeline.schema
    counts = dict(zip((root.name for root in schema.roots), schema.root_counts, strict=True))
    names = [name for name in schema.intents if name not in model.pipeline.marked_intents]
    requests = {tool.name: _request_for(tool) for tool in schema.tools}
    tried = sorted(names, key=lambda name: -counts.get(name, 0))[:_MOST_TRIED]
    texts = {name: _in_words(requests.get(name, [name])) for name in tried}
    understood = (text for name, text in texts.items() if _is_read_as(model, text, name))
    return list(islice(understood, _MOST_EXAMPLES)) or list(texts.values())[:1]


def _request_for(tool: Tool) -> list[str]:
    """Values alone where they say all that is required, as "large cola" does; or else after the name."""
    enums = sorted((own for own in tool.parameters if own.enum), key=lambda own: own.required)
    values = [str(own.enum[0]) for own in enums[-_MOST_VALUES:]]
    required = [own for own in tool.parameters if own.required]
    return values if required and all(own.enum for own in required) else [tool.name, *values]


def _in_words(names: list[str]) -> str:
    """
    >>> _in_words(["GetWeather", "dark_blue", "faq/BAGGAGE"])
    'get weather dark blue faq baggage'
    """
    return _BETWEEN_WORDS.sub(" ", " ".join(names)).lower().strip()


def _is_read_as(model: Model, text: str, name: str) -> bool:
    answer = or_refusal(model.call, text)
    return not isinstance(answer, TextTooLongError) and [call.name for call in answer.calls] == [name]
