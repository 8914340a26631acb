"""Holding a tree to what a grammar cannot count: one value where a parameter is no array.

The search is branch and bound. Each valid tree lacks one of the nodes that make a fault, so the best tree
is found again without each of them in turn.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from nestling.calls.tools import Parameter
from nestling.decoding.cky import Choice
from nestling.decoding.grammar import Grammar
from nestling.decoding.posterior import tree_score
from nestling.decoding.span_scores import SpanScores
from nestling.decoding.steps import BANNED, Array
from nestling.schema import Schema
from nestling.tree import NO_INTENT, Label

_MOST_BRANCHINGS = 12  # past them the best tree so far stands, and its calls leave out the surplus

Node = tuple[Label, int, int] | None  # a label on a span; None is the root


class CardinalitySearch:
    def __init__(self, schema: Schema, grammar: Grammar, chains_with: Mapping[Label, Sequence[int]]) -> None:
        self._schema, self._grammar, self._chains_with = schema, grammar, chains_with

    def best(self, search: Callable[[Array, SpanScores], Choice], roots: Array, spans: SpanScores) -> Choice:
        choice, order = search(roots, spans), count()
        bans: tuple[Node, ...] = ()
        waiting: list[tuple[float, int, Choice, tuple[Node, ...], tuple[int, ...]]] = []
        banned_roots: tuple[int, ...] = ()
        for _ in range(_MOST_BRANCHINGS):
            if not (fault := self._fault(choice)):
                break
            for node in fault:
                own_bans, own_banned = (*bans, node), banned_roots + (choice.root,) * (node is None)
                own_roots = roots.copy()
                own_roots[list(own_banned)] += BANNED
                own_spans = spans.with_bonuses(
                    (start, end, self._chains_with[label], BANNED)
                    for label, start, end in filter(None, own_bans)
                )
                found = search(own_roots, own_spans)
                score = tree_score(self._grammar, found, own_roots, own_spans)
                heapq.heappush(waiting, (-score, next(order), found, own_bans, own_banned))
            *_, choice, bans, banned_roots = heapq.heappop(waiting)
        return choice

    def _fault(self, choice: Choice) -> list[Node]:
        """Some nodes that cannot all stand."""
        root, tools = self._schema.roots[choice.root], self._schema.tool_of
        enclosing: list[tuple[float, Node, Parameter | None]] = [(float("inf"), None, tools.get(root))]
        siblings: dict[tuple[Node, Label], list[Node]] = defaultdict(list)
        calls = 0
        for start, end, chain in choice.chains:
            while enclosing[-1][0] <= start:
                enclosing.pop()
            for label in self._schema.chains[chain - 1]:
                (_, parent, owner), node = enclosing[-1], (label, start, end)
                if label.kind == "intent":
                    calls, parameter = calls + 1, tools.get(label)
                elif owner is None:  # shared between calls
                    parameter = self._schema.shared.named.get(label.name or "")
                elif (parameter := owner.named.get(label.name or "")) is None:
                    return [node, parent]  # it belongs under another parameter of its parent's name
                else:
                    (own := siblings[parent, label]).append(node)
                    if len(own) > ((parameter.max_items or len(own)) if parameter.is_array else 1):
                        return [*own[-2:], parent]
                enclosing.append((end, node, parameter))
        return [None] if root == NO_INTENT and calls < 2 else []  # one call is the root itself
