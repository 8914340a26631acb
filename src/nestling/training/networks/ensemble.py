"""Two span networks as one. Each has its own encoder and its own loss, and their scores are averaged."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor

from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING
from nestling.decoding.subwords import SECOND
from nestling.schema import Schema
from nestling.training.networks.adapters import RATE_OF_ADAPTERS, adapted
from nestling.training.networks.base import Encoder, Rows, Tensors, pick
from nestling.training.networks.span import SpanNetwork


class SpanEnsemble(SpanNetwork):
    """It is its own first network, so that an ensemble and a single network can start from each other."""

    passes = 0.65  # as good on dev data as the full length
    masked_share = 0.2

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

    def in_training(self) -> AbstractContextManager[None]:
        return adapted(self.second.encoder)

    def learning_rate_share(self, weight_name: str, layerwise_decay: float) -> float | None:
        if not weight_name.startswith("second."):
            return super().learning_rate_share(weight_name, layerwise_decay)
        share = self.second.learning_rate_share(weight_name.removeprefix("second."), layerwise_decay)
        return (
            share
            and share * RATE_OF_ADAPTERS * self.second.encoder.learning_rate / self.encoder.learning_rate
        )

    def forward(self, batch: Tensors) -> Tensor:
        renamed = {name.removeprefix(SECOND): own for name, own in batch.items() if name.startswith(SECOND)}
        return torch.stack([super().forward(batch), self.second(batch | renamed)]).mean()
