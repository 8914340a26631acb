"""Files that people bring and no reader takes. Each is named, with what to do in its place."""

import re

from nestling.formats.records import Record
from nestling.formats.source import Source

_BY_HAND = "which is not read; write its examples in Rasa's YAML"


def why_unread(source: Source) -> str | None:
    if source.has_keys("tokenized_text", "ner"):
        return 'this is GLiNER\'s format, which is not read; give each text "tokens" and "ner_tags"'
    if any(map(_is_snips_benchmark, source.sample)):
        shape = '{"intents": {NAME: {"utterances": […]}}}'
        return f"this is a Snips benchmark file, which is not read; save it as a dataset, {shape}"
    if any(_holds(record.get("utterances"), "text", "traits") for record in source.sample):
        return 'this is a Wit.ai export, which is not read as it is; save its "utterances" list as a file'
    if source.has_keys("interactionModel"):
        return f"this is an Alexa interaction model, {_BY_HAND}"
    if source.has_keys("projectFileVersion", "assets"):
        return f"this is a project of Azure's CLU, {_BY_HAND}"
    if source.has_keys("data", "isTemplate"):
        return f"this is part of a Dialogflow agent, {_BY_HAND}"
    if source.has_keys("sampleUtterances"):
        return f"this is part of an Amazon Lex bot, {_BY_HAND}"
    if _has_line(source, r"type *: *(intent|entity) *$"):
        return "this is Snips's YAML, which is not read; export it as JSON with `snips-nlu generate-dataset`"
    if _has_line(source, r"(intents|data) *:") and _has_line(source, r"[ -]+sentences *:"):
        return "these are sentence templates, which are not read; write examples of them in Rasa's YAML"
    return None


def _is_snips_benchmark(record: Record) -> bool:
    return bool(record) and all(_holds(utterances, "data") for utterances in record.values())


def _holds(items: object, *keys: str) -> bool:
    """Whether this is a list that starts with an object with these keys."""
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, Record) and all(key in first for key in keys)


def _has_line(source: Source, start: str) -> bool:
    return re.search(f"^{start}", source.text, re.MULTILINE) is not None
