"""Scores for the terminal."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

from nestling.drawing.listing import foremost
from nestling.drawing.table import Table
from nestling.drawing.text import draw_label
from nestling.scoring import Matches, Scores, Share
from nestling.tree import Label

_MATCH_HEADINGS = ("precision", "recall", "F1", "gold", "predicted")


def draw_scores(scores: Scores, every: bool = False) -> RenderableType:
    """The headline figures, then those of each label, or of the labels with most mistakes."""

    def mistakes(label: Label) -> int:
        matches = scores.labels[label]
        return matches.gold + matches.predicted - 2 * matches.matched

    ranked = sorted(
        scores.labels, key=lambda label: (-mistakes(label), -scores.labels[label].gold, str(label))
    )
    shown = set(ranked) if every else foremost(ranked)
    tables = [table for table in (*summary_tables(scores), labels_table(scores, shown)) if table.rows]
    parts = [part for table in tables for part in (Text(), table)][1:]
    if rest := len(ranked) - len(shown):
        parts.append(Text(f"and {rest:,} labels with no more mistakes than these; --all lists them"))
    return Group(*parts)


def summary_tables(scores: Scores) -> list[Table]:
    """Data with no intents leads with the figures for its spans."""
    shares = {
        "Exact match": scores.flat + scores.nested,
        "  flat": scores.flat if scores.nested.total else Share(),
        "  nested": scores.nested,
        "Intent accuracy": scores.intents,
        "Valid trees": scores.valid,
    }
    trees = Table(
        ("Trees", "score", "right", "of"), [_share_row(*row) for row in shares.items() if row[1].total]
    )
    if scores.intent_accuracy is None:
        return [
            _matches_table("Spans", {"All entities": scores.slots, "Nested entities": scores.nested_slots}),
            trees,
            *_trust_tables(scores),
        ]
    nodes = {
        "Brackets": scores.brackets,
        "Tree-labelled": scores.tree_labelled,
        "Slots": scores.slots,
        "Nested slots": scores.nested_slots,
    }
    return [trees, _matches_table("Nodes", nodes), *_trust_tables(scores)]


def _trust_tables(scores: Scores) -> list[Table]:
    if scores.calibration_error is None:
        return []
    thresholds = [
        [
            f"{least:.0%} or more" if least else "Any",
            f"{share.total / scores.count:.1%}",
            "-" if share.fraction is None else f"{1 - share.fraction:.1%}",
        ]
        for least, share in scores.answered.items()
    ]
    figures = [["Calibration error", f"{scores.calibration_error:.1%}"]]
    if scores.intent_accuracy is not None:
        figures.append(["Called out of scope", f"{scores.out_of_scope / scores.count:.1%}"])
    return [
        Table(("Confidence", "answered", "of those, wrong"), thresholds),
        Table(("Trust", "share"), figures),
    ]


def _share_row(name: str, share: Share) -> list[str]:
    return [name, f"{share.fraction:.1%}", f"{share.right:,}", f"{share.total:,}"]


def _matches_table(title: str, named: dict[str, Matches]) -> Table:
    rows = [[name, *_figures(matches)] for name, matches in named.items() if matches != Matches()]
    return Table((title, *_MATCH_HEADINGS), rows)


def labels_table(scores: Scores, shown: Iterable[Label] | None = None) -> Table:
    labels = sorted(
        shown or scores.labels, key=lambda label: (label.kind, -scores.labels[label].gold, str(label))
    )
    return Table(
        ("Label", *_MATCH_HEADINGS),
        [[draw_label(label), *_figures(scores.labels[label])] for label in labels],
    )


def _figures(matches: Matches) -> list[str]:
    # A dash, since 0% of nothing would read as a failure.
    precision = f"{matches.precision:.1%}" if matches.predicted else "-"
    recall = f"{matches.recall:.1%}" if matches.gold else "-"
    return [precision, recall, f"{matches.f1:.1%}", f"{matches.gold:,}", f"{matches.predicted:,}"]
