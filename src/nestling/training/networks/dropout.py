"""Dropout that draws only a place in a long mask. On a CPU, torch's own takes a sixth of a step."""

import math
from functools import cache

import torch
from torch import Tensor, nn

_PERIOD = 1_048_573  # a prime, so that the mask never repeats in step with a tensor's rows


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p or not input.is_cpu:
            return super().forward(input)
        mask, size = _mask(self.p, input.dtype)[int(torch.randint(_PERIOD, ())) :], input.numel()
        if size > _PERIOD:
            mask = mask[:_PERIOD].repeat(math.ceil(size / _PERIOD))
        return input * mask[:size].view(input.shape)


@cache
def _mask(dropped: float, dtype: torch.dtype) -> Tensor:
    """Two periods of it."""
    is_kept = torch.rand(_PERIOD, generator=torch.Generator().manual_seed(0)) >= dropped
    return (is_kept / (1 - dropped)).to(dtype).repeat(2)


def use_fast_dropout(model: nn.Module) -> None:
    """Replace the dropout layers of a library's model."""
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, Dropout(module.p).train(module.training))
