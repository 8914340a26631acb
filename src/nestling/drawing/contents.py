"""What a dataset holds, for the terminal."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.text import Text

from nestling.drawing.listing import foremost
from nestling.drawing.table import Table
from nestling.drawing.text import draw_label
from nestling.scoring import Contents
from nestling.tree import NO_INTENT, Label

_MOST_PARENTS = 5


def draw_contents(contents: Contents, every: bool = False) -> RenderableType:
    """The totals, the depths, and for each label, or the commonest, how often it occurs and in what."""
    kinds = Counter(label.kind for label in contents.labels)
    totals = (
        f"{_counted(contents.depths.total(), 'example')}, {_counted(kinds['intent'], 'intent label')}, "
        f"{_counted(kinds['slot'], 'slot label')}. The longest text has {_counted(contents.longest, 'word')}."
    )
    depths = [
        [str(depth), f"{count:,}", f"{count / contents.depths.total():.1%}"]
        for depth, count in sorted(contents.depths.items())
    ]
    ranked = sorted(contents.labels, key=lambda label: (label.kind, -contents.labels[label], str(label)))
    shown = set(ranked) if every else foremost(ranked)
    most_parents = _MOST_PARENTS if len(shown) < len(ranked) else None
    labels: list[list[Text | str]] = [
        [
            draw_label(label),
            f"{contents.labels[label]:,}",
            _draw_parents(contents.parents[label], most_parents),
        ]
        for label in ranked
        if label in shown
    ]
    tables = (
        Table(("Depth", "examples", "share"), depths),
        Table(("Label", "nodes", "sits in"), labels, remarks=True),
    )
    parts = [part for table in tables if table.rows for part in (Text(), table)]
    if rarer := len(ranked) - len(shown):
        parts.append(Text(f"and {rarer:,} labels that are no more common; --all lists them"))
    return Group(Text(totals), *parts)


def _draw_parents(parents: Counter[Label | None], most: int | None) -> Text:
    shown = [
        Text.assemble(_place(parent), (f" {count:,}", "dim")) for parent, count in parents.most_common(most)
    ]
    if rarer := len(parents) - len(shown):
        shown.append(Text(f"and {rarer:,} more"))
    return Text(", ").join(shown)


def _place(parent: Label | None) -> str:
    if parent is None:
        return "(root)"
    return "(text)" if parent == NO_INTENT else draw_label(parent).plain


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
