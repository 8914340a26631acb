"""One row's tree, from the places of its arguments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from nestling.alignment.arguments import Argument, Holder, Path, arguments_of
from nestling.alignment.candidates import NEARLY_CERTAIN, Finder, Run, Sentence
from nestling.alignment.search import Places, extents_of, overlap, place
from nestling.calls.answers import Call
from nestling.calls.grammar import NO_CALL
from nestling.calls.names import likeness, spoken
from nestling.calls.tools import Tool
from nestling.decoding.gazetteer import key_of
from nestling.tree import NO_INTENT, Label, Span, Tree, assemble


class Alignment(NamedTuple):
    tree: Tree
    placed: list[Argument]  # on words
    implied: list[Argument]  # as choices
    unplaced: list[Argument]
    inexact: list[Argument]  # those of the placed whose words are only like their value
    lost_calls: list[str]  # for which no word was left


def align(sentence: Sentence, calls: Sequence[Call], tools: Mapping[str, Tool], finder: Finder) -> Alignment:
    arguments = arguments_of(calls, tools)
    places = place(arguments, [finder.candidates(sentence, argument) for argument in arguments])
    shared = _share(arguments, places, calls, tools)
    extents = extents_of(arguments, places)
    roots = [(Holder(number, call.name),) for number, call in enumerate(calls)]
    if len(calls) == 1:
        extents[roots[0]] = 0, len(sentence.words)
    taken = [own[:2] for own in shared.values()]
    for path in roots:
        if path not in extents and (
            clause := _clause(sentence, tools[path[0].name], [*taken, *extents.values()])
        ):
            extents[path] = clause

    worded = places | shared
    rest = [own for index, own in enumerate(arguments) if index not in worded and not own.is_default]
    implied = [own for own in rest if own.can_be_implied and own.path in extents]
    choices: dict[Path, dict[str, Any]] = defaultdict(dict)
    for own in implied:
        earlier = choices[own.path].get(own.parameter.name, [])
        choices[own.path][own.parameter.name] = [*earlier, own.value] if own.parameter.is_array else own.value

    spans = [
        Span(
            Label("slot" if path[1:] else "intent", path[-1].name),
            *sentence.offsets(*extents[path]),
            choices=choices[path],
        )
        for path in sorted(extents, key=len)
    ]
    slots = {own[:2]: _slot(sentence, arguments[index], own[:2]) for index, own in worded.items()}
    if len(calls) == 1:
        tree = assemble(sentence.text, spans[0].label, [*spans[1:], *slots.values()], None, spans[0].choices)
    else:
        tree = assemble(sentence.text, NO_INTENT if calls else NO_CALL, [*spans, *slots.values()])
    return Alignment(
        tree,
        [arguments[index] for index in worded],
        implied,
        [own for own in rest if own not in implied],
        [arguments[index] for index, own in worded.items() if own.score < NEARLY_CERTAIN],
        [path[0].name for path in roots if path not in extents],
    )


def _slot(sentence: Sentence, argument: Argument, run: Run) -> Span:
    is_copied = argument.parameter.type == "string" and key_of(argument.value) == key_of(
        sentence.text_of(*run)
    )
    value = None if is_copied else argument.value
    return Span(Label("slot", argument.parameter.name), *sentence.offsets(*run), value=value)


def _share(
    arguments: Sequence[Argument], places: Places, calls: Sequence[Call], tools: Mapping[str, Tool]
) -> Places:
    """Move out of `places` the words that several calls need, if they can stand beside those calls."""
    shared: Places = {}
    twins = defaultdict(list)
    for index, own in enumerate(arguments):
        if len(own.path) == 1 and not own.is_default:
            twins[own.parameter.name, repr(own.value)].append(index)
    for (name, _), indices in twins.items():
        lacking = [index for index in indices if index not in places]
        holders = {arguments[index].path for index in indices}
        if not lacking or len(holders) < 2:
            continue
        # Every call that takes such an argument and has none would be served.
        if any(name in tools[call.name].named and _is_unsaid(call, tools, name) for call in calls):
            continue
        for index in (index for index in indices if index in places):
            rest = {other: own for other, own in places.items() if other != index}
            if not any(overlap(places[index], extent) for extent in extents_of(arguments, rest).values()):
                shared |= dict.fromkeys([index, *lacking], places.pop(index))
                break
    return shared


def _is_unsaid(call: Call, tools: Mapping[str, Tool], name: str) -> bool:
    return call.arguments.get(name) in (None, [], tools[call.name].named[name].default)


def _clause(sentence: Sentence, tool: Tool, taken: Sequence[Run]) -> Run | None:
    """For a call with no worded argument: the free word that is most like its name or description."""
    named, described = spoken(tool.name).split(), key_of(tool.description).split()

    def fit(word: int) -> float:
        key = sentence.keys[word]
        weight = min(1, len(key) / 4)  # short words are in every description
        in_name, in_description = (
            max((likeness(key, own) for own in words), default=0) for words in (named, described)
        )
        return weight * max(in_name, 0.6 * in_description)

    def is_free(word: int) -> bool:
        return sentence.keys[word][0].isalnum() and not any(start <= word < end for start, end in taken)

    stretches = [list(words) for free, words in groupby(range(len(sentence.keys)), is_free) if free]
    if not stretches:
        return None
    best = max((word for stretch in stretches for word in stretch), key=fit)
    if fit(best) > 0.3:
        return best, best + 1
    longest = max(stretches, key=len)
    return longest[0], longest[-1] + 1
