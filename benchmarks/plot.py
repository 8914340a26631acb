"""Draws accuracy against the number of examples, from the result files."""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.caveats import had_rare_penalty
from benchmarks.record import ROOT, read_seeds
from benchmarks.rows import LABELLING_ORDERS, ROWS
from nestling.files import replacing

_SPIS = (10, 25, 100, 500)


def redraw_plots() -> None:
    with _picture("accuracy.svg") as axes:
        _draw_accuracy(axes)
    if read_seeds("labelling"):
        with _picture("labelling.svg") as axes:
            _draw_labelling(axes)


@contextmanager
def _picture(name: str) -> Iterator[Axes]:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    yield axes
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    repeatable = {"svg.hashsalt": "", "svg.fonttype": "none"}  # the same results give the same file
    with matplotlib.rc_context(repeatable), replacing(ROOT / "docs" / name) as file:
        figure.savefig(file, format="svg", metadata={"Date": None})


def _draw_accuracy(axes: Axes) -> None:
    for colour, domain in (("C0", "weather"), ("C1", "reminder")):
        ours, published = [], []
        for name in (f"{domain}-{spis}-span" for spis in _SPIS):
            if results := read_seeds(name):
                examples = results[0]["examples"]
                ours.append((examples, 100 * fmean(result["exact_match"] for result in results)))
                if had_rare_penalty(name, results):
                    axes.annotate("†", ours[-1], (-9, 3), textcoords="offset points", color=colour)
                published += [(examples, float(ROWS[name].paper))] if ROWS[name].paper else []
        for points, style, label in ((ours, "o-", domain), (published, "x", f"{domain}, RINE's paper")):
            axes.plot([x for x, _ in points], [y for _, y in points], style, color=colour, label=label)
    axes.set(xscale="log", xlabel="Training examples", ylabel="Test exact match, %")
    axes.set_xticks(ticks := [100, 200, 500, 1000, 2000, 5000], map(str, ticks))


def _draw_labelling(axes: Axes) -> None:
    for order, name in LABELLING_ORDERS.items():
        rounds = list(zip(*(result["orders"][order] for result in read_seeds("labelling")), strict=True))
        counts = [seeds[0]["examples"] for seeds in rounds]
        means = [100 * fmean(own["exact_match"] for own in seeds) for seeds in rounds]
        axes.plot(counts, means, "o-", label=name)
    axes.set(xlabel="Examples labelled", ylabel="Dev exact match, %")
