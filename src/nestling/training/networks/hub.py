"""Loading a Hugging Face encoder by name or folder, and refusing one that could not become a model."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.errors import GatedRepoError, HFValidationError, RevisionNotFoundError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from nestling.decoding.subwords import SpecialTokens, SubwordTokenizer
from nestling.errors import SettingsError
from nestling.settings import LSTM
from nestling.training.export.preflight import check_size

TUNED_TYPES = ("bert", "roberta", "xlm-roberta", "distilbert")  # whose layers we run ourselves
_COUNTING_FROM_PADDING = ("roberta", "mpnet", "camembert", "longformer")  # their positions start after its id
_UNEXPORTABLE_ACTIVATIONS = ("xielu",)  # all the others that transformers 5.27 has were exported
# A configuration can name code to run, as a model's class or as its attention kernel.
_PLAIN: dict[str, Any] = {"dtype": torch.float32, "trust_remote_code": False, "attn_implementation": "eager"}
_RARE_CHARACTER = "\U00010900"  # Phoenician: a letter that hardly any vocabulary has


def load_config(name: str) -> Any:
    with _loading(name) as source:
        config = transformers.AutoConfig.from_pretrained(**source)
        if config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or config.is_encoder_decoder:
            raise _refusal(
                name,
                f"is of type {config.model_type!r}, which is no text encoder; "
                "choose one such as BERT, RoBERTa, MPNet, DeBERTa or ModernBERT",
            )
        if config.model_type in TUNED_TYPES:
            _check_layers(name, config)
        if (layers := _parts_of(name)[2]) is not None:
            _keep_lowest(layers, name, config)
        config.chunk_size_feed_forward = 0  # or a text's length would have to be a multiple of it
        with torch.device("meta"):  # so that the weights are counted before they are downloaded
            check_size(blank_model(config), f"the encoder {name!r}")
    return config


def _keep_lowest(layers: int, name: str, config: Any) -> None:
    if config.model_type not in TUNED_TYPES:  # the others have settings for each layer, or share weights
        raise _refusal(name, f"is of type {config.model_type!r}, which cannot be cut; leave out :{layers}")
    most = config.num_hidden_layers
    if not 1 <= layers <= most:
        raise _refusal(name, f"has {most} layers; after the colon, give a number from 1 to {most}")
    config.num_hidden_layers = layers


def _check_layers(name: str, config: Any) -> None:
    if (positions := getattr(config, "position_embedding_type", None) or "absolute") != "absolute":
        raise _refusal(name, f"has positions of type {positions!r}; choose one with absolute positions")
    activation = config.activation if config.model_type == "distilbert" else config.hidden_act
    if activation in _UNEXPORTABLE_ACTIVATIONS:
        raise _refusal(name, f"has the activation {activation!r}, which ONNX lacks; choose another encoder")


def load_tokenizer(name: str, config: Any) -> SubwordTokenizer:
    with _loading(name) as source:
        tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise _refusal(name, "has no tokenizer; save the tokenizer to the same folder")
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise _refusal(
                name,
                f"has a tokenizer written in Python, {type(tokenizer).__name__}, which a model cannot carry; "
                "choose an encoder that has a tokenizer.json",
            )
        special_ids = [
            _first_id(name, tokenizer, *roles)
            for roles in (("cls", "bos"), ("sep", "eos"), ("unk", "mask"), ("mask", "unk"))
        ]
        ordinary_ids = set(tokenizer.get_vocab().values()).difference(tokenizer.all_special_ids)
        if (count := max(*special_ids, *ordinary_ids) + 1) > config.vocab_size:
            raise _refusal(
                name,
                f"has embeddings for {config.vocab_size:,} subwords, and a tokenizer of {count:,}; "
                "save it with its own tokenizer, or call resize_token_embeddings first",
            )
        opening, closing, unknown, mask = special_ids
        capacity = config.max_position_embeddings - first_position(config) - 2
        subwords = SubwordTokenizer(
            tokenizer.backend_tokenizer.to_str(), SpecialTokens(opening, closing, unknown, mask, capacity)
        )
        subwords.encode(_RARE_CHARACTER)  # a vocabulary that lacks its unknown token raises here
    return subwords


def load_model(name: str, config: Any) -> Any:
    """The library gives random values to the weights that a file lacks, and only logs that."""
    with _loading(name) as source:
        model, report = transformers.AutoModel.from_pretrained(
            **source | _PLAIN, config=config, output_loading_info=True, ignore_mismatched_sizes=True
        )
    faults = {
        "are missing from its file": report["missing_keys"],
        "do not have the shape that config.json gives": [key for key, *_ in report["mismatched_keys"]],
        "are not finite": [key for key, weight in model.named_parameters() if not weight.isfinite().all()],
    }
    for fault, keys in faults.items():
        if used := sorted(key for key in keys if not key.startswith("pooler.")):
            raise _refusal(
                name,
                f"cannot be loaded whole: {len(used)} of its tensors, such as {used[0]}, {fault}; "
                "save the bare encoder with save_pretrained, or choose another",
            )
    return model


def blank_model(config: Any) -> Any:
    return transformers.AutoModel.from_config(config, **_PLAIN)


def first_position(config: Any) -> int:
    is_shifted = any(family in config.model_type for family in _COUNTING_FROM_PADDING)
    return int(config.pad_token_id) + 1 if is_shifted else 0


def _first_id(name: str, tokenizer: Any, *roles: str) -> int:
    for role in roles:
        if (found := getattr(tokenizer, f"{role}_token_id")) is not None:
            return int(found)
    raise _refusal(name, f"has a tokenizer with no {roles[0]}_token; name one in its tokenizer_config.json")


def _refusal(name: str, fault: str) -> SettingsError:
    return SettingsError(f"the encoder {name!r} {fault}")


def _parts_of(name: str) -> tuple[str, str, int | None]:
    """Of `PLACE[@REVISION][:LAYERS]`. A folder's own name may hold either sign."""
    cut = None if Path(name).is_dir() else re.fullmatch(r"(.+):([0-9]{1,4})", name)
    name, layers = (cut[1], int(cut[2])) if cut else (name, None)
    place, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    return place, revision, layers


@contextmanager
def _loading(name: str) -> Iterator[dict[str, Any]]:
    """Gives the arguments that find `name` or `name@revision`, and turns any failure into one line."""
    place, revision, _ = _parts_of(name)
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        if not Path(place).is_dir():
            _check_name(name, place)
        elif revision:
            raise _refusal(name, f"is a folder, which has no revisions; leave out @{revision}")
        yield {
            "pretrained_model_name_or_path": place,
            "revision": revision or "main",
            "trust_remote_code": False,
        }
    except SettingsError:
        raise
    except Exception as error:  # the hub, safetensors and tokenizers each raise their own
        raise SettingsError(f"cannot load the encoder {name!r}: {_explained(error, place)}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _check_name(name: str, place: str) -> None:
    if place == LSTM:
        raise _refusal(name, "takes no revision or layers; set lstm.layers")
    try:
        validate_repo_id(place)
    except HFValidationError:
        raise _refusal(
            name, "is no folder, and no name of the form NAME[@REVISION][:NUMBER_OF_LAYERS]"
        ) from None


def _explained(error: Exception, place: str) -> str:
    causes = (error, error.__cause__)
    if any(isinstance(cause, GatedRepoError) for cause in causes):
        return f"it is gated. Accept its terms at https://huggingface.co/{place}, and set HF_TOKEN"
    if any(isinstance(cause, RevisionNotFoundError) for cause in causes):
        return "it has no such revision. After the @, give a branch, a tag or a commit"
    if isinstance(error, ImportError):
        remedy = "Choose an encoder that needs no other library"
    elif Path(place).is_dir():
        remedy = "The folder needs config.json, the weights and the tokenizer"
    else:
        remedy = "Check the name; offline, download it elsewhere and give its folder, or use --encoder lstm"
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{cause}. {remedy}"
