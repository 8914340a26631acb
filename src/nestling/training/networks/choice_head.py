"""Classifiers on nodes: an enum's value, an implied argument, or each of a text's intents.

Each subword scores every option, and a node pools those. One word can then decide one option, whatever the
others say, which is what carries over to combinations that no example had.
"""

from collections.abc import Hashable

import numpy as np
import torch
from torch import Tensor, nn

from nestling.choices import OWN_VALUE
from nestling.decoding.choosing import POOLINGS, ChoiceColumns, reaches
from nestling.decoding.steps import Arrays, Words, integers
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.training.networks.base import Tensors


def choice_rows(schema: Schema) -> list[Hashable]:
    options = [(*group[:2], option) for group in schema.choices for option in group.options]
    return [(pooling, *option) for pooling in range(POOLINGS) for option in options]


class ChoiceHead(nn.Linear):
    softmaxes: Tensor  # for each column, the set of options that it competes in

    def __init__(self, width: int, schema: Schema) -> None:
        self._columns = columns = ChoiceColumns(schema)
        super().__init__(width, POOLINGS * columns.count)
        softmaxes, biases = torch.arange(columns.count), self.bias.data.view(POOLINGS, -1).zero_()
        for group, own in (pair for pairs in columns.of_owner.values() for pair in pairs):
            if group.is_multi_label:
                biases[0, own] = -4  # most are absent
            else:
                softmaxes[own] = own.start
        self.register_buffer("softmaxes", softmaxes, persistent=False)

    def targets(self, words: Words, outline: Outline) -> Arrays:
        """For each node with choices: its reach, the options that it is asked about, and those that hold."""
        rows, asked, chosen = [], [], []
        parents = [-1 if own is None else own for own in outline.parents()]
        for index, (node, reach) in enumerate(zip(outline.with_root(), reaches(words, outline), strict=True)):
            if not (groups := self._columns.of_owner.get(node.label)):
                continue
            said = {
                own.label.name
                for own, parent in zip(outline.nodes, parents, strict=True)
                if parent == index - 1
            }
            rows.append(reach)
            asked.append(np.zeros(self._columns.count, np.float32))
            chosen.append(np.zeros(self._columns.count, np.float32))
            for group, own in groups:
                value = node.value if group.name == OWN_VALUE else (node.choices or {}).get(group.name)
                chosen[-1][own] = group.chosen_in(value)
                is_worded = group.name in said and not group.is_multi_label
                asked[-1][own] = chosen[-1][own].any() if group.name == OWN_VALUE else not is_worded
        shape = (len(rows), self._columns.count)
        return {
            "reaches": integers(rows).reshape(-1, 4),
            "asked": np.array(asked, np.float32).reshape(shape),
            "chosen": np.array(chosen, np.float32).reshape(shape),
        }

    def summed_loss(self, states: Tensor, batch: Tensors) -> Tensor:
        texts, nodes = (batch["reaches"][..., 0] >= 0).nonzero(as_tuple=True)
        inside, before, after = self(states).float()[texts].chunk(POOLINGS, -1)  # [nodes, subwords, options]
        left, start, end, right = batch["reaches"][texts, nodes][:, :, None, None].unbind(1)
        places = torch.arange(states.shape[1], device=states.device)[:, None]

        def peak(scores: Tensor, first: Tensor, stop: Tensor) -> Tensor:
            return scores.masked_fill((places < first) | (places >= stop), -torch.inf).amax(1)

        mean = (inside * ((places >= start) & (places < end)) / (end - start)).sum(1)
        logits = mean + peak(before, left, end) + peak(after, start, right)
        asked, chosen = batch["asked"][texts, nodes], batch["chosen"][texts, nodes]
        weights = logits.clamp(max=60).exp() * asked
        totals = torch.zeros_like(weights).index_add(1, self.softmaxes, weights)  # choosing none weighs 1
        loss: Tensor = totals.log1p().sum() - (logits.clamp(max=60) * chosen * asked).sum()
        return loss
