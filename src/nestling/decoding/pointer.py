"""The seq2seq family's decoder: the tree is written left to right, as brackets and pointers to words."""

from collections.abc import Callable

import numpy as np

from nestling.decoding.steps import (
    SUBWORD_IDS,
    Array,
    Arrays,
    Constraints,
    Request,
    Steps,
    Words,
    integers,
    log_softmax,
    probabilities,
    probability,
)
from nestling.decoding.subwords import SpecialTokens
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.tree import Span


class PointerDecoder:
    """Actions, in order: open each label; close; end, which also starts a sequence; copy each word."""

    max_words = 256
    max_nodes: int | None = 64
    reserved_subwords = 0
    obeys_roots = True

    def __init__(self, schema: Schema, settings: Settings, special_tokens: SpecialTokens) -> None:
        self._schema = schema
        self._special_tokens = special_tokens
        self.close = len(schema.labels)
        self.end = self.close + 1
        self.first_word = self.end + 1
        self._roots = [schema.index[root] for root in schema.roots]
        self._children = [
            [index for index, child in enumerate(schema.labels) if schema.allows(parent, child)]
            for parent in schema.labels
        ]

    def inputs(self, words: Words) -> Arrays:
        framed = self._special_tokens.around(words)
        return {SUBWORD_IDS: framed[SUBWORD_IDS], "first": framed["first"]}

    def actions(self, outline: Outline, length: int) -> list[int]:
        """The actions that write this tree."""
        actions: list[int] = []
        nodes = (Span(outline.root, 0, length), *outline.nodes)
        for word in range(length):
            actions += [self._schema.index[node.label] for node in nodes if node.start == word]
            actions.append(self.first_word + word)
            actions += [self.close for node in nodes if node.end == word + 1]
        return [*actions, self.end]

    def generate(self, words: Words, choose: Callable[[Array], int | None]) -> Steps[None]:
        """Give `choose` the log-probabilities of each next action, until it returns None."""
        encoded = yield Request("encode", self.inputs(words))
        source = {name: encoded[name][: len(words)] for name in ("words", "memory")}
        source["present"] = np.ones(len(words), np.float32)
        cache = source["memory"][:0]  # the keys and values of earlier steps have the memory's width
        action: int | None = self.end
        while action is not None:
            step = {"action": integers([action]), "position": integers([len(cache)]), "cache": cache}
            scores = yield Request("step", source | step)
            cache = np.concatenate([cache, scores["cached"]])
            action = choose(log_softmax(scores["actions"][0, : self.first_word + len(words)]))

    def decode(self, words: Words, constraints: Constraints) -> Steps[Outline]:
        nodes: list[Span] = []  # the root too; an open node's end is not yet known
        unclosed: list[tuple[int, float]] = []  # index in nodes, and the score of its opening
        copied, whole, roots = 0, 0.0, np.zeros(0)

        def legal_actions() -> list[int]:
            if not unclosed:
                return (
                    self._roots
                    if constraints.roots is None
                    else [self._roots[root] for root in constraints.roots]
                )
            node, legal = nodes[unclosed[-1][0]], []
            if copied < len(words):
                legal.append(self.first_word + copied)
                if len(nodes) - 1 != self.max_nodes:
                    legal += self._children[self._schema.index[node.label]]
            if copied > node.start and (len(unclosed) > 1 or copied == len(words)):
                legal.append(self.close)
            return legal

        def choose(scores: Array) -> int | None:
            nonlocal copied, whole, roots
            if not nodes:
                roots = scores[self._roots]
            legal = legal_actions()
            if (
                self.first_word + copied in legal
            ):  # any pointer is a vote to copy, and only the next word can be
                scores[self.first_word + copied] = np.logaddexp.reduce(scores[self.first_word :])
            action = legal[int(scores[legal].argmax())]
            whole += scores[action]
            if action >= self.first_word:
                copied += 1
            elif action == self.close:
                index, opening = unclosed.pop()
                nodes[index] = nodes[index]._replace(
                    end=copied, confidence=probability(opening + scores[action])
                )
            else:
                unclosed.append((len(nodes), scores[action]))
                nodes.append(Span(self._schema.labels[action], copied, copied))
            return action if unclosed else None

        yield from self.generate(words, choose)
        return Outline(nodes[0].label, tuple(nodes[1:]), probability(whole), probabilities(roots))
