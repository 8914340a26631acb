"""From the templates of all the files that were read, to examples that each know their template."""

import random
from collections import defaultdict
from dataclasses import replace

from nestling.dataset import Dataset, Example, LabelType, Place, WrittenTemplate
from nestling.formats.collector import Collector, TooManyErrors
from nestling.formats.findings import Fault
from nestling.formats.languages import choose_language, is_same_language
from nestling.formats.templates.linking import Context, Linker, ValueLists
from nestling.formats.templates.lists import entry_of
from nestling.templates.drawing import Drawer
from nestling.templates.grammar import Definitions, Entry, Template, slots_of

MAX_TEMPLATES = 50_000

_VALUE_TYPES = {"date": "datetime", "time": "datetime", "digits": None} | {
    name: name for name in ("number", "ordinal", "duration", "money")
}
_NO_VALUES = (
    "a template was left out, as its list has no value that suits it; "
    "to keep it, give values under 'lists', or name a file with that list or with your home"
)
_LACKING = "a list is not defined, so the words that need it were left out; define it, if you need them"


def with_drawn_examples(dataset: Dataset) -> Dataset:
    """The value lists that only served templates go into them."""
    out, linkers = Collector(dataset.templates[0].place.file), _Linkers(dataset)
    places: dict[Template, Place] = {}
    try:
        with out.at(None):
            _check(dataset.templates)
            for written in dataset.templates:
                out.file = written.place.file
                with out.at(written.place.line):
                    if template := linkers.link(written, out):
                        places[template] = written.place
    except TooManyErrors:
        places.clear()
    examples = []
    for template, trees in Drawer(places, random.Random(0)).sample().items() if places else ():
        examples += [Example(tree, places[template], template=template) for tree in trees]
        if not trees:
            out.file, out.line = places[template].file, places[template].line
            out.warn("a template gives no words, and was left out")
    slots = slots_of(places)
    kinds = [(slot.name or "", "number" if slot.filler.numbers else slot.filler.built_in) for slot in slots]
    types = [LabelType(name, found) for name, kind in kinds if (found := _VALUE_TYPES.get(kind or ""))]
    served = linkers.used_lists() - {
        node.label for example in dataset.examples for node in example.tree.walk() if node.kind == "slot"
    }
    return replace(
        dataset,
        examples=(*dataset.examples, *examples),
        findings=(*dataset.findings, *out.findings),
        values=tuple(entry for entry in dataset.values if entry.label not in served),
        types=tuple(dict.fromkeys([*dataset.types, *types])),
        templates=(),
        definitions=(),
    )


def _check(templates: tuple[WrittenTemplate, ...]) -> None:
    if len(templates) > MAX_TEMPLATES:
        raise Fault(f"there are more than {MAX_TEMPLATES:,} templates; join some with (a|b), or use lists")
    languages = sorted({written.language for written in templates if written.language})
    if any(not is_same_language(languages[0], other) for other in languages):
        choose_language(languages, None)


class _Linkers:
    def __init__(self, dataset: Dataset) -> None:
        self._shared = _joined(dataset.definitions)
        entries: dict[str, list[Entry]] = defaultdict(list)
        for listed in dict.fromkeys(dataset.values):
            entries[listed.label or ""].append(entry_of(listed))
        self._listed = ValueLists(entries)
        self._linkers: dict[object, Linker] = {}
        self._told: set[str] = set()  # the lacking lists that a warning has named

    def link(self, written: WrittenTemplate, out: Collector) -> Template | None:
        scopes, context = (*written.scopes, self._shared), Context(written.required, written.excluded)
        if (scopes, context) not in self._linkers:
            self._linkers[scopes, context] = Linker(scopes, self._listed, context)
        linker = self._linkers[scopes, context]
        if (expression := linker.link(written.expression)) is None:
            needs = [f"{key} {'/'.join(map(str, values))}" for key, values in context.required]
            out.warn(_NO_VALUES, ", ".join([*(f"{{{name}}}" for name in linker.empty_lists), *needs]))
            self._told |= linker.lacking_lists
            return None
        for name in sorted(linker.lacking_lists - self._told):
            out.warn(_LACKING, f"{{{name}}}")
        self._told |= linker.lacking_lists
        skip_words = tuple(dict.fromkeys(word for scope in scopes for word in scope.skip_words))
        return Template(written.intent, expression, written.fixed_slots, skip_words, written.language or "en")

    def used_lists(self) -> set[str | None]:
        return {name for linker in self._linkers.values() for name in linker.used_lists}


def _joined(all_definitions: tuple[Definitions, ...]) -> Definitions:
    """As hassil joins files: a later rule replaces an earlier one, and lists of one name add up."""
    fillers, entries = {}, defaultdict[str, dict[str, Entry]](dict)
    for definitions in all_definitions:
        for name, filler in definitions.lists.items():
            fillers[name] = filler
            entries[name] |= {repr(entry): entry for entry in filler.entries}
    return Definitions(
        {name: rule for definitions in all_definitions for name, rule in definitions.rules.items()},
        {name: replace(filler, entries=(*entries[name].values(),)) for name, filler in fillers.items()},
        tuple(word for definitions in all_definitions for word in definitions.skip_words),
    )
