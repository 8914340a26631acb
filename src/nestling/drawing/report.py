"""An evaluation as one HTML file: the scores, confusion matrices and every miss."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count

from nestling.dataset import Example
from nestling.drawing.matrix import matrix_html
from nestling.drawing.misses import Comparison, compare
from nestling.drawing.scores import labels_table, summary_tables
from nestling.drawing.table import Table
from nestling.drawing.text import draw_label
from nestling.markup import escape, static_file, tree_markup
from nestling.scoring import Change, Scores, score
from nestling.tree import Tree

# Numbers each label and each cell of a matrix, so that a filter need not spell users' names.
Key = Callable[[Hashable], int]


def report_html(
    gold: Sequence[Example], predictions: Sequence[Tree | None], title: str, change: Change | None = None
) -> str:
    """A page that needs no other file. Only its filters need scripts."""
    scores = score(gold, predictions)
    comparisons = list(map(compare, gold, predictions))
    misses = [comparison for comparison in comparisons if comparison.is_miss]
    key: Key = defaultdict[Hashable, int](count().__next__).__getitem__
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{"".join(map(static_file, ("page.css", "tree.css", "report.css")))}</style>
<header>
<h1>{escape(title)}</h1>
<nav><a href="#scores">Scores</a> <a href="#confusions">Confusions</a> <a href="#misses">Misses</a></nav>
</header>
<main>
{_change(change) if change else ""}
<section id="scores"><h2>Scores</h2>{_scores(scores, len(misses))}</section>
<section id="confusions"><h2>Confusions</h2>{_matrices(comparisons, key)}</section>
<section id="misses"><h2>Misses</h2>{_filter(misses, key)}
{"".join(_miss(miss, key) for miss in misses)}</section>
</main>
<script type="module">{static_file("report.js")}</script>
</html>
"""


def _change(change: Change) -> str:
    lists = (
        f"<details{' open' * (name == 'Broken')}><summary>{name}: {len(misses):,}</summary>"
        + "".join(f'<article class="card">{_trees(compare(*miss), model)}</article>\n' for miss in misses)
        + "</details>"
        for name, model, misses in (("Broken", "New", change.broken), ("Fixed", "Old", change.fixed))
    )
    summary = f"<h2>Against the old model</h2><p>{escape(change.summary)}</p>"
    return f'<section id="change">{summary}{"".join(lists)}</section>'


def _scores(scores: Scores, misses: int) -> str:
    figures = {"Exact match": f"{scores.exact_match:.1%}"}
    if scores.intent_accuracy is None:
        figures = {"Entity F1": f"{scores.slots.f1:.1%}", **figures}
    else:
        figures["Intent accuracy"] = f"{scores.intent_accuracy:.1%}"
        figures["Bracket F1"] = f"{scores.brackets.f1:.1%}"
    figures["Misses"] = f"{misses:,} <small>of {scores.count:,}</small>"
    tiles = "".join(f'<div class="card"><dt>{name}</dt><dd>{dd}</dd></div>' for name, dd in figures.items())
    tables = "".join(map(_table, summary_tables(scores)))
    return f'<dl>{tiles}</dl><div class="tables">{tables}</div>{_table(labels_table(scores))}'


def _table(table: Table) -> str:
    rows = ["".join(f'<th scope="col">{heading}</th>' for heading in table.headings)]
    for name, *figures in table.rows:
        rows.append(f'<th scope="row">{escape(str(name))}</th>' + "".join(f"<td>{f}</td>" for f in figures))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="card" tabindex="0"><table class="figures">{body}</table></div>' if table.rows else ""


def _matrices(comparisons: list[Comparison], key: Key) -> str:
    parts = ['<p class="faint">Wanted down, got across. Choose a red cell to list its misses.</p>']
    for at_root, heading in ((True, "At the root"), (False, "Below the root, on the same words")):
        counts = Counter(c for row in comparisons for c in row.confusions if c.at_root == at_root)
        if counts:
            parts.append(f'<div class="card" tabindex="0"><h3>{heading}</h3>{matrix_html(counts, key)}</div>')
    return "".join(parts)


def _filter(misses: list[Comparison], key: Key) -> str:
    labels = Counter(label for miss in misses for label in {node.full_label for node in miss.wrong})
    options = "".join(
        f'<option value="{key(label)}">{escape(draw_label(label).plain)} ({labels[label]:,})</option>'
        for label in sorted(labels, key=lambda label: (-labels[label], str(label)))
    )
    return f"""<div class="filter"><label for="label">Wrong label</label>
<select id="label" autocomplete="off"><option value="">Any</option>{options}</select>
<output>{len(misses):,} of {len(misses):,}</output>
<span class="faint">A dashed node is in one tree and not the other.</span></div>"""


def _miss(miss: Comparison, key: Key) -> str:
    keys = {key(node.full_label) for node in miss.wrong}
    keys |= {key(confusion) for confusion in miss.confusions if confusion.wanted != confusion.got}
    listed = " ".join(map(str, sorted(keys)))
    return f'<article class="card" data-keys="{listed}">{_trees(miss, "Got")}</article>\n'


def _trees(miss: Comparison, name: str) -> str:
    wrong = set(map(id, miss.wrong))
    got = "<p>No valid tree: the text was refused, or the answer is malformed.</p>"
    if miss.prediction is not None:
        got = tree_markup(miss.prediction, wrong)
    note = "" if miss.example.whole else " · always a miss, since the gold tree lost a node when it was read"
    return (
        f'<p class="faint place">{escape(str(miss.example.place))}{note}</p>'
        f"<b>Wanted</b>{tree_markup(miss.example.tree, wrong)}<b>{name}</b>{got}"
    )
