"""Long lists, cut short for the terminal."""

from collections.abc import Iterable, Sequence

from nestling.drawing.text import plain
from nestling.scoring import Miss
from nestling.tree import Label

_MOST_LISTED = 20
_MOST_LABELS = 40  # of a kind, before they are summarised


def foremost(ranked: Iterable[Label]) -> set[Label]:
    """The labels that a summary shows: of each kind all, or the first few where there are many."""
    kinds: dict[str | None, list[Label]] = {}
    for label in ranked:
        kinds.setdefault(label.kind, []).append(label)
    return {
        label for own in kinds.values() for label in (own if len(own) <= _MOST_LABELS else own[:_MOST_LISTED])
    }


def list_misses(heading: str, misses: Sequence[Miss], way_to_all: str | None) -> str:
    """Each miss under the tree that was wanted. With `way_to_all`, only the first few."""
    shown = misses[:_MOST_LISTED] if way_to_all else misses
    lines = ["", f"{heading}: {len(misses):,}"]
    for example, got in shown:
        sure = "" if got is None or got.confidence is None else f" ({got.confidence:.0%} sure)"
        lines += [f"{example.place}{sure}", f"  wanted {example.tree}", f"  got    {got or 'a refusal'}"]
    if len(shown) < len(misses):
        lines.append(f"and {len(misses) - len(shown):,} more; {way_to_all}")
    return "\n".join(map(plain, lines))
