"""The seq2seq family's network: a pretrained encoder, and a fresh decoder that points to words."""

import torch
from torch import Tensor, nn

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.pointer import PointerDecoder
from nestling.decoding.steps import SENTENCE_EMBEDDING, SUBWORD_IDS, Arrays, Words, integers
from nestling.errors import SettingsError
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.training.networks.base import (
    PADDING,
    Encoder,
    Network,
    Rows,
    Tensors,
    mean_pooled,
    pick,
    summed_cross_entropy,
)
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.pretrained import require_pretrained
from nestling.training.networks.transformer_layers import join_heads, split_heads


class Attention(nn.Module):
    """Takes its keys and values ready-made, so that they can be cached; torch's own layer cannot."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: Tensor, keys_and_values: Tensor, mask: Tensor) -> Tensor:
        parts = (self.query(states), *keys_and_values.chunk(2, -1))
        query, keys, values = (split_heads(part, self.heads) for part in parts)
        dropout = self.dropout if self.training else 0.0
        attended = nn.functional.scaled_dot_product_attention(query, keys, values, mask, dropout)
        output: Tensor = self.output(join_heads(attended))
        return output


class DecoderLayer(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size, training = settings.seq2seq, settings.training
        self.norms = nn.ModuleList(nn.LayerNorm(size.width) for _ in range(3))
        self.keys_and_values = nn.Linear(size.width, 2 * size.width)
        self.to_earlier = Attention(size.width, size.heads, training.attention_dropout)
        self.to_words = Attention(size.width, size.heads, training.attention_dropout)
        self.feed_forward = nn.Sequential(
            nn.Linear(size.width, size.hidden), nn.ReLU(), nn.Linear(size.hidden, size.width)
        )
        self.dropout = Dropout(training.dropout)

    def forward(
        self, states: Tensor, cache: Tensor, memory: Tensor, earlier: Tensor, present: Tensor
    ) -> tuple[Tensor, Tensor]:
        normed = self.norms[0](states)
        cached = self.keys_and_values(normed)
        states = states + self.dropout(self.to_earlier(normed, torch.cat([cache, cached], 1), earlier))
        states = states + self.dropout(self.to_words(self.norms[1](states), memory, present[:, None, None]))
        return states + self.dropout(self.feed_forward(self.norms[2](states))), cached


class Seq2seqNetwork(Network):
    passes = 2.0  # the decoder starts from nothing
    head_rate_share = 0.15

    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__(require_pretrained(encoder, pipeline.settings), pipeline)
        assert isinstance(pipeline.decoder, PointerDecoder)
        self.decoder, size = pipeline.decoder, pipeline.settings.seq2seq
        if size.width % (2 * size.heads):
            raise SettingsError("seq2seq.width must be a multiple of twice seq2seq.heads")
        self.width = size.width
        self.words = nn.Sequential(nn.Linear(encoder.width, size.width), nn.LayerNorm(size.width))
        self.memory = nn.Linear(encoder.width, size.layers * 2 * size.width)
        self.symbols = nn.Embedding(self.decoder.first_word, size.width)
        self.dropout = Dropout(pipeline.settings.training.dropout)
        self.layers = nn.ModuleList(DecoderLayer(pipeline.settings) for _ in range(size.layers))
        self.norm = nn.LayerNorm(size.width)
        self.generate = nn.Linear(size.width, self.decoder.first_word)
        self.point = nn.Linear(size.width, size.width)

    def encode(self, subwords: Tensor, first: Tensor) -> Tensors:
        """words [batch, words, width]; memory [batch, words, every layer's keys and values]."""
        encoded = self.encoder(subwords)
        states = pick(encoded, first)
        places = self._sinusoids(first.clamp(min=0, max=1).cumsum(1) - 1)
        return {
            "words": self.words(states) + places,
            "memory": self.memory(states),
            SENTENCE_EMBEDDING: mean_pooled(encoded, subwords),
        }

    def rows(self, schema: Schema) -> Rows:
        return dict.fromkeys(("symbols", "generate"), (*schema.labels, "close", "end"))

    def step(
        self, words: Tensor, memory: Tensor, present: Tensor, action: Tensor, position: Tensor, cache: Tensor
    ) -> Tensors:
        """actions [batch, 1, actions]; cached [batch, 1, every layer's keys and values]."""
        slots = torch.arange(cache.shape[1] + 1, device=cache.device)
        earlier = (slots < position) | (slots == cache.shape[1])  # in a batch, a shorter cache is padded
        return self._decode(words, memory, present > 0, action, position, cache, earlier[:, None, None])

    def _decode(
        self,
        words: Tensor,
        memory: Tensor,
        present: Tensor,
        actions: Tensor,
        positions: Tensor,
        cache: Tensor,
        earlier: Tensor,
    ) -> Tensors:
        first_word = self.decoder.first_word
        symbols = self.symbols(actions.clamp(0, first_word - 1))
        copies = pick(words, (actions - first_word).clamp(min=0))
        states = torch.where(actions[..., None] < first_word, symbols, copies) + self._sinusoids(positions)
        states, cached = self.dropout(states), []
        for index, layer in enumerate(self.layers):
            own = slice(2 * self.width * index, 2 * self.width * (index + 1))
            states, new = layer(states, cache[..., own], memory[..., own], earlier, present)
            cached.append(new)
        states = self.norm(states)
        pointers = self.point(states) @ words.transpose(1, 2) * self.width**-0.5
        scores = torch.cat([self.generate(states), pointers.masked_fill(~present[:, None], -1e4)], -1)
        return {"actions": scores, "cached": torch.cat(cached, -1)}

    def _sinusoids(self, positions: Tensor) -> Tensor:
        frequencies = 1e-4 ** (torch.arange(0, self.width, 2, device=positions.device) / self.width)
        angles = positions[..., None] * frequencies
        return torch.cat([angles.sin(), angles.cos()], -1)

    def featurise(self, words: Words, outline: Outline) -> list[Arrays]:
        actions = integers([self.decoder.end, *self.decoder.actions(outline, len(words))])
        return [{**self.decoder.inputs(words), "previous": actions[:-1], "actions": actions[1:]}]

    def forward(self, batch: Tensors) -> Tensor:
        source = self.encode(batch[SUBWORD_IDS], batch["first"])
        words, memory, previous = source["words"], source["memory"], batch["previous"]
        positions = torch.arange(previous.shape[1], device=previous.device)
        earlier = positions[:, None] >= positions
        scores = self._decode(
            words, memory, batch["first"] != PADDING, previous, positions, memory[:, :0], earlier
        )
        return summed_cross_entropy(scores["actions"], batch["actions"]) / len(words)
