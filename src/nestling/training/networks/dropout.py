"""Dropout that draws a quarter as many random numbers. On a CPU, torch's own takes a sixth of a step."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p or input.is_cuda:
            return super().forward(input)
        drawn = torch.empty(input.numel() // 4 + 1, dtype=torch.int64, device=input.device)
        levels = drawn.random_(-(2**63), None).view(torch.int16)[: input.numel()].view(input.shape)
        last_dropped = round(self.p * (_LEVELS - 2)) - _LEVELS // 2
        kept = levels.clamp_(last_dropped, last_dropped + 1).sub_(last_dropped)
        return input * kept.to(input.dtype).mul_(1 / (1 - self.p))


def use_fast_dropout(model: nn.Module) -> None:
    """Replace the dropout layers of a library's model."""
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, Dropout(module.p).train(module.training))
