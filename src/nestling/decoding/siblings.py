"""A penalty on children that were never seen together, such as two recipients, or a date with no task.

The network scores each span on its own, and so cannot weigh one sibling against another.
"""

import math
from bisect import bisect_right
from heapq import nlargest
from itertools import pairwise

from nestling.decoding.cky import Chains, Choice
from nestling.decoding.grammar import Context, Grammar
from nestling.decoding.pruning import Subtree
from nestling.decoding.span_scores import SpanScores, held_by, inner_first
from nestling.schema import Schema

_MOST_NODES = 40  # a text with more candidates is like no example
_BEAM = 12

_Children = tuple[int, ...]  # their labels' indices, sorted


class SiblingSearch:
    def __init__(self, schema: Schema, grammar: Grammar, penalty: float) -> None:
        index = schema.index
        self._grammar, self._penalty = grammar, penalty
        self._seen = {
            (index[parent], tuple(sorted(index[child] for child in children)))
            for parent, children in schema.siblings
        }
        self._repeated = {(parent, child) for parent, children in self._seen for child in _repeats(children)}
        self._roots = [index[root] for root in schema.roots]
        self._innermost = [0, *(index[chain[-1]] for chain in schema.chains)]

    def cost(self, choice: Choice) -> float:
        families: list[tuple[int, list[int]]] = [(self._roots[choice.root], [])]
        enclosing = [(math.inf, families[0][1])]
        for start, end, chain in choice.chains:
            while enclosing[-1][0] <= start:
                enclosing.pop()
            enclosing[-1][1].append(self._grammar.outermost[chain])
            families.append((self._innermost[chain], []))
            enclosing.append((end, families[-1][1]))
        return sum([self._cost_under(parent, tuple(sorted(children))) for parent, children in families])

    def _cost_under(self, parent: int, children: _Children) -> float:
        """Once for an unseen set, and again for each repeat of a label that this parent never had twice."""
        if (parent, children) in self._seen:
            return 0.0
        return self._penalty * (1 + sum((parent, own) not in self._repeated for own in _repeats(children)))

    def best(self, choice: Choice, spans: SpanScores) -> Choice:
        """`choice` is the best tree without this penalty. Its root stays."""
        if not (margin := self.cost(choice)):
            return choice
        scores = {own[:3]: own[3] for own in spans.likely if own[3] > -margin}
        scores |= {node: spans.of_node(*node) for node in choice.chains}
        if len(scores) > _MOST_NODES:
            return choice
        subtrees: list[Subtree] = []
        for node in sorted(scores, key=inner_first):
            start, end, chain = node
            inner = held_by(start, end, subtrees)
            score, held = self._best_row(self._innermost[chain], self._grammar.under(chain), inner, margin)
            subtrees.append((start, end, chain, scores[node] + score, [node, *held]))
        root, context = self._roots[choice.root], self._grammar.under_root(choice.root)
        found = Choice(choice.root, self._best_row(root, context, subtrees, margin)[1])
        return found if self.cost(found) < margin else choice  # which the beam may have lost

    def _best_row(
        self, parent: int, context: Context, subtrees: list[Subtree], margin: float
    ) -> tuple[float, Chains]:
        """A beam search over subtrees that are sorted by their end. None wins from `margin` behind."""
        ends = [0]
        beams: list[dict[_Children, tuple[float, Chains]]] = [{(): (0.0, [])}]  # up to each of those ends
        for start, end, chain, score, chains in subtrees:
            if (gain := score + context.fit(chain)) <= -margin:
                continue
            beam, label = dict(beams[-1]), self._grammar.outermost[chain]
            for children, (total, held) in beams[bisect_right(ends, start) - 1].items():
                longer = tuple(sorted((*children, label)))
                if longer not in beam or total + gain > beam[longer][0]:
                    beam[longer] = total + gain, held + chains
            best = nlargest(_BEAM, beam.items(), key=lambda row: row[1][0])
            ends.append(end)
            beams.append({children: row for children, row in best if row[0] >= best[0][1][0] - margin})
        return max((total - self._cost_under(parent, own), held) for own, (total, held) in beams[-1].items())


def _repeats(children: _Children) -> list[int]:
    return [first for first, second in pairwise(children) if first == second]
