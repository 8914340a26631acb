"""Scores for the terminal."""

import math
from collections.abc import Iterable, Mapping

from rich.console import Group, RenderableType
from rich.text import Text

from nestling.drawing.listing import foremost
from nestling.drawing.table import Table
from nestling.drawing.text import draw_label, plain
from nestling.scoring import HIGH_PRECISION, Matches, Scores, Share
from nestling.tree import Label, single_intents

_MATCH_HEADINGS = ("precision", "recall", "F1", "gold", "predicted")


def draw_scores(scores: Scores, every: bool = False) -> RenderableType:
    """The headline figures, then those of each label, or of the labels with most mistakes."""
    labels = _by_label(scores)
    ranked = sorted(labels, key=lambda label: (-labels[label].mistakes, -labels[label].gold, str(label)))
    shown = set(ranked) if every else foremost(ranked)
    tables = [table for table in (*summary_tables(scores), labels_table(scores, shown)) if table.rows]
    parts = [part for table in tables for part in (Text(), table)][1:]
    if rest := len(ranked) - len(shown):
        parts.append(Text(f"and {rest:,} labels with no more mistakes than these; --all lists them"))
    return Group(*parts)


def summary_tables(scores: Scores) -> list[Table]:
    """Data with no intents leads with the figures for its spans."""
    if scores.call_rows:
        return _call_tables(scores)
    shares = {
        "Exact match": scores.flat + scores.nested,
        "  flat": scores.flat if scores.nested.total else Share(),
        "  nested": scores.nested,
        "Intent accuracy": scores.intents,
        "Valid trees": scores.valid,
    }
    trees = _shares_table("Trees", shares)
    if scores.intent_accuracy is None and not scores.is_multi_intent:
        return [
            _matches_table("Spans", {"All entities": scores.slots, "Nested entities": scores.nested_slots}),
            trees,
            *_trust_tables(scores),
        ]
    nodes = {
        "Single intents": scores.intent_scores if scores.is_multi_intent else Matches(),
        "Brackets": scores.brackets,
        "Tree-labelled": scores.tree_labelled,
        "Slots": scores.slots,
        "Nested slots": scores.nested_slots,
    }
    return [trees, _matches_table("Nodes", nodes), *_trust_tables(scores)]


def _call_tables(scores: Scores) -> list[Table]:
    shares = {
        "Wholly right": scores.flat + scores.nested,
        "  without objects": scores.flat if scores.nested.total else Share(),
        "  with objects": scores.nested if scores.flat.total else Share(),
        "Right functions": scores.intents,
        "Valid answers": scores.valid,
    }
    parts = {"Whole calls": scores.calls, "Functions": scores.intent_scores, "Arguments": scores.slots}
    missing = sorted(scores.missing.items(), key=lambda item: (-item[1], item[0]))
    return [
        _shares_table("Requests", shares),
        _matches_table("Parts", parts),
        *_trust_tables(scores),
        Table(("Reported missing", "times"), [[plain(name), f"{count:,}"] for name, count in missing]),
    ]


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
    if scores.call_rows:
        figures.append(["Missing an argument", f"{scores.incomplete / scores.count:.1%}"])
    threshold, answered = scores.answered_at() or (None, Share())
    # Rounded down, so that the figure shown lets the same answers through.
    least = "-" if threshold is None else f"{math.floor(round(threshold * 1e4, 6)) / 1e4:.4f}"
    precise = [f"{HIGH_PRECISION:.0%} or more", f"{answered.total / scores.count:.1%}", least]
    return [
        Table(("Confidence", "answered", "of those, wrong"), thresholds),
        Table(("Precision", "answered", "least confidence"), [precise]),
        Table(("Trust", "share"), figures),
    ]


def _shares_table(title: str, named: dict[str, Share]) -> Table:
    rows = [
        [name, f"{share.fraction:.1%}", f"{share.right:,}", f"{share.total:,}"]
        for name, share in named.items()
        if share.total
    ]
    return Table((title, "score", "right", "of"), rows)


def _matches_table(title: str, named: dict[str, Matches]) -> Table:
    rows = [[name, *_figures(matches)] for name, matches in named.items() if matches != Matches()]
    return Table((title, *_MATCH_HEADINGS), rows)


def labels_table(scores: Scores, shown: Iterable[Label] | None = None) -> Table:
    labels = _by_label(scores)
    if scores.call_rows:  # each function above its parameters
        heading, order = (
            "Function or parameter",
            sorted(shown or labels, key=lambda own: str(own.name).split(".")),
        )
    else:
        heading, order = (
            "Label",
            sorted(shown or labels, key=lambda own: (own.kind, -labels[own].gold, str(own))),
        )
    rows: list[list[Text | str]] = [[label_name(label, scores), *_figures(labels[label])] for label in order]
    return Table((heading, *_MATCH_HEADINGS), rows)


def label_name(label: Label, scores: Scores) -> Text:
    drawn = draw_label(label)
    return drawn[drawn.plain.index(":") + 1 :] if scores.call_rows else drawn


def _by_label(scores: Scores) -> Mapping[Label, Matches]:
    """With single intents in place of the roots that join them."""
    if not scores.is_multi_intent:
        return scores.labels
    unjoined = {label: matches for label, matches in scores.labels.items() if not single_intents(label)[1:]}
    return unjoined | {Label("intent", name): matches for name, matches in scores.single_intents.items()}


def _figures(matches: Matches) -> list[str]:
    # A dash, since 0% of nothing would read as a failure.
    precision = f"{matches.precision:.1%}" if matches.predicted else "-"
    recall = f"{matches.recall:.1%}" if matches.gold else "-"
    return [precision, recall, f"{matches.f1:.1%}", f"{matches.gold:,}", f"{matches.predicted:,}"]
