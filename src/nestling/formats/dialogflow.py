"""A Dialogflow ES agent: a file for each intent and entity, and beside it their texts in each language."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nestling.formats.collector import Collector, intent, slot
from nestling.formats.entities import Entity, EntityUses
from nestling.formats.findings import Fault
from nestling.formats.folders import Folder
from nestling.formats.format import FolderFormat, Format
from nestling.formats.languages import choose_language
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.tree import Span

_TEXTS = re.compile(r"(?is)(?P<owner>.*)_(usersays|entries)_(?P<language>[a-z]{2,3}(-\w+)?)\.json")
_REFERENCE = re.compile(r"(?<!\w)@[\w.-]+")
_TEMPLATE_SLOT = re.compile(r"(?<!\w)@[\w.-]+:[\w-]+")
_BUILT_IN_PREFIX = "@sys."


def _roots(folder: Folder) -> Iterator[Path]:
    yield from (path.parents[1] for path in folder.find("**/intents/*_usersays_*.json"))
    agents = {path.parent for path in folder.find("**/agent.json")}
    for path in folder.find("**/intents/*.json"):  # an older export has an intent's phrases in its own file
        if path.parents[1] in agents and (source := folder.peek(path)) and _is_intent(source):
            agents.remove(path.parents[1])
            yield path.parents[1]


def _is_intent(source: Source) -> bool:
    return source.has_keys("name", "userSays")


def _read_agent(folder: Folder, out: Collector) -> None:
    intents, entities = _files(folder, "intents"), _files(folder, "entities")
    folder.pass_over(folder.find("agent.json") + folder.find("package.json"))
    languages = _languages(folder, {code for texts in intents.values() for code in texts}, out)
    uses = EntityUses(_BUILT_IN_PREFIX)
    for path, texts in intents.items():
        with out.within(path):
            about, count = _about(folder, path, out), len(out.examples)
            name = _read_intent(about, path.stem, uses, out)
            for file in (texts[code] for code in languages if code in texts):
                with out.within(file):
                    out.each(folder.load(file).records(), partial(_read_phrase, name, uses))
            if len(out.examples) == count and name != "None":
                out.warn("an intent has no examples", name)
    read: dict[str, Entity] = defaultdict(Entity)
    for path, texts in entities.items():
        with out.within(path):
            about = _about(folder, path, out)
            name = about.optional_name("name") or path.stem
            add = partial(_read_entry, read[f"@{name}"], name, about.get("isRegexp") is True)
            out.each(about.records("entries"), add)
            for file in (texts[code] for code in languages if code in texts):
                with out.within(file):
                    out.each(folder.load(file).records(), add)
    uses.declare(read, out)


def _files(folder: Folder, kind: str) -> dict[Path, dict[str, Path]]:
    """Each intent's or entity's own file, with its files of texts by their language."""
    files: dict[Path, dict[str, Path]] = {}
    paths = folder.find(f"{kind}/*.json")
    folder.pass_over(paths)
    for path in paths:
        if texts := _TEXTS.fullmatch(path.name):
            owner = folder.spelt(path.with_name(f"{texts['owner']}.json"))
            files.setdefault(owner, {})[texts["language"].lower()] = path
        else:
            files.setdefault(path, {})
    return dict(sorted(files.items()))


def _languages(folder: Folder, held: set[str], out: Collector) -> list[str]:
    """The language to read. A locale, such as en-gb, only adds to its root language, which comes first."""
    if not held:
        agent = folder.spelt(folder.path / "agent.json")
        with out.within(agent):
            code = _about(folder, agent, out).optional_name("language")
            held = {code.lower()} if code else set()
        if not held:
            return []
    chosen = choose_language(sorted(held), out.asked_language)
    root = {chosen.partition("-")[0]} - {chosen}
    out.choose_language(held - root)
    return [*root, chosen]


def _about(folder: Folder, path: Path, out: Collector) -> Record:
    if path in folder:
        return folder.record(path)
    out.warn("this file is missing, so its name was taken from the file of its texts")
    return at_line(1)


def _read_intent(about: Record, file_name: str, uses: EntityUses, out: Collector) -> str:
    """Give its name. The phrases of a fallback intent are those that the agent should not match."""
    name = "None" if about.get("fallbackIntent") is True else about.optional_name("name") or file_name
    if isinstance(priority := about.get("priority"), int) and priority < 0:
        out.warn("an intent that the agent ignores was read with the others; to keep it out, remove it", name)
    out.skip(*(key for key in ("contexts", "events", "responses") if about.get(key)))
    out.each(about.records("userSays"), partial(_read_phrase, name, uses))
    return name


def _read_phrase(name: str, uses: EntityUses, phrase: Record, out: Collector) -> None:
    text, spans = "", []
    if "data" not in phrase:
        raise Fault('"data" is missing; add it, as a list of the parts of the phrase')
    for part in phrase.records("data"):
        start, entity = len(text), part.optional_name("meta")
        text += part.optional_name("text") or ""
        label = part.optional_name("alias") or (entity or "").removeprefix(_BUILT_IN_PREFIX).lstrip("@")
        if label and entity != "@sys.ignore":
            spans.append(Span(slot(label), start, len(text)))
            uses.note(label, entity or f"@{label}", out, part.line)
    if phrase.get("isTemplate") is True and (_TEMPLATE_SLOT.search(text) or "@sys." in text):
        out.warn("a phrase is in Dialogflow's retired template mode, and was left out; write it out", text)
    else:
        out.add(text, intent(name), spans)


def _read_entry(entity: Entity, name: str, is_regex: bool, entry: Record, out: Collector) -> None:
    value = entry.name("value")
    if is_regex:
        entity.regexes.append(value)
    elif _REFERENCE.search(value):
        out.skip(f"the composite entries of {name}")
    else:
        entity.add_value(value, entry.names("synonyms"))


def _read_lone_intent(source: Source, out: Collector) -> None:
    uses = EntityUses(_BUILT_IN_PREFIX)

    def read(about: Record, out: Collector) -> None:
        _read_intent(about, source.path.stem, uses, out)

    out.each(source.records(), read)
    uses.declare({}, out)


FOLDER_FORMAT = FolderFormat("dialogflow", _roots, _read_agent)
FORMAT = Format("dialogflow", _is_intent, _read_lone_intent)  # as the console downloads one
