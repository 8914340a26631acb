"""An evaluation as one HTML file: the scores, confusion matrices and every miss."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from itertools import count

from nestling.calls.answers import Answer, Call
from nestling.dataset import Example
from nestling.drawing.calls import draw_call
from nestling.drawing.matrix import matrix_html
from nestling.drawing.misses import Comparison, compare
from nestling.drawing.scores import label_name, labels_table, summary_tables
from nestling.drawing.table import Table
from nestling.markup import escape, static_file, tree_markup
from nestling.scoring import HIGH_PRECISION, Change, Prediction, Scores, Share, score

# Numbers each label and each cell of a matrix, so that a filter need not spell users' names.
Key = Callable[[Hashable], int]


def report_html(
    gold: Sequence[Example], predictions: Sequence[Prediction], title: str, change: Change | None = None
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
<section id="confusions"><h2>Confusions</h2>{_matrices(comparisons, scores, key)}</section>
<section id="misses"><h2>Misses</h2>{_filter(misses, scores, key)}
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
    if scores.call_rows:
        figures = {"Wholly right": f"{scores.exact_match:.1%}", "Argument F1": f"{scores.slots.f1:.1%}"}
    elif scores.is_multi_intent:
        figures["Intent F1"] = f"{scores.intent_scores.f1:.1%}"
    elif scores.intent_accuracy is None:
        figures = {"Entity F1": f"{scores.slots.f1:.1%}", **figures}
    else:
        figures["Intent accuracy"] = f"{scores.intent_accuracy:.1%}"
        figures["Bracket F1"] = f"{scores.brackets.f1:.1%}"
    if scores.bands:
        _, answered = scores.answered_at() or (None, Share())
        figures[f"Answered at {HIGH_PRECISION:.0%} precision"] = f"{answered.total / scores.count:.1%}"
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


def _matrices(comparisons: list[Comparison], scores: Scores, key: Key) -> str:
    parts = ['<p class="faint">Wanted down, got across. Choose a red cell to list its misses.</p>']
    top = "Functions" if scores.call_rows else "At the root"
    for at_root, heading in ((True, top), (False, "Below the root, on the same words")):
        counts = Counter(c for row in comparisons for c in row.confusions if c.at_root == at_root)
        if counts:
            parts.append(f'<div class="card" tabindex="0"><h3>{heading}</h3>{matrix_html(counts, key)}</div>')
    return "".join(parts)


def _filter(misses: list[Comparison], scores: Scores, key: Key) -> str:
    labels = Counter(label for miss in misses for label in miss.wrong_labels)
    options = "".join(
        f'<option value="{key(label)}">{escape(label_name(label, scores).plain)} ({labels[label]:,})</option>'
        for label in sorted(labels, key=lambda label: (-labels[label], str(label)))
    )
    dashed = "call is on one side" if scores.call_rows else "node is in one tree"
    return f"""<div class="filter"><label for="label">Wrong label</label>
<select id="label" autocomplete="off"><option value="">Any</option>{options}</select>
<output>{len(misses):,} of {len(misses):,}</output>
<span class="faint">A dashed {dashed} and not the other.</span></div>"""


def _miss(miss: Comparison, key: Key) -> str:
    keys = set(map(key, miss.wrong_labels))
    keys |= {key(confusion) for confusion in miss.confusions if confusion.wanted != confusion.got}
    listed = " ".join(map(str, sorted(keys)))
    return f'<article class="card" data-keys="{listed}">{_trees(miss, "Got")}</article>\n'


def _trees(miss: Comparison, name: str) -> str:
    example, wrong = miss.example, set(map(id, miss.wrong))
    if example.calls is None:
        wanted = tree_markup(example.tree, wrong)
    else:
        wanted = f'<div><p dir="auto">{escape(example.tree.text)}</p>{_calls(example.calls, wrong)}</div>'
    if miss.prediction is None:
        got = "<p>No valid tree: the text was refused, or the answer is malformed.</p>"
    elif isinstance(miss.prediction, Answer):
        got = f"<div>{tree_markup(miss.prediction.tree)}{_calls(miss.prediction.calls, wrong)}</div>"
    else:
        got = tree_markup(miss.prediction, wrong)
    is_whole = example.whole or example.calls is not None
    note = "" if is_whole else " · always a miss, since the gold tree lost a node when it was read"
    place = f'<p class="faint place">{escape(str(example.place))}{note}</p>'
    return f"{place}<b>Wanted</b>{wanted}<b>{name}</b>{got}"


def _calls(calls: Sequence[Call], wrong: Container[int]) -> str:
    lines = (
        f'<code class="call{" differs" * (id(call) in wrong)}">{escape(draw_call(call).plain)}</code>'
        for call in calls
    )
    return "".join(lines) or '<p class="faint">No calls</p>'
