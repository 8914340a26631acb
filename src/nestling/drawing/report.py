"""An evaluation as one HTML file: the scores, confusion matrices and every miss."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count

from nestling.calls.answers import Answer
from nestling.dataset import Example
from nestling.drawing.matrix import matrix_html
from nestling.drawing.misses import Comparison, Confusion, compare
from nestling.drawing.scores import label_name, labels_table, summary_tables
from nestling.drawing.table import Table
from nestling.markup import calls_markup, escape, static_file, tree_markup
from nestling.scoring import HIGH_PRECISION, Change, Prediction, Scores, Share, score

# Numbers each label and each cell of a matrix, so that a filter need not spell users' names.
Key = Callable[[Hashable], int]


def report_html(
    gold: Sequence[Example],
    predictions: Sequence[Prediction],
    title: str,
    change: Change | None = None,
    models: Sequence[str] = (),
) -> str:
    """A page that needs no other file. Only filtering and sorting need scripts.

    `models` describes the model that predicted and then, with a `change`, the old one.
    """
    scores = score(gold, predictions)
    comparisons = list(map(compare, gold, predictions))
    misses = [comparison for comparison in comparisons if comparison.is_miss]
    broken = [compare(*miss) for miss in change.broken] if change else []
    fixed = [compare(*miss) for miss in change.fixed] if change else []
    key: Key = defaultdict[Hashable, int](count().__next__).__getitem__
    if change:
        lists = (
            _list("Broken", broken, "New", key, is_open=True)
            + _list("Fixed", fixed, "Old", key, is_open=False)
            + _list("All misses", misses, "New", key, is_open=True)
        )
    else:
        lists = _list("All misses", misses, "Got", key, is_open=True)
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
{_models(models, change)}
<section id="scores"><h2>Scores</h2>{_scores(scores, len(misses))}</section>
<section id="confusions"><h2>Confusions</h2>{_matrices(comparisons, scores, key)}</section>
<section id="misses"><h2>Misses</h2>{_legend(scores)}{_filter(misses, fixed, scores, key)}
{lists}</section>
</main>
<script type="module">{"".join(map(static_file, ("filtering.js", "sorting.js")))}</script>
</html>
"""


def _models(models: Sequence[str], change: Change | None) -> str:
    roles = ("New model", "Old model") if change else ("Model",)
    named = zip(roles, models, strict=False)
    lines = "".join(f'<p class="model"><b>{role}</b> {escape(model)}</p>' for role, model in named)
    if change is None:
        return lines
    summary = f'<p>{escape(change.summary)} <a href="#misses">See them</a></p>'
    return f'{lines}<section id="change"><h2>Against the old model</h2>{summary}</section>'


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
    rows = (
        f'<tr><th scope="row">{escape(str(name))}</th>{"".join(f"<td>{own}</td>" for own in figures)}</tr>'
        for name, *figures in table.rows
    )
    head = "".join(f'<th scope="col">{heading}</th>' for heading in table.headings)
    whole = f'<table class="figures"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
    return f'<div class="card">{_scrolling(whole)}</div>' if table.rows else ""


def _scrolling(table: str) -> str:
    return f'<div class="scrolling" tabindex="0">{table}</div>'


def _matrices(comparisons: list[Comparison], scores: Scores, key: Key) -> str:
    note = "Wanted down, got across. Each cell counts examples. Choose a red one to list them."
    parts = [f'<p class="faint">{note}</p>']
    top = "Functions" if scores.call_rows else "At the root"
    for at_root, heading in ((True, top), (False, "Below the root, on the same words")):
        examples = [{own for own in _confusions(row) if own.at_root == at_root} for row in comparisons]
        if any(examples):
            parts.append(
                f'<div class="card"><h3>{heading}</h3>{_scrolling(matrix_html(examples, key))}</div>'
            )
    return "".join(parts)


def _confusions(row: Comparison) -> list[Confusion]:
    """Only a miss is listed, so only a miss may count in a red cell."""
    return row.confusions if row.is_miss else [own for own in row.confusions if own.wanted == own.got]


def _legend(scores: Scores) -> str:
    dashed = "call is on one side" if scores.call_rows else "node is in one tree"
    whole = "all the calls are" if scores.call_rows else "the whole tree is"
    percentages = (
        f" The first percentage is the chance that {whole} right. The others are the model's raw scores"
        " for single boxes. Yellow marks one under 50%."
    )
    return f'<p class="faint">A dashed {dashed} and not the other.{percentages * bool(scores.bands)}</p>'


def _filter(misses: list[Comparison], fixed: list[Comparison], scores: Scores, key: Key) -> str:
    now, before = (Counter(label for miss in own for label in miss.wrong_labels) for own in (misses, fixed))
    options = ""
    for label in sorted(now | before, key=lambda label: (-now[label], str(label))):
        counts = f"{now[label]:,}" + f", {before[label]:,} fixed" * (label in before)
        options += (
            f'<option value="{key(label)}">{escape(label_name(label, scores).plain)} ({counts})</option>'
        )
    return f"""<div class="filter"><label for="label">Wrong label</label>
<select id="label" autocomplete="off"><option value="">Any</option>{options}</select></div>"""


def _list(heading: str, misses: list[Comparison], model: str, key: Key, is_open: bool) -> str:
    summary = f"<summary>{heading}: <output>{len(misses):,}</output></summary>"
    return (
        f"<details{' open' * is_open}>{summary}{''.join(_miss(own, model, key) for own in misses)}</details>"
    )


def _miss(miss: Comparison, model: str, key: Key) -> str:
    keys = set(map(key, miss.wrong_labels))
    keys |= {key(confusion) for confusion in miss.confusions if confusion.wanted != confusion.got}
    listed = " ".join(map(str, sorted(keys)))
    return f'<article class="card" data-keys="{listed}">{_trees(miss, model)}</article>\n'


def _trees(miss: Comparison, name: str) -> str:
    example, wrong = miss.example, set(map(id, miss.wrong))
    if example.calls is None:
        wanted = tree_markup(example.tree, wrong)
    else:
        text = f'<p dir="auto">{escape(example.tree.text)}</p>'
        wanted = f"<div>{text}{calls_markup(example.calls, wrong)}</div>"
    if miss.prediction is None:
        got = "<p>No valid tree: the text was refused, or the answer is malformed.</p>"
    elif isinstance(miss.prediction, Answer):
        got = f"<div>{tree_markup(miss.prediction.tree)}{calls_markup(miss.prediction.calls, wrong)}</div>"
    else:
        got = tree_markup(miss.prediction, wrong)
    is_whole = example.whole or example.calls is not None
    note = "" if is_whole else " · always a miss, since the gold tree lost a node when it was read"
    place = f'<p class="faint place">{escape(str(example.place))}{note}</p>'
    return f"{place}<b>Wanted</b>{wanted}<b>{name}</b>{got}"
