"""Two span networks as one. Each has its own encoder, examples and loss; their scores are averaged."""

import torch
from torch import Tensor

from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING
from nestling.decoding.subwords import SECOND
from nestling.schema import Schema
from nestling.training.networks.base import Encoder, Rows, Tensors, pick
from nestling.training.networks.span import SpanNetwork

_RATE_OF_SECOND = 1.5  # times that which its size suggests


class SpanEnsemble(SpanNetwork):
    """It is its own first network, so that an ensemble and a single network can start from each other."""

    members = 2
    masked_share = 0.15

    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__(encoder, pipeline)
        self.second = SpanNetwork(encoder.companions[0], pipeline)
        self.second.only_exported = self.only_exported
        self.takes_batches &= self.second.takes_batches

    def scores(self, *inputs: Tensor) -> Tensors:  # type: ignore[override]
        """The first network alone chooses the spans, and gives the sentence embedding."""
        subwords, first, last, other_subwords, other_first, other_last, places, starts, ends = inputs
        own = super().scores(subwords, first, last, starts, ends)
        other = self.second.scores(other_subwords, other_first, other_last, starts, ends, own.get(KEPT_SPANS))
        if (choices := other.get("choices")) is not None:  # which has a row for each of its own subwords
            other["choices"] = pick(choices, places)
        shared = [name for name in own if name not in (KEPT_SPANS, SENTENCE_EMBEDDING)]
        return own | {name: (own[name] + other[name]) / 2 for name in shared}

    def rows(self, schema: Schema) -> Rows:
        own = super().rows(schema)
        return own | {f"second.{name}": rows for name, rows in own.items()}

    def learning_rate_share(self, weight_name: str, layerwise_decay: float) -> float | None:
        if not weight_name.startswith("second."):
            return super().learning_rate_share(weight_name, layerwise_decay)
        share = self.second.learning_rate_share(weight_name.removeprefix("second."), layerwise_decay)
        return (
            share and share * _RATE_OF_SECOND * self.second.encoder.learning_rate / self.encoder.learning_rate
        )

    def forward(self, batch: Tensors) -> Tensor:
        """Each network reads half of the batch: on the same examples, they would err more alike."""
        own, other = (
            {name: rows[min(first, len(rows) - 1) :: self.members] for name, rows in batch.items()}
            for first in range(self.members)
        )
        renamed = {name.removeprefix(SECOND): rows for name, rows in other.items() if name.startswith(SECOND)}
        return torch.stack([super().forward(own), self.second(other | renamed)]).mean()
