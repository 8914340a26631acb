"""The span family's decoder: a score for every span and chain, then the best tree by CKY."""

import math

import numpy as np

from nestling.decoding.cky import Choice, Grammar, all_spans, best_tree, greedy_tree, span_index
from nestling.decoding.pruning import best_tree_without_edges
from nestling.decoding.steps import Array, Arrays, Constraints, Request, Steps, Words, probability
from nestling.decoding.subwords import SpecialTokens
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.tree import Span

_HIGHEST_SCORE = 70.0  # whose exponent, summed over classes, still fits float32
_FEW_EXAMPLES = 200
_RARE = 4  # times fewer examples than the commonest root; no rarer one is penalised more


class ChartDecoder:
    max_nodes: int | None = None
    reserved_subwords = 0
    obeys_roots = True

    def __init__(self, schema: Schema, settings: Settings, special_tokens: SpecialTokens) -> None:
        self._schema = schema
        self._special_tokens = special_tokens
        self._greedy = settings.span.greedy
        self._gazetteer_bonus = settings.span.gazetteer_bonus
        self._root_penalties = settings.span.rare_penalty * _rarity(schema)
        self.grammar = Grammar.of(schema, settings.span.unseen_penalty, settings.span.edges)
        # Edge scores fill spans x labels x labels.
        self.max_words = 100 if settings.span.edges else 256
        self._every_class = np.ones(1 + len(schema.chains), np.float32)
        self._chains_with = {
            label: [index for index, chain in enumerate(schema.chains, 1) if label in chain]
            for label in schema.inner
        }

    def inputs(self, words: Words) -> Arrays:
        starts, ends = all_spans(len(words))
        return {**self._special_tokens.around(words), "starts": starts, "ends": ends}

    def decode(self, words: Words, constraints: Constraints) -> Steps[Outline]:
        inputs = self.inputs(words)
        scores = yield Request("scores", inputs)
        spans = len(inputs["starts"])
        every_root = scores["roots"] - self._root_penalties
        roots = (
            every_root if constraints.roots is None else every_root + constraints.root_mask(len(every_root))
        )
        nodes = scores["nodes"][:spans].copy() if constraints.hints else scores["nodes"][:spans]
        for label, start, end, *_ in constraints.hints:
            nodes[span_index(start, end), self._chains_with[label]] += self._gazetteer_bonus
        if self._greedy:
            choice, _ = greedy_tree(self.grammar, len(words), roots, nodes)
        elif "edges" in scores:
            choice = best_tree(self.grammar, len(words), roots, nodes, scores["edges"][:spans])
        else:
            choice = best_tree_without_edges(self.grammar, len(words), roots, nodes)
        return self._outline(choice, every_root.tolist(), nodes)

    def _outline(self, choice: Choice, roots: list[float], nodes: Array) -> Outline:
        """A node's confidence sums the chains that hold its label; the tree's is what the search ranks by."""
        weights = np.exp(np.minimum(nodes, _HIGHEST_SCORE))  # "no node" weighs 1, so no total is 0
        totals = weights @ self._every_class
        peak = max(roots)  # for so few, `log_softmax` spends more on NumPy's calls than on the sums
        root_total = peak + math.log(sum([math.exp(score - peak) for score in roots]))
        whole = roots[choice.root] - root_total - float(np.log(totals).sum())
        found, enclosing = [], [(self.max_words, self.grammar.below_root.item(choice.root))]
        for start, end, chain in choice.chains:
            while enclosing[-1][0] <= start:
                enclosing.pop()
            span, penalty = span_index(start, end), self.grammar.fit.item(enclosing[-1][1], chain)
            enclosing.append((end, self.grammar.inside.item(chain)))
            whole += min(nodes.item(span, chain), _HIGHEST_SCORE) + penalty
            for label in self._schema.chains[chain - 1]:
                weight = sum(weights.item(span, own) for own in self._chains_with[label])
                found.append(Span(label, start, end, min(1.0, weight / totals.item(span))))
        probabilities = tuple([math.exp(score - root_total) for score in roots])
        return Outline(self._schema.roots[choice.root], tuple(found), probability(whole), probabilities)


def _rarity(schema: Schema) -> Array:
    """Of each root, from 0 to 1. A network that knows its few examples by heart forgets which are common."""
    counts = np.array(schema.root_counts, np.float32)
    rarity: Array = np.minimum(1, np.log(counts.max() / counts) / math.log(_RARE))
    return rarity * min(1.0, _FEW_EXAMPLES / float(counts.sum()))
