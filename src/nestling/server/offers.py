"""The tools that a request offers, and which of a model's functions they name."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from nestling.runtime.model import Model

_LONGEST_NAME = 64


@dataclass(frozen=True)
class Offer:
    functions: dict[str, dict[str, Any]] | None  # the schema of each; None offers all that the model has
    others: tuple[str, ...]  # the tools that are no functions
    demands_call: bool
    takes_several: bool

    def name_of(self, function: str, legal_names: dict[str, str]) -> str | None:
        """What the request calls a function of the model's, if it offers it."""
        legal = legal_names.get(function)
        # Intents may be joined as in no example, and must not then pass for another function.
        if legal is None and (legal := _legal(function)) in legal_names.values():
            return None
        if self.functions is None:
            return legal
        return next((name for name in (function, legal) if name in self.functions), None)

    def unknown(self, legal_names: dict[str, str]) -> list[str]:
        """The tools that the model has not learnt."""
        known = {*legal_names, *legal_names.values()}
        return [*(name for name in self.functions or () if name not in known), *self.others]


def legal_names_of(model: Model) -> dict[str, str]:
    """For each function that the model has learnt, a name that OpenAI's rule allows."""
    schema = model.pipeline.schema
    under_no_intent = (child for parent, child in schema.links if not parent.name and child.kind == "intent")
    others = (label.name for label in (*schema.combinations, *under_no_intent) if label.name)
    names = {*schema.intents, *others} - model.pipeline.marked_intents
    return distinct_legal_names(frozenset(names))


@lru_cache(maxsize=2)  # the served model's, and the last one's during a switch
def distinct_legal_names(names: Iterable[str]) -> dict[str, str]:
    legal = {name: _legal(name) for name in sorted(names)}
    counts = Counter(legal.values())
    return {
        name: own
        if own == name or counts[own] == 1
        else f"{own[: _LONGEST_NAME - 9]}_{zlib.crc32(name.encode()):08x}"
        for name, own in legal.items()
    }


def _legal(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:_LONGEST_NAME]
