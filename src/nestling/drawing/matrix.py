"""A confusion matrix as an HTML table."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil

from nestling.drawing.misses import Confusion
from nestling.drawing.text import draw_label
from nestling.markup import escape
from nestling.tree import NO_INTENT, Label

MOST_LABELS = 40
_OTHERS = Label(None, "(others)")
_SHADES = 4


def matrix_html(examples: Sequence[set[Confusion]], key: Callable[[Confusion], int]) -> str:
    """Wanted labels down, predicted ones across. An error is a button that holds the keys of its misses.

    A cell counts examples, not nodes, since that is what its button lists.
    """
    having: dict[Confusion, set[int]] = {}
    for number, confusions in enumerate(examples):
        for confusion in confusions:
            having.setdefault(confusion, set()).add(number)
    shown = _most_confused(Counter({confusion: len(own) for confusion, own in having.items()}))
    cells: dict[Label, dict[Label, list[Confusion]]] = {}
    for confusion in sorted(having, key=repr):  # so that the same data gives the same page
        wanted, got = (label if label in shown else _OTHERS for label in (confusion.wanted, confusion.got))
        if got != _OTHERS or confusion.wanted != confusion.got:
            cells.setdefault(wanted, {}).setdefault(got, []).append(confusion)
    # Labels that were never wanted have no row. They go last, to keep the diagonal straight.
    labels = sorted(
        set(cells).union(*cells.values()),
        key=lambda label: (label.kind is None, label not in cells, _name(label)),
    )
    rows = ["<td></td>" + "".join(f'<th scope="col"><span>{_name(got)}</span></th>' for got in labels)]
    for wanted in filter(cells.__contains__, labels):
        row = f'<th scope="row">{_name(wanted)}</th>'
        counts = {got: len(set().union(*map(having.__getitem__, own))) for got, own in cells[wanted].items()}
        total = sum(counts.values())
        for got in labels:
            cell, count = cells[wanted].get(got, []), counts.get(got, 0)
            shade = f"shade{ceil(_SHADES * count / total)}"
            if not cell:
                row += "<td></td>"
            elif wanted == got != _OTHERS:
                row += f'<td class="right {shade}">{count:,}</td>'
            else:
                keys = " ".join(str(key(confusion)) for confusion in cell)
                title = f"wanted {_name(wanted)}, got {_name(got)}"
                button = f'<button data-keys="{keys}" title="{title}">{count:,}</button>'
                row += f'<td class="wrong {shade}">{button}</td>'
        rows.append(row)
    return f'<table class="matrix">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def _most_confused(counts: Counter[Confusion]) -> set[Label]:
    """The labels that get a row of their own, since the table grows with the square of their number."""
    errors: Counter[Label] = Counter()
    for (_, wanted, got), count in counts.items():
        for label in {wanted, got} - {NO_INTENT}:
            errors[label] += count * (wanted != got)
    return {NO_INTENT, *sorted(errors, key=lambda label: (-errors[label], str(label)))[:MOST_LABELS]}


def _name(label: Label) -> str:
    return escape(draw_label(label).plain) if label.kind else label.name or "(none)"
