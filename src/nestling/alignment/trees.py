"""One row's tree, from the places of its arguments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from nestling.alignment.arguments import Argument, Holder, Path, arguments_of
from nestling.alignment.candidates import CERTAIN, NEARLY_CERTAIN, Finder, Run, Sentence
from nestling.alignment.search import Places, extents_of, overlap, place
from nestling.calls.answers import Call
from nestling.calls.grammar import NO_CALL
from nestling.calls.names import likeness, spoken
from nestling.calls.tools import Tool
from nestling.decoding.gazetteer import key_of
from nestling.tree import NO_INTENT, Label, Span, Tree, assemble

_CLAUSE_BREAKS = frozenset({"and", "then", "also", *",;.!?"})
_SHORT_WORD = 3  # letters; such words are in every description
_LEAST_FIT = 0.4


class Alignment(NamedTuple):
    tree: Tree
    placed: list[Argument]  # on words
    implied: list[Argument]  # as choices
    unplaced: list[Argument]
    inexact: list[Argument]  # those of the placed whose words are only like their value
    reworded: list[Argument]  # the strings among the placed that are neither their words nor a synonym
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
    implied = [own for own in rest if own.can_be_implied and _holder(own, extents, tools)]
    choices: dict[Path, dict[str, Any]] = defaultdict(dict)
    for own in implied:
        holder = _holder(own, extents, tools)
        name = ".".join([*(step.name for step in own.path[len(holder) :]), own.parameter.name])
        earlier = choices[holder].get(name, [])
        choices[holder][name] = [*earlier, own.value] if own.parameter.is_array else own.value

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
        [
            arguments[index]
            for index, own in worded.items()
            if own.score < CERTAIN and arguments[index].parameter.type == "string"
        ],
        [path[0].name for path in roots if path not in extents],
    )


def _holder(argument: Argument, extents: Mapping[Path, Run], tools: Mapping[str, Tool]) -> Path:
    """The nearest call or object that has words, to take its choice. An item of an array needs its own."""
    path = argument.path
    while path and path not in extents:
        parameter = tools[path[0].name].at(".".join(step.name for step in path[1:]))
        path = path[:-1] if parameter and not parameter.is_array else ()
    return path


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
    """For a call with no worded argument: the free words that are most like its name and description.

    A whole clause is better than the rest of one that another call stands in.
    """
    keys, described = sentence.keys, f"{spoken(tool.name)} {key_of(tool.description)}".split()
    used = {word for start, end in taken for word in range(start, end)}

    def rank(run: Run) -> tuple[bool, float, int]:
        start, end = run
        is_whole = start - 1 not in used and end not in used
        long_words = [key for key in keys[start:end] if len(key) > _SHORT_WORD]
        fit = max((likeness(key, own) for key in long_words for own in described), default=0)
        return is_whole, fit if fit > _LEAST_FIT else 0, end - start

    groups = groupby(range(len(keys)), lambda word: word not in used and keys[word] not in _CLAUSE_BREAKS)
    stretches = [list(words) for is_free, words in groups if is_free]
    return max(((own[0], own[-1] + 1) for own in stretches), key=rank, default=None)
