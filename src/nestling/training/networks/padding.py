"""Rows of several lengths, as one batch of tensors."""

from collections.abc import Sequence

import numpy as np
import torch

from nestling.decoding.steps import Arrays
from nestling.training.networks.base import PADDING, Tensors


def padded(rows: Sequence[Arrays], device: torch.device) -> Tensors:
    batch = {}
    for name, example in rows[0].items():
        shape = np.max([row[name].shape for row in rows], axis=0)
        filled = np.full((len(rows), *shape), PADDING if example.dtype.kind == "i" else 0, example.dtype)
        for target, row in zip(filled, rows, strict=True):
            target[tuple(map(slice, row[name].shape))] = row[name]
        batch[name] = torch.from_numpy(filled).to(device, non_blocking=device.type == "cuda")
    return batch
