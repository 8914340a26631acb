"""A message, or a button's payload, in the form that a Rasa bot reads."""

import json
import re
from collections.abc import Sequence
from typing import Any, NotRequired

from pydantic_core import from_json
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from nestling.errors import TextTooLongError
from nestling.server.limits import MAX_BUTTON_ENTITIES, MAX_CHARACTERS
from nestling.tree import Tree
from nestling.words import word_spans

Ranking = Sequence[tuple[str, float]]

_RANKED = 10
_FALLBACK = ("nlu_fallback", 1.0)
_EXTRACTOR = "Nestling"
# As in Rasa, whatever else follows an `@` is dropped.
_PAYLOAD = re.compile(
    r"/(?P<intent>[^\s{@]++)\s*+(?=[@{]|\Z)(?:@(?P<confidence>[0-9.]++))?\s*+(?P<entities>\{.*)?", re.DOTALL
)


class Intent(TypedDict):
    name: str | None
    confidence: float


class Entity(TypedDict):
    entity: str | None
    start: int
    end: int
    value: Any
    extractor: str
    confidence: float | None
    confidence_entity: float | None
    role: NotRequired[str]
    group: NotRequired[str]


class RasaAnswer(TypedDict):
    text: str
    intent: Intent
    intent_ranking: list[Intent]
    entities: list[Entity]
    text_tokens: list[tuple[int, int]]
    response_selector: dict[str, Any]
    tree: NotRequired[dict[str, Any]]


def parsed(tree: Tree, ranking: Ranking) -> RasaAnswer:
    # A bot with examples of `out_of_scope` has a rule for that intent, and wants it by name.
    falls_back = tree.out_of_scope and (tree.label or "").casefold().partition("/")[0] != "out_of_scope"
    answer = _answer(tree.text, [_FALLBACK, *_as_ranked(ranking)] if falls_back else ranking, _entities(tree))
    answer["text_tokens"] = list(word_spans(tree.text))
    answer["tree"] = tree.to_dict()
    return answer


def fallback(text: str) -> RasaAnswer:
    return _answer(text, [_FALLBACK], [])


def button(text: str) -> RasaAnswer | None:
    """The answer to `/intent`, `/intent@0.9` or `/intent{"key": "value"}`; None for any other text."""
    payload = _PAYLOAD.match(text.rstrip(), len(text) - len(text.lstrip()))
    if payload is None:
        return None
    try:
        confidence = min(float(payload["confidence"] or 1), 1.0)
    except ValueError:
        confidence = 1.0
    pairs = [
        (name, value)
        for name, values in _payload_values(payload["entities"] or "").items()
        for value in (values if isinstance(values, list) else [values])
    ]
    # Each item of a list repeats its key, so the answer could be the square of the request.
    if len(pairs) > MAX_BUTTON_ENTITIES or sum(len(name) for name, _ in pairs) > MAX_CHARACTERS:
        raise TextTooLongError("the button has too many entities")
    entities = [_entity(name, *payload.span("entities"), value, 1.0) for name, value in pairs]
    return _answer(text, [(payload["intent"], confidence)], entities)


def _payload_values(source: str) -> dict[str, Any]:
    """As in Rasa, a payload with broken JSON keeps its intent, and words after the JSON are ignored."""
    try:
        values: dict[str, Any] = from_json(source[: source.rfind("}") + 1].encode())
        json.dumps(values, allow_nan=False)
    except ValueError:
        return {}
    return values


def _answer(text: str, ranking: Ranking, entities: list[Entity]) -> RasaAnswer:
    intents = [Intent(name=name, confidence=confidence) for name, confidence in _as_ranked(ranking)]
    return {
        "text": text,
        "intent": intents[0] if intents else {"name": None, "confidence": 0.0},
        "intent_ranking": intents,
        "entities": entities,
        "text_tokens": [],
        "response_selector": _response_selector(ranking),
    }


def _family(name: str) -> str:
    """`faq/baggage` is a retrieval intent, which a bot's rules know as `faq`."""
    return name.partition("/")[0] or name


def _as_ranked(ranking: Ranking) -> Ranking:
    """What a bot is shown: the likeliest families, with the first one still first."""
    totals: dict[str, float] = {}
    for name, probability in ranking:
        totals[_family(name)] = totals.get(_family(name), 0.0) + probability
    # The entities belong to the tree's intent, so no other may rank above it.
    ceiling = min(next(iter(totals.values()), 0.0), 1.0)
    capped = [(name, min(total, ceiling)) for name, total in totals.items()]
    return sorted(capped, key=lambda family: -family[1])[:_RANKED]


def _response_selector(ranking: Ranking) -> dict[str, Any]:
    """The best reply of every retrieval intent, since a story may run `utter_faq` after any message."""
    families: dict[str, list[dict[str, Any]]] = {}
    for name, probability in ranking:
        if (family := _family(name)) != name:
            families.setdefault(family, []).append({"intent_response_key": name, "confidence": probability})
    selector: dict[str, Any] = {"all_retrieval_intents": list(families)}
    for family, keys in families.items():
        # The bot looks its reply up by `utter_action`, and fails without it.
        response = {**keys[0], "utter_action": f"utter_{keys[0]['intent_response_key']}"}
        selector[family] = {"response": response, "ranking": keys[:_RANKED]}
    return selector


def _entities(tree: Tree) -> list[Entity]:
    """Every slot, the deepest first: a bot keeps the last entity that fits, and wants the outermost."""
    nodes: list[Tree] = []
    level = [tree]
    while level := [child for node in level for child in node.children]:
        nodes[:0] = (node for node in level if node.kind == "slot")
    entities = []
    for node in nodes:
        value = node.text if node.value is None else node.value
        entities.append(entity := _entity(node.label, node.start, node.end, value, node.confidence))
        if node.role is not None:
            entity["role"] = node.role
        if node.group is not None:
            entity["group"] = node.group
    return entities


def _entity(name: str | None, start: int, end: int, value: Any, confidence: float | None) -> Entity:
    return {
        "entity": name,
        "start": start,
        "end": end,
        "value": value,
        "extractor": _EXTRACTOR,
        "confidence": confidence,
        "confidence_entity": confidence,
    }
