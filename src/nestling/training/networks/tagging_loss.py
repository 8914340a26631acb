"""An auxiliary tagging loss on each word. It teaches the encoder more of each example than a tree does."""

from itertools import product

import torch
from torch import Tensor, nn

from nestling.decoding.steps import Array, integers
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.training.networks.base import PADDING, Tensors, pick
from nestling.tree import Label

_SHARE_OF_LOSS = 0.5


def tag_rows(schema: Schema) -> list[tuple[str, Label]]:
    return [*product(("inside", "opening"), _inner_labels(schema))]


def tagged(schema: Schema, outline: Outline) -> Array:
    """An instance's `tagged`: each node's label, start and end."""
    return integers([(schema.index[node.label], node.start, node.end) for node in outline.nodes]).reshape(
        -1, 3
    )


def _inner_labels(schema: Schema) -> list[Label]:
    return [label for label in schema.labels if label in schema.inner]


class TaggingLoss(nn.Linear):
    """For each label: whether a word lies in such a node, and whether it opens one."""

    def __init__(self, width: int, schema: Schema) -> None:
        self._labels = [schema.index[label] for label in _inner_labels(schema)]
        super().__init__(width, 2 * len(self._labels))
        self.bias.data[:] = -4

    def summed_loss(self, states: Tensor, batch: Tensors) -> Tensor:
        """The batch has `tagged`, and in `first` the position of each word's first subword."""
        scores = self(pick(states, batch["first"])).float()
        labels, starts, ends = batch["tagged"][:, None].unbind(-1)  # each [batch, 1, nodes]
        words = torch.arange(scores.shape[1], device=scores.device)[:, None]
        of_label = (labels.mT == labels.new_tensor(self._labels)).float()
        places = (starts <= words) & (words < ends), starts == words
        tags = torch.cat([place.float() @ of_label for place in places], -1).clamp(max=1)
        wrong = nn.functional.binary_cross_entropy_with_logits(scores, tags.float(), reduction="none")
        return _SHARE_OF_LOSS * wrong[batch["first"] != PADDING].sum()
