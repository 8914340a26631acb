"""Tags on each word. As a loss, they teach the encoder more of each example than a tree does.

In use, they tell which of a long text's spans are worth scoring, and which node RINE should insert.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from nestling.decoding.steps import Array, integers
from nestling.schema import Schema
from nestling.training.networks.base import PADDING, Tensors, pick
from nestling.tree import Label, Span

_SHARE_OF_LOSS = 0.5
_KEPT_SPANS, _KEPT_SPANS_A_WORD = 400, 8  # added up, these are all the spans of 36 words
_SHORT = 3  # words; such spans are always kept, since a value list may know what the tags do not


def tag_rows(schema: Schema) -> list[tuple[str, Label]]:
    return [*product(("inside", "opening"), schema.tagged_labels)]


def tagged(schema: Schema, nodes: Iterable[Span]) -> Array:
    """An instance's `tagged`: each node's label, start and end."""
    return integers([(schema.index[node.label], node.start, node.end) for node in nodes]).reshape(-1, 3)


class TaggingLoss(nn.Linear):
    """For each label: whether a word lies in such a node, and whether it opens one."""

    def __init__(self, width: int, schema: Schema) -> None:
        self._labels = [schema.index[label] for label in schema.tagged_labels]
        super().__init__(width, 2 * len(self._labels))
        self.bias.data[:] = -4

    def summed_loss(self, states: Tensor, batch: Tensors) -> Tensor:
        """The batch has `tagged`, and in `first` the position of each word's first subword."""
        labels, starts, ends = batch["tagged"][:, None].unbind(-1)  # each [batch, 1, nodes]
        words = torch.arange(batch["first"].shape[1], device=states.device)[:, None]
        of_label = (labels.mT == labels.new_tensor(self._labels)).float()
        places = (starts <= words) & (words < ends), starts == words
        tags = torch.cat([place.float() @ of_label for place in places], -1).clamp(max=1)
        return self.summed_against(tags, states, batch["first"])

    def summed_against(self, tags: Tensor, states: Tensor, first: Tensor) -> Tensor:
        """`tags` [batch, words, tags] are probabilities."""
        scores = self(pick(states, first)).float()
        wrong = nn.functional.binary_cross_entropy_with_logits(scores, tags.float(), reduction="none")
        return _SHARE_OF_LOSS * (wrong * (first != PADDING)[..., None]).sum()

    def log_probabilities(self, states: Tensor) -> Tensor:
        """[batch, subwords, 2, labels]: inside, then opening."""
        return -nn.functional.softplus(-torch.stack(self(states).split(len(self._labels), 2), 2))

    def likely_spans(self, words: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        """The indices of each text's likeliest spans, the whole text last. No text is padded.

        A node's first word opens a node, and all its words lie in one.
        """
        inside, opening = (
            own.sum(2).clamp(1e-6, 1).log() for own in self(words).sigmoid().split(len(self._labels), 2)
        )
        totals = inside.cumsum(1)
        scores = (opening + inside - totals).gather(1, starts) + totals.gather(1, ends - 1)
        length, spans = (torch._shape_as_tensor(own)[1] for own in (words, starts))
        count: Any = torch.minimum(spans, _KEPT_SPANS + _KEPT_SPANS_A_WORD * length)
        widths = ends - starts
        kept: Tensor = (
            scores.masked_fill(widths <= _SHORT, 1).masked_fill(widths == length, 2).topk(count).indices
        )
        return kept.flip(1)
