"""Compare predicted calls with gold ones, argument by argument."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from nestling.calls.answers import Answer, Call
from nestling.calls.comparing import call_key, said, value_key
from nestling.scoring.matching import match, match_each, match_names
from nestling.scoring.scores import Matches, Scores, Share
from nestling.tree import Label


def score_calls(wanted: Sequence[Call], answer: Answer | None, exact: Share) -> Scores:
    got = answer.calls if answer else ()
    names = [[call.name for call in side] for side in (wanted, got)]
    is_nested = any(
        isinstance(item, dict) for call in wanted for _, items in _each(call.arguments) for item in items
    )
    missing = Counter(
        ".".join([call.name, re.sub(r"\[\d*\]", "", name)]) for call in got for name in call.missing
    )
    return Scores(
        flat=Share() if is_nested else exact,
        nested=exact if is_nested else Share(),
        intents=Share(int(answer is not None and sorted(names[0]) == sorted(names[1])), 1),
        labels=match_calls(wanted, got),
        single_intents=match_names(*names),
        call_rows=1,
        calls=match(map(call_key, wanted), map(call_key, got)),
        missing=dict(missing),
        incomplete=int(bool(missing)),
    )


def match_calls(wanted: Sequence[Call], got: Sequence[Call]) -> dict[Label, Matches]:
    """A function counts as an intent, and a parameter as a slot named by its path: `order.drink.size`."""
    functions = match_names((call.name for call in wanted), (call.name for call in got))
    labels = {Label("intent", name): matches for name, matches in functions.items()}
    for name in functions:
        left, right = ([call.arguments for call in side if call.name == name] for side in (wanted, got))
        paths = match_each(
            _shared(name, left, right), Counter(_paths(name, left)), Counter(_paths(name, right))
        )
        labels |= {Label("slot", path): matches for path, matches in paths.items()}
    return labels


def _each(arguments: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each argument's items; one that is no array is its only item."""
    for name, value in said(arguments).items():
        yield name, value if isinstance(value, list) else [value]


def _paths(path: str, items: list[Any]) -> Iterator[str]:
    """The path of each plain value in these items."""
    for item in items:
        if isinstance(item, dict):
            for name, own in _each(item):
                yield from _paths(f"{path}.{name}", own)
        else:
            yield path


def _shared(path: str, wanted: list[Any], got: list[Any]) -> Counter[str]:
    """The paths of the plain values that agree. Each object is paired with one other, most alike first."""
    plain = ([value_key(item) for item in side if not isinstance(item, dict)] for side in (wanted, got))
    shared = +Counter({path: match(*plain).matched})
    left, right = ([item for item in side if isinstance(item, dict)] for side in (wanted, got))
    pairs = [
        (value_key(left[i]) == value_key(right[j]), _shared_arguments(path, left[i], right[j]), i, j)
        for i, j in product(range(len(left)), range(len(right)))
    ]
    taken_left, taken_right = set(), set()
    for _, own, i, j in sorted(pairs, key=lambda pair: (pair[0], pair[1].total()), reverse=True):
        if i not in taken_left and j not in taken_right:
            taken_left.add(i)
            taken_right.add(j)
            shared += own
    return shared


def _shared_arguments(path: str, wanted: dict[str, Any], got: dict[str, Any]) -> Counter[str]:
    found = dict(_each(got))
    each = (_shared(f"{path}.{name}", items, found.get(name, [])) for name, items in _each(wanted))
    return sum(each, Counter())
