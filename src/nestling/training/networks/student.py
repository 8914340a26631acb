"""A span network that learns a teacher's scores and states, and so needs no labels."""

import torch
from torch import Tensor, nn

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SUBWORD_IDS
from nestling.training.networks.base import PADDING, Encoder, Tensors, pick
from nestling.training.networks.span import SpanNetwork

_TEMPERATURE = 2.0
_WEIGHT_OF_STATES = 3.0  # in the loss
_SIZE_OF_BORROWED = 0.03  # against the teacher's embeddings at unit variance, for small first steps


class SpanStudent(SpanNetwork):
    """It also borrows the teacher's embeddings, through a projection that all words share.

    What it learns of one word then carries over to those like it.
    """

    teachers_embeddings: Tensor

    def __init__(self, encoder: Encoder, pipeline: Pipeline, teacher: SpanNetwork) -> None:
        super().__init__(encoder, pipeline)
        self._teachers = (teacher,)  # in a tuple, its weights are none of this network's
        table = teacher.encoder.embedding.weight[: encoder.embedding.num_embeddings]
        table = nn.functional.normalize(table - table.mean(0)) * table.shape[1] ** 0.5 * _SIZE_OF_BORROWED
        self.register_buffer("teachers_embeddings", table, persistent=False)
        self.borrowed = nn.Linear(table.shape[1], encoder.embedding.embedding_dim, bias=False)
        nn.init.zeros_(self.borrowed.weight)
        self.to_teachers_states = nn.Linear(encoder.width, teacher.encoder.width)
        encoder.embedding.requires_grad_(False)
        self._hook = encoder.embedding.register_forward_hook(
            lambda _, ids, own: own + self.borrowed(self.teachers_embeddings[ids[0]])
        )

    @property
    def teacher(self) -> SpanNetwork:
        return self._teachers[0]

    def forward(self, batch: Tensors) -> Tensor:
        inputs = [batch[name] for name in (SUBWORD_IDS, "first", "last", "starts", "ends")]
        subwords, first, teacher = inputs[0], inputs[1], self.teacher.to(inputs[0].device)
        _, wanted_states, wanted = teacher.node_scores(*inputs)
        _, states, scores = self.node_scores(*inputs)
        loss = _divergence(scores["nodes"], wanted["nodes"])[batch["starts"] != PADDING].sum()
        loss = loss + _divergence(scores["roots"], wanted["roots"]).sum()
        present = wanted_states[subwords != PADDING].float()
        errors = self.to_teachers_states(states[subwords != PADDING]) - (present - present.mean(0))
        loss = loss + _WEIGHT_OF_STATES * errors.square().mean(1).sum() / present.var(0).mean()
        if self.tags is not None and teacher.tags is not None:
            tags = teacher.tags(pick(wanted_states, first)).float().sigmoid()
            loss = loss + self.tags.summed_against(tags, states, first)
        mean: Tensor = loss / len(subwords)
        return mean

    @torch.no_grad()
    def leave_teacher(self) -> None:
        """From now on its weights are those of any span network."""
        self._hook.remove()
        self.encoder.embedding.weight[: len(self.teachers_embeddings)] += self.borrowed(
            self.teachers_embeddings
        )
        del self.borrowed, self.to_teachers_states, self.teachers_embeddings, self._teachers


def _divergence(scores: Tensor, wanted: Tensor) -> Tensor:
    """Kullback-Leibler, over the last axis."""
    own, target = ((each.float() / _TEMPERATURE).log_softmax(-1) for each in (scores, wanted))
    return _TEMPERATURE * nn.functional.kl_div(own, target, reduction="none", log_target=True).sum(-1)
