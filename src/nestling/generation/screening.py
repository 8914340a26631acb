"""Which of a language model's rows are fit to learn from."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from nestling.alignment.arguments import Argument
from nestling.alignment.datasets import aligned, alignments
from nestling.alignment.trees import Alignment
from nestling.calls.answers import Call
from nestling.calls.names import spoken
from nestling.calls.tools import DATED_TYPES, Parameter
from nestling.calls.validation import CallValidator
from nestling.dataset import Dataset, Example, Place
from nestling.decoding.gazetteer import folded, key_of
from nestling.formats.call_lines import read_call
from nestling.formats.collector import Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.records import parse_json
from nestling.settings import ValueSettings
from nestling.tree import NO_INTENT, assemble
from nestling.words import has_words, words_of

MAX_WORDS, MAX_CHARACTERS = 256, 5000  # the first is what a model of calls can read
MAX_CALLS_LENGTH = 5000  # characters of JSON; alignment searches among all the arguments

MALFORMED = "not a text with a list of calls"
TOO_LONG = "too long"
BREAKS_SCHEMA = "a call breaks its schema"
NOT_IN_TEXT = "an argument or call is not in the text"
CONTRADICTS = "the text names another value"
IS_CODE = "code in place of a person's words"


class Unfit(Exception):
    """Its message is the reason why a row is dropped."""


def wording(text: str) -> str:
    """The same for a text and its repeats."""
    return folded(key_of(text)).rstrip(" .!?") or text.strip()


def is_too_long(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or len(words_of(text)) > MAX_WORDS


class Screen:
    def __init__(self, declared: Dataset, llm: str, now: datetime, language: str | None) -> None:
        """`declared` holds the tools, and any value lists, whose synonyms help to find the arguments."""
        self._declared, self._llm, self._now = declared, llm, now
        self._settings = ValueSettings(language=language)
        self._tools = {tool.name: tool for tool in declared.tools}
        self._validator = CallValidator(declared.tools)
        parameters = [own for tool in declared.tools for _, own in tool.walk()]
        names = [*self._tools, *(name for own in parameters for name in (own.name, *own.enum))]
        self._identifiers = {name for name in map(str, names) if "_" in name}

    def check_words(self, text: str) -> None:
        """Of a text that the model wrote, which may only be its instructions again."""
        if re.search(r"[{}]|\w=", text) or self._identifiers.intersection(re.findall(r"\w+", text)):
            raise Unfit(IS_CODE)

    def example(self, text: Any, written_calls: Any) -> tuple[Example, Alignment]:
        if not (isinstance(text, str) and has_words(text) and isinstance(written_calls, list)):
            raise Unfit(MALFORMED)
        try:
            written = json.dumps(plain(written_calls), ensure_ascii=False)
            if is_too_long(plain(text)) or len(written) > MAX_CALLS_LENGTH:
                raise Unfit(TOO_LONG)
            calls = tuple(self._tidied(read_call(own, Collector(""))) for own in parse_json(written, 1))
        except Fault:
            raise Unfit(MALFORMED) from None
        if any(map(self._validator.violations, calls)):
            raise Unfit(BREAKS_SCHEMA)

        tree = assemble(text.strip(), NO_INTENT, [])
        example = Example(tree, Place(self._llm), calls=calls, now=self._now, model_labelled=self._llm)
        dataset = aligned(replace(self._declared, examples=(example,)))  # which tells dates among strings
        [alignment] = alignments(replace(dataset, examples=(example,)), self._settings)
        assert alignment is not None
        if alignment.unplaced or alignment.reworded or alignment.lost_calls:
            raise Unfit(NOT_IN_TEXT)
        if any(_contradicted(alignment)):
            raise Unfit(CONTRADICTS)
        is_dated = any(own.parameter.type in DATED_TYPES for own in alignment.placed)
        return example if is_dated else replace(example, now=None), alignment

    def _tidied(self, call: Call) -> Call:
        if (tool := self._tools.get(call.name)) is None:
            return call
        # Only a required argument can be missing, and the rest would be learnt as a mistake.
        paths = {name: tool.at(re.sub(r"\[\d*\]", "", name)) for name in call.missing}
        missing = tuple(name for name, own in paths.items() if own and own.required)
        return Call(call.name, _without_nulls(call.arguments, tool), missing)


def _without_nulls(value: Any, owner: Parameter) -> Any:
    """Many models write null for each optional argument that is not said."""
    if isinstance(value, list):
        return [_without_nulls(item, owner) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: _without_nulls(own, owner.named[name]) if name in owner.named else own
        for name, own in value.items()
        if own is not None or name not in owner.named or owner.named[name].required
    }


def unnamed_values(alignment: Alignment) -> list[Argument]:
    """Enum values that the text implies or says in other words, which nothing here can check."""
    return [own for own in alignment.implied if own.parameter.type == "enum"]


def _contradicted(alignment: Alignment) -> Iterator[Argument]:
    """Values that the text does not name, where it names another of their enum that no argument has."""
    text = f" {key_of(alignment.tree.text)} "
    for argument in unnamed_values(alignment):
        free = text
        for own in alignment.tree.walk():
            if own.kind == "slot" and not own.children:
                free = free.replace(f" {key_of(own.text)} ", " | ", 1)
        if any(f" {key_of(spoken(value))} " in free for value in argument.parameter.enum):
            yield argument
