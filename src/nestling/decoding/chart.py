"""The span family's decoder: a score for every span and chain, then the best tree by CKY."""

import math
from collections import defaultdict

import numpy as np

from nestling.decoding.cardinality import CardinalitySearch
from nestling.decoding.cky import Chains, Choice, best_tree, greedy_tree
from nestling.decoding.grammar import Grammar
from nestling.decoding.posterior import log_posterior, tree_score
from nestling.decoding.pruning import best_tree_without_edges
from nestling.decoding.siblings import SiblingSearch
from nestling.decoding.span_scores import SpanScores, all_spans
from nestling.decoding.steps import Array, Arrays, Constraints, Request, Steps, Words, probability
from nestling.decoding.subwords import SpecialTokens
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.tree import Label, Span

KEPT_SPANS = "kept"  # a graph that scores only some spans lists them under this name
LIKELY_NODES = "likely"  # an 8-bit graph that takes batches marks those above `LEAST_SCORE`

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
        penalty = settings.span.rare_penalty
        self._root_penalties = penalty * _rarity(schema) if penalty else None
        self.grammar = Grammar.of(schema, settings.span.unseen_penalty, settings.span.edges)
        # Edge scores fill spans x labels x labels.
        self.max_words = 100 if settings.span.edges else 256
        self._chains_with: dict[Label, list[int]] = defaultdict(list)
        for index, chain in enumerate(schema.chains, 1):
            for label in set(chain):
                self._chains_with[label].append(index)
        self._cardinality = (
            CardinalitySearch(schema, self.grammar, self._chains_with) if schema.tools else None
        )
        self._is_crf = is_crf(settings)
        self._siblings = None
        if self._is_crf and schema.siblings and settings.span.sibling_penalty:
            self._siblings = SiblingSearch(schema, self.grammar, settings.span.sibling_penalty)

    def inputs(self, words: Words) -> Arrays:
        inputs = self._special_tokens.around(words)
        inputs["starts"], inputs["ends"] = all_spans(len(words))
        return inputs

    def decode(self, words: Words, constraints: Constraints) -> Steps[Outline]:
        inputs = self.inputs(words)
        scores = yield Request("scores", inputs)
        count = len(inputs["starts"])
        every_root = (
            scores["roots"] if self._root_penalties is None else scores["roots"] - self._root_penalties
        )
        roots = (
            every_root if constraints.roots is None else every_root + constraints.root_mask(len(every_root))
        )
        is_likely = scores[LIKELY_NODES][:count] if LIKELY_NODES in scores else None
        allowed = spans = SpanScores(len(words), scores["nodes"][:count], scores.get(KEPT_SPANS), is_likely)
        if constraints.hints:
            allowed = spans = spans.with_bonuses(
                (start, end, self._chains_with[label], self._gazetteer_bonus * (weight or 1))
                for label, start, end, weight, *_ in constraints.hints
            )
        if constraints.banned:
            allowed = spans.without([own for label in constraints.banned for own in self._chains_with[label]])

        def search(roots: Array, spans: SpanScores) -> Choice:
            if self._greedy:
                return greedy_tree(self.grammar, len(words), roots, spans.in_order())
            if "edges" in scores:
                return best_tree(self.grammar, len(words), roots, spans.in_order(), scores["edges"][:count])
            return best_tree_without_edges(self.grammar, roots, spans)

        choice = (
            self._cardinality.best(search, roots, allowed) if self._cardinality else search(roots, allowed)
        )
        # A limit must not raise the confidence, so the tree that it shut out still counts.
        rivals = [] if constraints.roots is None else search(every_root, spans).chains
        if self._siblings is None or (better := self._siblings.best(choice, allowed)) == choice:
            return self._outline(choice, rivals, every_root, spans)
        # The tree that lost by its siblings keeps only a part of its share, and the others gain by that.
        outline = self._outline(better, [*rivals, *choice.chains], every_root, spans)
        lost = probability(log_posterior(self.grammar, choice, [*rivals, *better.chains], every_root, spans))
        lost *= 1 - probability(self._siblings.cost(better) - self._siblings.cost(choice))
        return outline._replace(confidence=min(1.0, (outline.confidence or 0.0) / max(1 - lost, 1e-9)))

    def _outline(self, choice: Choice, rivals: Chains, roots: Array, spans: SpanScores) -> Outline:
        root_scores = roots.tolist()
        peak = max(root_scores)  # for so few, `log_softmax` spends more on NumPy's calls than on the sums
        weights = [math.exp(score - peak) for score in root_scores]
        root_total = sum(weights)
        if self._is_crf:
            whole = log_posterior(self.grammar, choice, rivals, roots, spans)
        else:  # each span's class is decided on its own
            capped = SpanScores(spans.length, np.minimum(spans.nodes, _HIGHEST_SCORE))
            total = peak + math.log(root_total) + float(np.log(_weights(spans.nodes).sum(1)).sum())
            whole = tree_score(self.grammar, choice, roots, capped) - total
        probabilities = tuple([weight / root_total for weight in weights])
        return Outline(
            self._schema.roots[choice.root], self._nodes(choice, spans), probability(whole), probabilities
        )

    def _nodes(self, choice: Choice, spans: SpanScores) -> tuple[Span, ...]:
        """A node's confidence sums its span's chains that hold its label; for a CRF, the likely ones."""
        chains, nodes = self._schema.chains, []
        for start, end, chain in choice.chains:
            if self._is_crf:
                weights = {chain: math.exp(min(spans.of_node(start, end, chain), _HIGHEST_SCORE))}
                for left, right, own, score in spans.likely:
                    if left == start and right == end and own != chain:
                        weights[own] = math.exp(min(score, _HIGHEST_SCORE))
            else:
                weights = dict(enumerate(_weights(spans.of_span(start, end)[1:]).tolist(), 1))
            total = 1 + sum(weights.values())  # "no node" weighs 1
            for label in chains[chain - 1]:
                weight = sum([weights.get(own, 0.0) for own in self._chains_with[label]])
                nodes.append(Span(label, start, end, weight / total))
        return tuple(nodes)


def is_crf(settings: Settings) -> bool:
    """Whether a tree's probability is its share among all trees."""
    span = settings.span
    return settings.model == "span" and span.crf_loss and not span.edges and not span.greedy


def _weights(scores: Array) -> Array:
    weights: Array = np.exp(np.minimum(scores, _HIGHEST_SCORE))
    return weights


def _rarity(schema: Schema) -> Array:
    """Of each root, from 0 to 1. A network that knows its few examples by heart forgets which are common."""
    counts = np.array(schema.root_counts, np.float32)
    rarity: Array = np.minimum(1, np.log(counts.max() / counts) / math.log(_RARE))
    return rarity * min(1.0, _FEW_EXAMPLES / float(counts.sum()))
