"""CKY's tree, mostly without its chart, where there are no edge scores."""

from bisect import bisect_right
from math import inf

from nestling.decoding.cky import Chains, Choice, best_tree
from nestling.decoding.grammar import Context, Grammar
from nestling.decoding.span_scores import Candidate, SpanScores, held_by
from nestling.decoding.steps import Array

_FEW_NODES_A_WORD = 6  # with more, the chart is quicker
_MOST_CHART_STEPS = 4_000_000  # a few milliseconds

Subtree = tuple[int, int, int, float, Chains]  # a candidate, with the score and nodes of all that it holds


def best_tree_without_edges(grammar: Grammar, roots: Array, spans: SpanScores) -> Choice:
    """A node that scores below 0 can only pay as a parent, by no more than the grammar costs.

    It is exact, unless that leaves too many nodes, and the chart is large: the best of them then have to do.
    """
    likely = [node for node in spans.likely if node[3] > 0]
    if len(likely) < spans.most_candidates and (choice := _as_they_stand(likely, grammar, roots)):
        return choice
    steps = spans.length**2 // 2 * len(grammar.contexts) * (len(grammar.inside) + spans.length // 3)
    has_chart = spans.kept is None or steps <= _MOST_CHART_STEPS
    too_many = min(spans.most_candidates, _FEW_NODES_A_WORD * spans.length)
    if len(likely) < too_many or not has_chart:
        ceiling, _ = _best_among(likely, grammar.lawless, roots, 0)
        score, choice = _best_among(likely, grammar, roots, 0)
        if score >= ceiling:
            return choice
        if len(likely := spans.above(score - ceiling)) < too_many or not has_chart:
            return _best_among(likely, grammar, roots, ceiling - score)[1]
    return best_tree(grammar, spans.length, roots, spans.in_order(), None)


def _as_they_stand(wanted: list[Candidate], grammar: Grammar, roots: Array) -> Choice | None:
    """The tree of all these nodes under the best root, if they make one that is free of penalties."""
    scores = roots.tolist()
    choice = Choice(scores.index(max(scores)), [])
    enclosing = [(-1, inf, grammar.under_root(choice.root))]
    for start, end, chain, _ in sorted(wanted, key=lambda node: (node[0], -node[1], -node[3])):
        while enclosing[-1][1] <= start:
            enclosing.pop()
        left, right, context = enclosing[-1]
        if (left, right) != (start, end):  # else the span has a better class
            if end > right or context.fit(chain):
                return None
            choice.chains.append((start, end, chain))
            enclosing.append((start, end, grammar.under(chain)))
    return choice


def _best_among(
    likely: list[Candidate], grammar: Grammar, roots: Array, leeway: float
) -> tuple[float, Choice]:
    """The best tree of these nodes, under a root that scores within `leeway` of the highest."""
    subtrees: list[Subtree] = []
    for start, end, chain, score in likely:
        inner = held_by(start, end, subtrees)
        held_score, held = _best_row(grammar.under(chain), inner) if inner else (0, [])
        if score + held_score > 0:  # or no parent would have it
            subtrees.append((start, end, chain, score + held_score, [(start, end, chain), *held]))
    scores = roots.tolist()
    floor, rows, trees = max(scores) - leeway, {}, []
    for root, score in enumerate(scores):
        if score >= floor:
            if (context := grammar.below_root[root]) not in rows:
                rows[context] = _best_row(grammar.contexts[context], subtrees)
            trees.append((score + rows[context][0], Choice(root, rows[context][1])))
    return max(trees, key=lambda tree: tree[0])


def _best_row(context: Context, subtrees: list[Subtree]) -> tuple[float, Chains]:
    """Of subtrees sorted by their end, the best that can stand side by side under one parent."""
    (seen, unseen), ends, totals = context, [0], [0.0]
    rows: list[Chains] = [[]]  # the best up to each of those ends
    for start, end, chain, score, chains in subtrees:
        if (gain := score if chain in seen else score + unseen[chain]) > 0:
            earlier = bisect_right(ends, start) - 1
            if (total := totals[earlier] + gain) > totals[-1]:
                ends.append(end)
                totals.append(total)
                rows.append(rows[earlier] + chains)
    return totals[-1], rows[-1]
