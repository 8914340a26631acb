"""The optimisers, whose groups of weights each carry their `peak` learning rate."""

from collections import defaultdict
from typing import Any

import torch
from torch import nn

from nestling.settings import TrainingSettings
from nestling.training.loop.muon import Muon
from nestling.training.loop.plan import Plan
from nestling.training.networks.base import Network


def make_optimisers(
    network: Network, training: TrainingSettings, plan: Plan, precision: torch.autocast
) -> list[torch.optim.Optimizer]:
    """AdamW; and then Muon, if it is asked for, which takes over the encoder's matrices."""
    layers = network.encoder.modules() if training.muon else ()
    matrices = {layer.weight for layer in layers if isinstance(layer, nn.Linear)}

    def groups(of_matrices: bool) -> list[dict[str, Any]]:
        by_rate = defaultdict(list)
        for name, weight in network.named_parameters():
            if weight.requires_grad and (weight in matrices) == of_matrices:
                share = network.learning_rate_share(name, training.layerwise_decay)
                by_rate[plan.head_learning_rate if share is None else plan.learning_rate * share].append(
                    weight
                )
        return [{"params": weights, "peak": rate} for rate, weights in by_rate.items()]

    decay = training.weight_decay
    adam = torch.optim.AdamW(
        groups(of_matrices=False), betas=training.betas, eps=training.epsilon, weight_decay=decay, fused=True
    )
    return [adam, Muon(groups(of_matrices=True), decay, precision)] if matrices else [adam]
