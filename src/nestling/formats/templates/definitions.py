"""The rules, lists and skip words of a file or of one of its blocks."""

from graphlib import CycleError, TopologicalSorter

from nestling.formats.collector import Collector
from nestling.formats.documents import line_of_key, plain
from nestling.formats.findings import Fault
from nestling.formats.records import Record
from nestling.formats.templates.lines import numbered_items
from nestling.formats.templates.linking import endless_rule
from nestling.formats.templates.lists import read_list
from nestling.formats.templates.syntax import template_of
from nestling.templates.grammar import Definitions, Expression, Filler, RuleReference, parts_of

DEFINING_KEYS = ("expansion_rules", "rules", "lists", "skip_words")


def read_definitions(record: Record, out: Collector) -> Definitions:
    """A rule or list with a fault gets a stand-in, so that the templates which use it add no errors."""
    lists, written = {}, record.record("lists")
    for name in written:
        lists[name] = Filler(built_in="words")
        with out.at(line_of_key(written, name)):
            lists[name] = read_list(written, name, out)
    skip_words = numbered_items(record, "skip_words") if "skip_words" in record else ()
    return Definitions(_rules(record, out), lists, tuple(_skip_word(*item) for item in skip_words))


def _rules(record: Record, out: Collector) -> dict[str, Expression]:
    rules: dict[str, Expression] = {}
    lines = {}
    for written in (record.record("expansion_rules"), record.record("rules")):
        for name, text in written.items():
            rules[name], lines[name] = name, line_of_key(written, name)
            with out.at(lines[name]):
                if isinstance(text, list):
                    raise Fault(
                        'a rule is one template, in quotes; write "(a|b)" or "[a]"', f"{name}: {text}"
                    )
                rules[name] = template_of(text)
    if circle := _circle(rules):
        with out.at(lines[circle[0]]):
            out.error(endless_rule([f"<{name}>" for name in circle]))
        rules[circle[0]] = circle[0]
    return rules


def _circle(rules: dict[str, Expression]) -> list[str]:
    """Rules that each use the next, until the first again, whether or not any template uses them."""
    uses = {
        name: [part.name for part in parts_of([rule]) if isinstance(part, RuleReference)]
        for name, rule in rules.items()
    }
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _skip_word(line: int, written: object) -> str:
    if not isinstance(written, str):
        raise Fault("'skip_words' must be a list of words, such as [please]", written, line)
    return str(plain(written))
