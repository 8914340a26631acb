"""A span's vector, already passed through the first layer of the scorer.

That layer is linear, so each word is projected once and a span adds up its words' shares. The concatenated
features, spans x several widths, never exist.
"""

import torch
from torch import Tensor, nn

from nestling.training.networks.base import Encoder, is_exporting, pick
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.lstm import LstmEncoder

_LENGTH_BUCKETS = (1, 2, 3, 4, 5, 8, 16, 32, 64)  # the least length in each
_LENGTH_WIDTH = 20
_SHORT_TEXT = 64  # subwords; up to here one product trains faster than picking rows, though it grows faster


class PooledFeatures(nn.Module):
    """A span is its first subword, its last and the mean of them all; and the subword on either side."""

    def __init__(self, width: int, hidden: int, dropout: float, neighbours: bool) -> None:
        super().__init__()
        self.hidden, self.dropout = hidden, Dropout(dropout)
        self.projection = nn.Linear(width, 3 * hidden)
        self.neighbours = nn.Linear(width, 2 * hidden, bias=False) if neighbours else None

    def forward(
        self, encoder: Encoder, subwords: Tensor, first: Tensor, last: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The spans [batch, spans, hidden], and the encoder's states. `first` and `last` count subwords."""
        states = self.dropout(encoder(subwords))
        return self.pooled(states, first, last), states

    def pooled(self, states: Tensor, first: Tensor, last: Tensor) -> Tensor:
        if is_exporting():
            return self._exported(states, first, last)
        at_first, at_last, inside = self.projection(states).split(self.hidden, -1)
        if self.neighbours is not None:
            before, after = self.neighbours(states).split(self.hidden, -1)
            at_first, at_last = at_first + before.roll(1, 1), at_last + after.roll(-1, 1)
        if self.training and states.shape[1] <= _SHORT_TEXT:
            positions = torch.arange(states.shape[1], device=states.device)
            first, last = first[..., None], last[..., None]
            in_mean = ((positions >= first) & (positions <= last)) / (last - first + 1)
            weights = torch.stack([positions == first, positions == last, in_mean], -1)
            return weights.flatten(2) @ torch.stack([at_first, at_last, inside], 2).flatten(1, 2)
        totals, previous = inside.float().cumsum(1), first - 1
        mean = (pick(totals, last) - pick(totals, previous)) / (last - previous)[..., None]
        return pick(at_first.float(), first) + pick(at_last.float(), last) + mean

    def _exported(self, states: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """The same for texts with no padding, in half as many operations."""
        weight: Tensor = self.projection.weight
        bias: Tensor = self.projection.bias
        if self.neighbours is not None:
            weight = torch.cat([weight, self.neighbours.weight])
            bias = torch.cat([bias, torch.zeros(2 * self.hidden)])
        at_first, at_last, inside, *beside = (states @ weight.t() + bias).split(self.hidden, -1)
        totals, first, last = inside.cumsum(1), first[..., None], last[..., None]
        previous = first - 1
        spans = (pick(totals, last) - pick(totals, previous)) / (last - previous)
        spans = spans + pick(at_first, first) + pick(at_last, last)
        return spans + pick(beside[0], previous) + pick(beside[1], last + 1) if beside else spans


class LstmFeatures(PooledFeatures):
    """Adds the differences in each direction, the attention-weighted embeddings and the length's bucket."""

    bucket_of_length: Tensor

    def __init__(self, encoder: LstmEncoder, hidden: int, dropout: float, neighbours: bool) -> None:
        super().__init__(encoder.width, hidden, dropout, neighbours)
        self.forwards = nn.Linear(encoder.width // 2, hidden, bias=False)
        self.backwards = nn.Linear(encoder.width // 2, hidden, bias=False)
        self.attention = nn.Linear(encoder.width, 1, bias=False)
        self.attended = nn.Linear(encoder.embedding.embedding_dim, hidden, bias=False)
        self.lengths = nn.Embedding(len(_LENGTH_BUCKETS), _LENGTH_WIDTH)
        self.length = nn.Linear(_LENGTH_WIDTH, hidden, bias=False)
        lengths = torch.arange(encoder.tokenizer.special_tokens.capacity + 1)
        buckets = torch.bucketize(lengths, torch.tensor(_LENGTH_BUCKETS[1:]), right=True)
        self.register_buffer("bucket_of_length", buckets, persistent=False)

    def forward(
        self, encoder: Encoder, subwords: Tensor, first: Tensor, last: Tensor
    ) -> tuple[Tensor, Tensor]:
        assert isinstance(encoder, LstmEncoder)
        embedded = encoder.embed(subwords)
        states = self.dropout(encoder(subwords, embedded))
        forward_states, backward_states = states.chunk(2, -1)
        forwards, backwards = self.forwards(forward_states), self.backwards(backward_states)
        differences = pick(forwards, last) - pick(forwards, first - 1)
        differences = differences + pick(backwards, first) - pick(backwards, last + 1)

        positions = torch.arange(subwords.shape[1], device=subwords.device)
        inside = (positions >= first[..., None]) & (positions <= last[..., None])  # [batch, spans, subwords]
        weights = torch.where(inside, self.attention(states).transpose(1, 2), -torch.inf).softmax(-1)
        buckets = self.bucket_of_length[last - first + 1]
        length = nn.functional.embedding(buckets, self.length(self.lengths.weight))
        features: Tensor = self.pooled(states, first, last) + differences + weights @ self.attended(embedded)
        return features + length, states
