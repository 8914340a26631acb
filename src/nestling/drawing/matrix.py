"""A confusion matrix as an HTML table."""

from collections import Counter
from collections.abc import Callable
from math import ceil

from nestling.drawing.misses import Confusion
from nestling.drawing.text import draw_label
from nestling.markup import escape
from nestling.tree import NO_INTENT, Label

MOST_LABELS = 40
_OTHERS = Label(None, "(others)")
_SHADES = 4


def matrix_html(counts: Counter[Confusion], key: Callable[[Confusion], int]) -> str:
    """Wanted labels down, predicted ones across. An error is a button that holds the keys of its misses."""
    shown = _most_confused(counts)
    cells: dict[Label, dict[Label, list[Confusion]]] = {}
    for confusion in counts:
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
        total = sum(counts[confusion] for cell in cells[wanted].values() for confusion in cell)
        for got in labels:
            cell = cells[wanted].get(got, [])
            count = sum(counts[confusion] for confusion in cell)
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
