"""A tree's probability under the CRF, by the inside algorithm over the few nodes that carry any weight."""

from bisect import bisect_right
from heapq import nlargest
from math import exp, inf, log, log1p
from operator import itemgetter

from nestling.decoding.cky import Chains, Choice
from nestling.decoding.grammar import Context, Grammar
from nestling.decoding.span_scores import Candidate, SpanScores, held_by, inner_first
from nestling.decoding.steps import Array

_MOST_RIVALS = 32  # of the tree's own nodes
_NEGLIGIBLE = 6.0  # a root this far below the doubt that the nodes leave adds nothing to it
_LEAST_DOUBT = exp(-6)  # so roots count to 12 below the best, about as far as calibration reads log-odds
_NODE = itemgetter(0, 1, 2)  # of a candidate


def tree_score(grammar: Grammar, choice: Choice, roots: Array, spans: SpanScores) -> float:
    """What the search ranks by."""
    score: float = roots.item(choice.root)
    enclosing = [(inf, grammar.under_root(choice.root))]
    for start, end, chain in choice.chains:
        while enclosing[-1][0] <= start:
            enclosing.pop()
        score += spans.of_node(start, end, chain) + enclosing[-1][1].fit(chain)
        enclosing.append((end, grammar.under(chain)))
    return score


def log_posterior(grammar: Grammar, choice: Choice, rivals: Chains, roots: Array, spans: SpanScores) -> float:
    """`rivals` are nodes that must be counted, whatever they score."""
    likely, most = spans.likely, _MOST_RIVALS + len(choice.chains)
    if len(likely) > most:
        likely = sorted(nlargest(most, likely, itemgetter(3)), key=inner_first)
    if unlikely := {*choice.chains, *rivals}.difference(map(_NODE, likely)):
        likely = sorted([*likely, *((*own, spans.of_node(*own)) for own in unlikely)], key=inner_first)

    subtrees: list[Candidate] = []  # each with the log of its summed weight
    for start, end, chain, weight in likely:
        if subtrees and subtrees[-1][1] > start and (inner := held_by(start, end, subtrees)):
            weight += _log_row(grammar.under(chain), inner)
        subtrees.append((start, end, chain, weight))

    scores, own = roots.tolist(), tree_score(grammar, choice, roots, spans)
    rows = {grammar.below_root[choice.root]: (row := _log_row(grammar.under_root(choice.root), subtrees))}
    doubt = 1 - exp(min(0.0, own - scores[choice.root] - row))  # under its own root
    floor, trees = max(scores) + log(max(_LEAST_DOUBT, doubt)) - _NEGLIGIBLE, []
    for root, score in enumerate(scores):
        if score > floor or root == choice.root:
            if (context := grammar.below_root[root]) not in rows:
                rows[context] = _log_row(grammar.contexts[context], subtrees)
            trees.append(score + rows[context])
    peak = max(trees)
    return min(0.0, own - peak - log(sum([exp(score - peak) for score in trees])))


def _log_row(context: Context, subtrees: list[Candidate]) -> float:
    """The sum over the ways for these, sorted by their end, to stand side by side under a parent."""
    (seen, unseen), ends, totals, total = context, [0], [0.0], 0.0  # the sum up to each of those ends
    for start, end, chain, weight in subtrees:
        if chain not in seen and (weight := weight + unseen[chain]) == -inf:
            continue
        weight += total if start >= ends[-1] else totals[bisect_right(ends, start) - 1]
        total = weight + log1p(exp(total - weight)) if weight > total else total + log1p(exp(weight - total))
        totals.append(total)
        ends.append(end)
    return total
