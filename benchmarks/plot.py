"""Draws accuracy against the number of examples, from the result files."""

from statistics import fmean

import matplotlib
from matplotlib.figure import Figure

from benchmarks.caveats import had_rare_penalty
from benchmarks.record import ROOT, read_seeds
from benchmarks.rows import ROWS
from nestling.files import replacing

_PICTURE = ROOT / "docs" / "accuracy.svg"
_SPIS = (10, 25, 100, 500)


def redraw_plot() -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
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
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    # With these, the same results give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), replacing(_PICTURE) as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
