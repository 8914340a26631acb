"""Telling a file of templates from others, mostly without parsing it."""

import re

from nestling.formats.collector import Collector
from nestling.formats.documents import objects
from nestling.formats.findings import Fault
from nestling.formats.languages import is_same_language
from nestling.formats.records import Record
from nestling.formats.source import Source

INTENTS_FILE = "intents.yaml"

_LANGUAGE = re.compile(r"""^language *: *["']?([A-Za-z][\w-]*)""", re.MULTILINE)
# The last three are what people guess, and the reader corrects them.
_KEYS_OF_AN_INTENT = {"data", "sentences", "examples", "templates", "phrases"}


def is_of_templates(source: Source) -> bool:
    if source.is_json:
        return any(_holds_templates(record.get("intents")) for record in source.sample[:1])
    if _has_line(source, "nlu *:"):
        return False
    if _has_line(source, "(intents|data) *:") and _has_line(source, "[ -]+sentences *:"):
        return True
    if _has_line(source, "intents *: *(#.*)?\n(?:[ \t]*(#.*)?\n){0,99}[ \t]+[^-#\\s]|^intents *: *\\{"):
        return any(isinstance(own, Fault) or _holds_templates(own.get("intents")) for own in objects(source))
    if _LANGUAGE.search(source.text) and _has_line(source, "responses *: *\n +(intents|errors) *:"):
        return True
    return _has_line(source, "(expansion_rules|lists) *: *(#.*)?\n(?! *-)") or is_catalogue(source)


def is_catalogue(source: Source) -> bool:
    """Home Assistant's list of its intents, which has no templates."""
    return source.path.name == INTENTS_FILE and _has_line(source, " +slot_combinations *:")


def is_in_another_language(source: Source, out: Collector) -> bool:
    """Home Assistant's folders hold dozens of languages, which would take minutes to parse."""
    if found := _LANGUAGE.search(source.text):
        out.language = found[1]
    return bool(found and out.asked_language and not is_same_language(out.asked_language, found[1]))


def _has_line(source: Source, start: str) -> bool:
    return re.search(f"^{start}", source.text, re.MULTILINE) is not None


def _holds_templates(intents: object) -> bool:
    """Rasa's domain, and Snips, have `intents` too."""
    return isinstance(intents, Record) and any(
        bool(own.keys() & _KEYS_OF_AN_INTENT) if isinstance(own, Record) else isinstance(own, list | str)
        for own in intents.values()
    )
