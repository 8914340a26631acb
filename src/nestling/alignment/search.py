"""A beam search for the places of a row's arguments, which keeps its calls and objects apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nestling.alignment.arguments import Argument, Path
from nestling.alignment.candidates import Candidate, Run

_BEAM, _MARGIN = 30, 1.5
_COST_OF_A_WORD = 0.01  # between the arguments of one call or object, so that the nearest words are taken
_COST_OF_A_DEFAULT = 1.0  # which is right with no words, and so is placed only where it is surely said

Places = dict[int, Candidate]  # by the argument's index


class _State(NamedTuple):
    score: float
    places: Places
    extents: dict[Path, Run]  # of each call and object


def place(arguments: Sequence[Argument], candidates: Sequence[Sequence[Candidate]]) -> Places:
    """The surest arguments go first, and any may be left out."""
    beam = [_State(0.0, {}, {})]
    findable = (index for index, own in enumerate(candidates) if own)
    for index in sorted(
        findable, key=lambda index: (arguments[index].is_default, -candidates[index][0].score)
    ):
        states = [
            extended
            for state in beam
            for candidate in candidates[index]
            if (extended := _extended(state, arguments, index, candidate))
        ]
        beam = sorted([*states, *beam], key=lambda state: -state.score)[:_BEAM]
        beam = [state for state in beam if state.score > beam[0].score - _MARGIN]
    return beam[0].places


def _extended(
    state: _State, arguments: Sequence[Argument], index: int, candidate: Candidate
) -> _State | None:
    if any(overlap(candidate, other) for other in state.places.values()):
        return None
    argument, extents = arguments[index], dict(state.extents)
    score = state.score + candidate.score - _COST_OF_A_DEFAULT * argument.is_default
    for depth in range(1, len(argument.path) + 1):
        score -= _COST_OF_A_WORD * _grow(extents, argument.path[:depth], candidate)
    places = state.places | {index: candidate}
    return _State(score, places, extents) if _nests(arguments, places, extents, argument.path) else None


def _nests(arguments: Sequence[Argument], places: Places, extents: Mapping[Path, Run], changed: Path) -> bool:
    """Whether the extents on this path, and the arguments there, are clear of all that is not theirs."""
    for depth in range(1, len(changed) + 1):
        path = changed[:depth]
        strangers = [own for other, own in extents.items() if other[:-1] == path[:-1] and other != path]
        strangers += [own[:2] for index, own in places.items() if arguments[index].path == path[:-1]]
        if any(overlap(extents[path], stranger) for stranger in strangers):
            return False
    inner = [own for path, own in extents.items() if path[:-1] == changed]
    own_places = (own for index, own in places.items() if arguments[index].path == changed)
    return not any(overlap(own, extent) for own in own_places for extent in inner)


def overlap(first: Run | Candidate, second: Run | Candidate) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def extents_of(arguments: Sequence[Argument], places: Places) -> dict[Path, Run]:
    extents: dict[Path, Run] = {}
    for index, own in places.items():
        for depth in range(1, len(arguments[index].path) + 1):
            _grow(extents, arguments[index].path[:depth], own)
    return extents


def _grow(extents: dict[Path, Run], path: Path, candidate: Candidate) -> int:
    """Widen an extent to hold these words. Returns the count of other words that it takes in."""
    start, end = extents.get(path, candidate[:2])
    extents[path] = min(start, candidate.start), max(end, candidate.end)
    return max(0, start - candidate.end, candidate.start - end)
