"""What the training loop and the export need of a network and of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, cast

import torch
from torch import Tensor, nn

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, Words
from nestling.decoding.subwords import SubwordTokenizer
from nestling.outline import Outline
from nestling.schema import Schema

Tensors = dict[str, Tensor]
Rows = dict[str, Sequence[Hashable]]  # for a layer's name, what each row of its weights stands for

PADDING = -1  # fills out every array of integers in a batch; floats get 0


class Encoder(nn.Module):
    """Maps `subwords` [batch, subwords] to states [batch, subwords, width]."""

    width: int
    tokenizer: SubwordTokenizer
    embedding: nn.Embedding  # of the subwords
    description: dict[str, Any]
    learning_rate: float  # that suits it
    head_learning_rate: float
    passes: float  # how many epochs it needs, against a pretrained encoder's 1
    is_tuned = True  # run by our own code, which is known to export; else by its library's
    companions: tuple["Encoder", ...] = ()  # an ensemble's second encoder, kept apart from this one's weights

    def depth(self, weight_name: str) -> float:
        """From 0 for the top layer to 1 for the embeddings: deeper pretrained layers take smaller steps."""
        return 0

    def rows(self, tokenizer: SubwordTokenizer) -> Rows:
        """The layers that follow the vocabulary, where that differs from model to model."""
        return {}


class Network(nn.Module, ABC):
    """A network's graphs are the methods that its decoder requests by name.

    Each takes the request's inputs in their order, and returns named tensors.
    The first graph that it requests also returns the sentence embedding.
    """

    passes: ClassVar[float] = 1.0  # how many epochs it needs, against the span family's 1
    head_rate_share: ClassVar[float] = 1.0  # a deep head wants smaller steps than the encoder suggests
    masked_share: ClassVar[float] = 0.12  # of the words, where examples are few
    members: ClassVar[int] = 1  # of an ensemble, each of which reads its own share of a batch
    only_exported: tuple[str, ...] = ()  # outputs that follow the others in the exported graph
    takes_batches = False  # once exported, of texts that need no padding

    @abstractmethod
    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__()
        self.encoder = encoder

    @abstractmethod
    def rows(self, schema: Schema) -> Rows:
        """The layers that follow the labels, so that a model with other labels can start from this one."""

    @abstractmethod
    def featurise(self, words: Words, outline: Outline) -> list[Arrays]:
        """The rows of inputs and targets for one example. Each has `SUBWORD_IDS`."""

    @abstractmethod
    def forward(self, batch: Tensors) -> Tensor:
        """The mean loss of a padded batch of instances."""

    def learning_rate_share(self, weight_name: str, layerwise_decay: float) -> float | None:
        """Of the encoder's learning rate. A weight outside the encoder has none, and takes the head's."""
        is_in_encoder = weight_name.startswith("encoder.")
        return float(layerwise_decay ** self.encoder.depth(weight_name)) if is_in_encoder else None

    def as_exported(self, scores: Arrays, exported: Arrays) -> Arrays:
        """The part of torch's answer that an exported graph's answer stands for."""
        return scores


def is_exporting() -> bool:
    """An exported graph reads no padding, and so can skip some work."""
    return bool(torch.jit.is_tracing())  # type: ignore[attr-defined, no-untyped-call]


def unpadded(indices: Tensor) -> Tensor:
    """With a valid index in the place of the padding."""
    return indices if is_exporting() else indices.clamp(min=0)


class _Picked(torch.autograd.Function):
    """Exports as one operation, for any number of texts."""

    @staticmethod
    def forward(_: Any, rows: Tensor, positions: Tensor) -> Tensor:
        return rows.take_along_dim(positions, 1)

    @staticmethod
    def symbolic(graph: Any, rows: Any, positions: Any) -> Any:
        return graph.op("GatherND", rows, positions, batch_dims_i=1)


def pick(rows: Tensor, positions: Tensor) -> Tensor:
    """rows [batch, length, width] at positions [batch, count]. An exported graph may add an axis of 1."""
    if is_exporting():
        return cast(Tensor, _Picked.apply(rows, positions if positions.dim() == 3 else positions[..., None]))  # type: ignore[no-untyped-call]
    offsets = torch.arange(rows.shape[0], device=rows.device)[:, None] * rows.shape[1]
    return nn.functional.embedding(unpadded(positions) + offsets, rows.flatten(0, 1))


def mean_pooled(states: Tensor, subwords: Tensor) -> Tensor:
    """One vector for each text, [batch, width]: the mean of its subwords' states."""
    if is_exporting():
        return states.mean(1)
    present = (subwords != PADDING)[..., None].to(states.dtype)
    return (states * present).sum(1) / present.sum(1)


def summed_cross_entropy(scores: Tensor, targets: Tensor, weight: Tensor | None = None) -> Tensor:
    return nn.functional.cross_entropy(
        scores.flatten(0, -2), targets.flatten(), weight, ignore_index=PADDING, reduction="sum"
    )
