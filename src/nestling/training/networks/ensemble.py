"""Several span networks as one. Each learns from a part of each batch, and their scores are averaged."""

import torch
from torch import Tensor, nn

from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING
from nestling.schema import Schema
from nestling.training.networks.base import Encoder, Rows, Tensors
from nestling.training.networks.span import SpanNetwork


class SpanEnsemble(SpanNetwork):
    """It is its own first member, so that an ensemble and a single network can start from each other."""

    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__(encoder, pipeline)
        self.members = pipeline.settings.span.ensemble
        self._peers = [SpanNetwork(encoder.copy(), pipeline) for _ in range(1, self.members)]
        self.peers = nn.ModuleList(self._peers)

    def scores(
        self,
        subwords: Tensor,
        first: Tensor,
        last: Tensor,
        starts: Tensor,
        ends: Tensor,
        kept: Tensor | None = None,
    ) -> Tensors:
        """The first member alone chooses the spans, and gives the sentence embedding."""
        own = super().scores(subwords, first, last, starts, ends, kept)
        others = [
            peer.scores(subwords, first, last, starts, ends, own.get(KEPT_SPANS)) for peer in self._peers
        ]
        for name in [name for name in own if name not in (KEPT_SPANS, SENTENCE_EMBEDDING)]:
            own[name] = sum((other[name] for other in others), own[name]) / self.members
        return own

    def rows(self, schema: Schema) -> Rows:
        own = super().rows(schema)
        return own | {f"peers.{at}.{name}": own[name] for at in range(len(self.peers)) for name in own}

    def forward(self, batch: Tensors) -> Tensor:
        parts = [
            {name: tensor[member % len(tensor) :: self.members] for name, tensor in batch.items()}
            for member in range(self.members)
        ]
        losses = [peer(part) for peer, part in zip(self._peers, parts[1:], strict=True)]
        return torch.stack([super().forward(parts[0]), *losses]).mean()
