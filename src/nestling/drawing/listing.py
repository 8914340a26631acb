"""Long lists, cut short for the terminal."""

from collections.abc import Iterable, Sequence

from nestling.calls.answers import Answer
from nestling.drawing.calls import written_calls
from nestling.drawing.text import draw_arguments, plain
from nestling.scoring import Miss, Prediction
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
    """Each miss under what was wanted. With `way_to_all`, only the first few."""
    shown = misses[:_MOST_LISTED] if way_to_all else misses
    lines = ["", f"{heading}: {len(misses):,}"]
    for example, got in shown:
        sure = "" if got is None or got.confidence is None else f" ({got.confidence:.0%} sure)"
        if example.calls is None:
            lines += [f"{example.place}{sure}", f"  wanted {_written(example.tree)}"]
        else:
            lines += [
                f"{example.place}{sure}  {example.tree.text}",
                f"  wanted {written_calls(example.calls)}",
            ]
        lines.append(f"  got    {_written(got)}")
    if len(shown) < len(misses):
        lines.append(f"and {len(misses) - len(shown):,} more; {way_to_all}")
    return "\n".join(map(plain, lines))


def _written(got: Prediction) -> str:
    if got is None:
        return "a refusal"
    if isinstance(got, Answer):
        return written_calls(got.calls) + ", as out of scope" * got.out_of_scope
    chosen = (f"{node.label or ''}({draw_arguments(node.choices)})" for node in got.walk() if node.choices)
    return "  ".join([str(got), *chosen])
