"""Muon (Jordan et al. 2024). Torch's own always computes in bf16, which is ten times slower on many CPUs."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _ITERATIONS = 0.95, 5
_QUINTIC = 3.4445, -4.7750, 2.0315
_USUAL_RMS = 0.2  # of AdamW's updates, so that the two can share a learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]], weight_decay: float, precision: torch.autocast) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None:
                    by_shape[weight.shape].append(weight)
            for shape, weights in by_shape.items():
                with self._precision:
                    updates = _orthogonalised(torch.stack([self._nesterov(weight) for weight in weights]))
                for weight, update in zip(weights, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"] * _USUAL_RMS * max(shape) ** 0.5)

    def _nesterov(self, weight: Any) -> Tensor:
        momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
        direction: Tensor = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
        return direction


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Roughly, by Newton-Schulz iteration: [count, rows, columns]."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _QUINTIC
    matrices = torch.nn.functional.normalize(matrices, dim=(1, 2))  # type: ignore[arg-type]
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(
            gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear
        )
    return matrices
