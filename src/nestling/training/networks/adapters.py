"""Low-rank adaptation (LoRA, Hu et al. 2022): each matrix stays, and a product of two thin ones is added.

For a large encoder on a CPU, that halves the time of an update, and needs a fraction of the memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_RANK = 32
RATE_OF_ADAPTERS = 30  # times that which suits the whole matrices


class _Adapted(nn.Linear):
    down: nn.Linear
    up: nn.Linear
    rounded: Tensor | None = None  # the weights in bf16, which autocast would round anew in every pass

    def forward(self, inputs: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if torch.is_autocast_enabled(inputs.device.type):
            if self.rounded is None:
                self.rounded = weight.bfloat16()
            inputs, weight = inputs.bfloat16(), self.rounded
        change: Tensor = self.up(self.down(inputs))
        return nn.functional.linear(inputs, weight, self.bias) + change


@contextmanager
def adapted(module: nn.Module) -> Iterator[None]:
    """Meanwhile, only the adapters learn. In the end they are added into the weights."""
    layers = [layer for layer in module.requires_grad_(False).modules() if type(layer) is nn.Linear]
    for layer in layers:
        layer.__class__ = _Adapted  # in place, since `Layer` holds it too
        layer.down = nn.Linear(layer.in_features, _RANK, bias=False)
        layer.up = nn.Linear(_RANK, layer.out_features, bias=False)
        nn.init.zeros_(layer.up.weight)
    yield
    for layer in layers:
        assert isinstance(layer, _Adapted)
        layer.weight.addmm_(layer.up.weight.detach(), layer.down.weight.detach())
        layer.rounded = None
        del layer.up, layer.down
        layer.__class__ = nn.Linear  # type: ignore[assignment]
