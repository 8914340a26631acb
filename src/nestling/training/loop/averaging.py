"""Weight averaging. On few examples, the mean of a training's weights knows new text better than its last."""

import math
from collections.abc import Mapping

import torch

from nestling.training.networks.base import Tensors

_EVERY = 8  # updates; each one would add a tenth to the time
_POWER = 2  # a step counts as this power of its number, so no length need be known beforehand


class WeightAverage:
    def __init__(self, weights: Mapping[str, torch.Tensor]) -> None:
        self._weights = weights
        self.means = {name: weight.detach().clone() for name, weight in weights.items()}

    @torch.no_grad()
    def follow(self, update: int, is_last: bool) -> None:
        if is_last or update % _EVERY == 0:
            share = (_POWER + 1) / (math.ceil(update / _EVERY) + _POWER)
            for name, mean in self.means.items():
                mean.lerp_(self._weights[name], share)

    def restore(self, means: Tensors) -> None:
        for name, mean in self.means.items():
            mean.copy_(means[name])
