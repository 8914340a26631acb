"""A pretrained transformer as the encoder."""

import json
import math
import re
from copy import deepcopy
from typing import Any, Self, cast

import torch
import transformers
from torch import Tensor, nn

from nestling.decoding.subwords import SubwordTokenizer
from nestling.errors import SettingsError
from nestling.settings import Settings
from nestling.training.networks.base import PADDING, Encoder, is_exporting, unpadded
from nestling.training.networks.dropout import use_fast_dropout
from nestling.training.networks.hub import (
    TUNED_TYPES,
    blank_model,
    first_position,
    load_config,
    load_model,
    load_tokenizer,
)
from nestling.training.networks.transformer_layers import Layer
from nestling.tree import Label

_SIZE_OF_ADDED = 0.1


class PretrainedEncoder(Encoder):
    head_learning_rate = 2e-3

    def __init__(self, model: Any, tokenizer: SubwordTokenizer, settings: Settings) -> None:
        super().__init__()
        self.model, self.tokenizer, config = model, tokenizer, model.config
        model.pooler = None
        use_fast_dropout(model)
        self.embedding.requires_grad_(settings.training.train_embeddings)
        self.width = config.hidden_size
        self.is_tuned = config.model_type in TUNED_TYPES
        self._layers = [Layer.of(module, config.num_attention_heads) for module in _layers_of(model)]
        # As JSON gives it back: the manifest's digest sorts keys, and a classifier's labels have numbers.
        described = json.loads(json.dumps(config.to_diff_dict()))
        self.description = {key: value for key, value in described.items() if key[0] != "_"}
        # Wider and deeper encoders want smaller steps: 3e-4 for MiniLM-L6, 5e-5 for a base size.
        self.learning_rate = min(
            1e-3, 3e-4 * (384 / self.width) ** 2 * math.sqrt(6 / config.num_hidden_layers)
        )
        self.passes = max(1, 384 / self.width)  # and narrow ones know less to begin with

    @property
    def embedding(self) -> nn.Embedding:  # type: ignore[override]
        """Not an attribute, which would store the weights under a second name."""
        layer: nn.Embedding = self.model.get_input_embeddings()
        return layer

    @classmethod
    def fetch(cls, settings: Settings) -> Self:
        config = _with_dropout(load_config(settings.encoder), settings)
        tokenizer = load_tokenizer(settings.encoder, config)
        model = load_model(settings.encoder, config)
        _deepen(model, settings.distillation.least_layers)
        return cls(model, tokenizer, settings)

    @classmethod
    def blank(cls, settings: Settings, description: dict[str, Any], tokenizer: SubwordTokenizer) -> Self:
        """An earlier model's encoder, yet without its weights. Nothing is downloaded."""
        config = _with_dropout(transformers.AutoConfig.for_model(**description), settings)
        return cls(blank_model(config), tokenizer, settings)

    def depth(self, weight_name: str) -> float:
        layer = re.search(r"\blayers?\.(\d+)", weight_name)
        return 1 - (int(layer[1]) + 1) / int(self.model.config.num_hidden_layers) if layer else 1

    def embed(self, subwords: Tensor) -> Tensor:
        embedded: Tensor = self.embedding(unpadded(subwords))
        return embedded

    def forward(self, subwords: Tensor, embedded: Tensor | None = None) -> Tensor:
        embedded = self.embed(subwords) if embedded is None else embedded
        if not self.is_tuned:
            present = torch.ones_like(subwords) if is_exporting() else (subwords != PADDING).long()
            return cast(Tensor, self.model(inputs_embeds=embedded, attention_mask=present)[0])
        parts, first = self.model.embeddings, first_position(self.model.config)
        places = parts.position_embeddings.weight[first:]
        if hasattr(parts, "token_type_embeddings"):
            places = places + parts.token_type_embeddings.weight[:1]
        states: Tensor = parts.dropout(parts.LayerNorm(embedded + places[: subwords.shape[1]]))
        for layer in self._layers:
            states = (
                layer.exported(states) if is_exporting() else layer.attending(states, subwords != PADDING)[0]
            )
        return states

    def take_last_layer(self) -> Layer:
        """From now on the encoder stops before this layer. The weights stay, under their own names."""
        if not self.is_tuned:
            raise SettingsError(
                f"the rine model needs an encoder of type {', '.join(TUNED_TYPES)}, "
                f"not {self.model.config.model_type}; use --model span"
            )
        return self._layers.pop()

    def embed_name(self, label: Label) -> Tensor:
        """The mean embedding of the words in a label's name."""
        name = " ".join(part for part in (label.kind, label.name, label.role, label.group) if part) or "text"
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        return self.embed(
            torch.tensor([subword for word in words for subword in self.tokenizer.encode(word)])
        ).mean(0)


def _layers_of(model: Any) -> nn.ModuleList:
    """No layers, for a type that we do not run ourselves."""
    is_tuned = model.config.model_type in TUNED_TYPES
    return (getattr(model, "transformer", None) or model.encoder).layer if is_tuned else nn.ModuleList()


@torch.no_grad()
def _deepen(model: Any, least: int) -> None:
    """With copies of the top layer, whose outputs are turned down, so that they change little at first."""
    layers = _layers_of(model)
    added = [deepcopy(layers[-1]) for _ in range(least - len(layers))] if layers else []
    for layer in added:
        *_, after_attention, _, last = (own for own in layer.modules() if isinstance(own, nn.Linear))
        for output in (after_attention, last):
            output.weight *= _SIZE_OF_ADDED
    layers.extend(added)
    model.config.num_hidden_layers += len(added)


def _with_dropout(config: Any, settings: Settings) -> Any:
    config.hidden_dropout_prob = config.dropout = settings.training.dropout
    config.attention_probs_dropout_prob = config.attention_dropout = settings.training.attention_dropout
    return config


def require_pretrained(encoder: Encoder, settings: Settings) -> PretrainedEncoder:
    if not isinstance(encoder, PretrainedEncoder):
        raise SettingsError(
            f"the {settings.model} model needs a pretrained encoder, not {settings.encoder!r}"
        )
    return encoder
