"""A Hugging Face encoder, by name or folder."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from torch import Tensor, nn

from nestling.decoding.subwords import SpecialTokens, SubwordTokenizer
from nestling.errors import SettingsError
from nestling.settings import Settings
from nestling.training.networks.base import PADDING, Encoder, is_exporting, unpadded
from nestling.training.networks.dropout import use_fast_dropout
from nestling.training.networks.transformer_layers import Layer
from nestling.tree import Label

_TYPES = ("bert", "roberta", "xlm-roberta", "distilbert")
# A configuration can name code to run, as a model's class or as its attention kernel.
_PLAIN: dict[str, Any] = {"dtype": torch.float32, "trust_remote_code": False, "attn_implementation": "sdpa"}


class PretrainedEncoder(Encoder):
    head_learning_rate = 2e-3

    def __init__(self, model: Any, tokenizer: SubwordTokenizer, settings: Settings) -> None:
        super().__init__()
        self.model, self.tokenizer, config = model, tokenizer, model.config
        model.pooler = None
        use_fast_dropout(model)
        self.embedding.requires_grad_(settings.training.train_embeddings)
        self.width = config.hidden_size
        modules = (getattr(model, "transformer", None) or model.encoder).layer
        self._layers = [Layer.of(module, config.num_attention_heads) for module in modules]
        self.description = {key: value for key, value in config.to_diff_dict().items() if key[0] != "_"}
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
        name = settings.encoder
        with _loading(name):
            config = _adapted(
                transformers.AutoConfig.from_pretrained(name, trust_remote_code=False), settings
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(name, config=config, **_PLAIN)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise SettingsError(
                f"the encoder {name!r} has no tokenizer; save the tokenizer to the same folder"
            )
        positions = config.max_position_embeddings - _first_position(config)
        unknown = tokenizer.unk_token_id
        mask = unknown if tokenizer.mask_token_id is None else tokenizer.mask_token_id
        special_tokens = SpecialTokens(
            tokenizer.cls_token_id, tokenizer.sep_token_id, unknown, mask, positions - 2
        )
        return cls(model, SubwordTokenizer(tokenizer.backend_tokenizer.to_str(), special_tokens), settings)

    @classmethod
    def blank(cls, settings: Settings, description: dict[str, Any], tokenizer: SubwordTokenizer) -> Self:
        """An earlier model's encoder, yet without its weights. Nothing is downloaded."""
        config = _adapted(transformers.AutoConfig.for_model(**description), settings)
        return cls(transformers.AutoModel.from_config(config, **_PLAIN), tokenizer, settings)

    def depth(self, weight_name: str) -> float:
        layer = re.search(r"\blayer\.(\d+)", weight_name)
        return 1 - (int(layer[1]) + 1) / int(self.model.config.num_hidden_layers) if layer else 1

    def embed(self, subwords: Tensor) -> Tensor:
        embedded: Tensor = self.embedding(unpadded(subwords))
        return embedded

    def forward(self, subwords: Tensor, embedded: Tensor | None = None) -> Tensor:
        embedded = self.embed(subwords) if embedded is None else embedded
        parts, first = self.model.embeddings, _first_position(self.model.config)
        places = parts.position_embeddings.weight[first:]
        if hasattr(parts, "token_type_embeddings"):
            places = places + parts.token_type_embeddings.weight[:1]
        states: Tensor = parts.dropout(parts.LayerNorm(embedded + places[: embedded.shape[1]]))
        for layer in self._layers:
            states = (
                layer.alone(states)
                if is_exporting()
                else layer.attending(states, states, subwords != PADDING)[0]
            )
        return states

    def take_last_layer(self) -> Layer:
        """From now on the encoder stops before this layer. The weights stay, under their own names."""
        return self._layers.pop()

    def embed_name(self, label: Label) -> Tensor:
        """The mean embedding of the words in a label's name."""
        name = " ".join(part for part in (label.kind, label.name, label.role, label.group) if part) or "text"
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        return self.embed(
            torch.tensor([subword for word in words for subword in self.tokenizer.encode(word)])
        ).mean(0)


def _first_position(config: Any) -> int:
    return int(config.pad_token_id) + 1 if "roberta" in config.model_type else 0


def _adapted(config: Any, settings: Settings) -> Any:
    if config.model_type not in _TYPES:
        raise SettingsError(
            f"the encoder {settings.encoder!r} is of type {config.model_type!r}; "
            f"choose one of type {', '.join(_TYPES)}"
        )
    config.hidden_dropout_prob = config.dropout = settings.training.dropout
    config.attention_probs_dropout_prob = config.attention_dropout = settings.training.attention_dropout
    return config


def require_pretrained(encoder: Encoder, settings: Settings) -> PretrainedEncoder:
    if not isinstance(encoder, PretrainedEncoder):
        raise SettingsError(
            f"the {settings.model} model needs a pretrained encoder, not {settings.encoder!r}"
        )
    return encoder


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Keep the library's load reports off the terminal, and turn its failures into one line."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except SettingsError:
        raise
    except Exception as error:  # the hub, safetensors and tokenizers each raise their own
        remedy = (
            "The folder needs config.json, the weights and the tokenizer"
            if Path(name).is_dir()
            else "Check the name; offline, download it elsewhere and give its folder, or use --encoder lstm"
        )
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SettingsError(f"cannot load the encoder {name!r}: {cause}. {remedy}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
