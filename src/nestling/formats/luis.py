"""LUIS app exports and batch test files. Entities keep their children."""

from collections.abc import Iterator
from dataclasses import replace

from nestling.dataset import LabelType, ListedValue
from nestling.formats.collector import Collector, intent, slot
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.offsets import Mark, Marked, read_marked
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import Span

_USED = (
    "utterances",
    "intents",
    "entities",
    "composites",
    "closedLists",
    "prebuiltEntities",
    "regex_entities",
)
_ABOUT_THE_APP = ("luis_schema_version", "versionId", "name", "desc", "culture", "tokenizerVersion")


def _recognises(source: Source) -> bool:
    is_batch = bool(source.sample) and source.has_keys("text", "entities") and '"startPos"' in source.text
    return is_batch or source.has_keys("luis_schema_version") or source.has_keys("utterances", "intents")


def _read(source: Source, out: Collector) -> None:
    if source.has_keys("text"):
        read_marked(source.records(), lambda utterance, out: _parse(utterance, set(), out), out)
    else:
        out.each(source.records(), _read_app)


def _read_app(app: Record, out: Collector) -> None:
    out.skip_others(app, *_USED, *_ABOUT_THE_APP)
    out.language = app.optional_name("culture")
    outer = {composite.name("name") for composite in app.records("composites")}
    read_marked(app.records("utterances"), lambda utterance, out: _parse(utterance, outer, out), out)
    labels: dict[str, list[str]] = {}  # the labels that each list, regex or built-in type stands behind
    for entity in _with_children(app.records("entities")):
        features = entity.records("features")
        required = [feature.optional_name("modelName") for feature in features if feature.get("isRequired")]
        for source in filter(None, [entity.optional_name("instanceOf"), *required]):
            labels.setdefault(source, []).append(entity.name("name"))
        if features:
            out.skip("features")

    annotated = {node.label for example in out.examples for node in example.tree.walk()}
    for declared in app.records("intents"):
        out.skip_others(declared, "name")
        if declared.name("name") not in annotated and declared["name"] != "None":
            with out.at(declared.line):
                out.warn("an intent has no examples", declared.name("name"))

    def uses(key: str, *used: str) -> Iterator[tuple[Record, str]]:
        for model in app.records(key):
            out.skip_others(model, "name", "roles", *used)
            name = model.name("name")
            own = [name] if name in annotated or name not in labels else []
            unmarked.extend(own)
            yield from ((model, label) for label in (*own, *labels.get(name, ())))

    unmarked: list[str] = []
    out.types += [LabelType(label, f"luis/{model['name']}") for model, label in uses("prebuiltEntities")]
    for model, label in uses("regex_entities", "regexPattern"):
        with out.at(model.line):
            out.add_regex(label, model.text("regexPattern"))
    out.values += [
        ListedValue(label, entry.name("canonicalForm"), tuple(entry.names("list")))
        for model, label in uses("closedLists", "subLists")
        for entry in model.records("subLists")
    ]
    # An export marks such an entity only where it has a role.
    out.examples[:] = [replace(example, unmarked=tuple(unmarked)) for example in out.examples]


def _with_children(entities: list[Record]) -> Iterator[Record]:
    for entity in entities:
        yield entity
        yield from _with_children(
            [child for child in entity.sequence("children") if isinstance(child, Record)]
        )


def _parse(utterance: Record, outer: set[str], out: Collector) -> Marked:
    out.skip_others(utterance, "text", "intent", "entities")
    # Older exports list a composite and its parts side by side, in any order.
    entities = sorted(utterance.records("entities"), key=lambda entity: entity.name("entity") not in outer)
    marks = []
    for entity in _with_children(entities):
        out.skip_others(entity, "entity", "role", "startPos", "endPos", "children")
        span = _span(entity)
        marks.append(Mark(span))
        if any(
            not span.start <= child.start <= child.end <= span.end
            for child in map(_span, entity.records("children"))
        ):
            raise Fault(
                "an entity reaches outside its parent; correct its offsets", span.label.name, entity.line
            )
    return Marked(
        utterance.text("text"), intent(utterance.optional_name("intent")), marks, parents_first=True
    )


def _span(entity: Record) -> Span:
    label = slot(entity.name("entity"), entity.optional_name("role"))
    return Span(label, entity.integer("startPos"), entity.integer("endPos") + 1)


FORMAT = Format("luis", _recognises, _read)
