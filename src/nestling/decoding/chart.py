"""The span family's decoder: a score for every span and chain, then the best tree by CKY."""

import math

import numpy as np

from nestling.decoding.cardinality import CardinalitySearch
from nestling.decoding.cky import Chains, Choice, Grammar, all_spans, best_tree, greedy_tree, span_index
from nestling.decoding.posterior import log_posterior, tree_score
from nestling.decoding.pruning import best_tree_without_edges
from nestling.decoding.steps import BANNED, Array, Arrays, Constraints, Request, Steps, Words, probability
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
        self._cardinality = (
            CardinalitySearch(schema, self.grammar, self._chains_with) if schema.tools else None
        )
        self._is_crf = is_crf(settings)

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
        for label, start, end, weight, *_ in constraints.hints:
            nodes[span_index(start, end), self._chains_with[label]] += self._gazetteer_bonus * (weight or 1)
        allowed = nodes.copy() if constraints.banned else nodes
        for label in constraints.banned:
            allowed[:, self._chains_with[label]] = BANNED

        def search(roots: Array, nodes: Array) -> Choice:
            if self._greedy:
                return greedy_tree(self.grammar, len(words), roots, nodes)[0]
            if "edges" in scores:
                return best_tree(self.grammar, len(words), roots, nodes, scores["edges"][:spans])
            return best_tree_without_edges(self.grammar, len(words), roots, nodes)

        choice = (
            self._cardinality.best(search, roots, allowed) if self._cardinality else search(roots, allowed)
        )
        # A limit must not raise the confidence, so the tree that it shut out still counts.
        rivals = [] if constraints.roots is None else search(every_root, nodes).chains
        return self._outline(choice, rivals, len(words), every_root, nodes)

    def _outline(self, choice: Choice, rivals: Chains, length: int, roots: Array, nodes: Array) -> Outline:
        """A node's confidence sums the chains on its span that hold its label."""
        found = []
        for start, end, chain in choice.chains:
            weights = np.exp(np.minimum(nodes[span_index(start, end)], _HIGHEST_SCORE)).tolist()
            for label in self._schema.chains[chain - 1]:  # "no node" weighs 1, so no total is 0
                weight = sum([weights[own] for own in self._chains_with[label]])
                found.append(Span(label, start, end, min(1.0, weight / sum(weights))))
        root_scores = roots.tolist()
        peak = max(root_scores)  # for so few, `log_softmax` spends more on NumPy's calls than on the sums
        root_total = peak + math.log(sum([math.exp(score - peak) for score in root_scores]))
        if self._is_crf:
            whole = log_posterior(self.grammar, choice, rivals, length, roots, nodes)
        else:  # each span's class is decided on its own
            nodes = np.minimum(nodes, _HIGHEST_SCORE)
            totals = np.exp(nodes) @ self._every_class
            whole = tree_score(self.grammar, choice, roots, nodes) - root_total - float(np.log(totals).sum())
        probabilities = tuple([math.exp(score - root_total) for score in root_scores])
        return Outline(self._schema.roots[choice.root], tuple(found), probability(whole), probabilities)


def is_crf(settings: Settings) -> bool:
    """Whether a tree's probability is its share among all trees."""
    span = settings.span
    return settings.model == "span" and span.crf_loss and not span.edges and not span.greedy


def _rarity(schema: Schema) -> Array:
    """Of each root, from 0 to 1. A network that knows its few examples by heart forgets which are common."""
    counts = np.array(schema.root_counts, np.float32)
    rarity: Array = np.minimum(1, np.log(counts.max() / counts) / math.log(_RARE))
    return rarity * min(1.0, _FEW_EXAMPLES / float(counts.sum()))
