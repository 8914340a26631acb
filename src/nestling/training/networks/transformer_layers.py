"""A Hugging Face encoder's layers, run by us on its own weights.

The library's forward pass exports to hundreds of small operations on shapes and masks, which unpadded
texts do not need; and on a CPU its attention trains slowly, in float32 and with torch's own dropout.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class _Attention(torch.autograd.Function):
    """Exports as one operation of ONNX Runtime's, in place of ten."""

    @staticmethod
    def forward(_: Any, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        queries, keys, values = (split_heads(part, heads) for part in (queries, keys, values))
        return join_heads(nn.functional.scaled_dot_product_attention(queries, keys, values))

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, heads: int) -> Any:
        context = graph.op("com.microsoft::MultiHeadAttention", queries, keys, values, num_heads_i=heads)
        return context.setType(queries.type())


class Layer(NamedTuple):
    heads: int
    projections: tuple[nn.Linear, nn.Linear, nn.Linear]  # to queries, keys and values
    dropout: nn.Module  # of the attention weights
    finish: Callable[[Tensor, Tensor], Any]  # from the heads' joined outputs and the layer's input

    @classmethod
    def of(cls, module: Any, heads: int) -> "Layer":
        if hasattr(module, "ffn"):  # DistilBERT has the same parts under other names
            own = module.attention

            def finish(context: Tensor, residual: Tensor) -> Any:
                attended = module.sa_layer_norm(own.out_lin(context) + residual)
                return module.output_layer_norm(module.ffn(attended) + attended)

            return cls(heads, (own.q_lin, own.k_lin, own.v_lin), own.dropout, finish)
        own, output = module.attention.self, module.attention.output
        return cls(
            heads,
            (own.query, own.key, own.value),
            own.dropout,
            lambda context, residual: module.feed_forward_chunk(output(context, residual)),
        )

    def _projected(self, states: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values, by one product."""
        weight = torch.cat([projection.weight for projection in self.projections])
        bias = torch.cat([projection.bias for projection in self.projections])
        return tuple(nn.functional.linear(states, weight, bias).split(self.projections[0].out_features, -1))

    def exported(self, states: Tensor) -> Any:
        """The layer on texts with no padding."""
        return self.finish(_Attention.apply(*self._projected(states), self.heads), states)  # type: ignore[no-untyped-call]

    def attending(self, states: Tensor, present: Tensor, first_only: bool = False) -> tuple[Tensor, Tensor]:
        """The output, and the attention scores [batch, heads, subwords that ask, subwords]."""
        queries, keys, values = (split_heads(part, self.heads) for part in self._projected(states))
        if first_only:
            queries, states = queries[:, :, :1], states[:, :1]
        scores = queries @ keys.transpose(2, 3) * queries.shape[-1] ** -0.5
        weights = self.dropout(scores.masked_fill(~present[:, None, None], -torch.inf).softmax(-1))
        return self.finish(join_heads(weights @ values), states), scores


def split_heads(states: Tensor, heads: int) -> Tensor:
    """[batch, length, width] to [batch, heads, length, width / heads]."""
    batch, length, width = states.shape
    return states.reshape(batch, length, heads, int(width) // heads).transpose(1, 2)


def join_heads(states: Tensor) -> Tensor:
    return states.transpose(1, 2).flatten(2)
