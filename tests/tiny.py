"""Small examples and small encoders, so that real models train in seconds."""

import json
import string
from datetime import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import torch
import transformers
from pydantic import Field
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

import nestling

# Nested nodes, a chain on one span, a label inside itself, a slot over the whole text, and equal neighbours.
ASSISTANT = [
    "[IN:GO way to [SL:PLACE [IN:EVENT the [SL:SORT party ] ] ] ]",
    "[IN:GO drive to [SL:PLACE oslo ] [SL:TIME today ] ]",
    "[IN:GO drive to [SL:PLACE [IN:EVENT [SL:SORT dinner ] ] ] ]",
    "[IN:GO [SL:PLACE rome ] ]",
    "[IN:GO way to [SL:PLACE [IN:EVENT the fair near [SL:PLACE oslo ] ] ] ]",
    "[IN:EVENT any [SL:SORT party ] [SL:TIME tonight ] ? ]",
    "[IN:EVENT any [SL:SORT jazz ] [SL:SORT dinner ] ]",
    "[IN:EVENT what is on ]",
    "[IN:HELLO good morning ]",
    "[IN:HELLO hi ]",
]
ENTITIES = [
    "she joined [SL:ORG bank of [SL:LOC oslo ] ] .",
    "[SL:ORG [SL:ORG acme ] labs ] is big .",
    "we left [SL:LOC rome ] today .",
    "nothing is here .",
    "[SL:LOC oslo ] is cold .",
    "he likes [SL:ORG acme ] .",
]
SMALL = {
    "training": {
        "updates": 160,
        "batch_size": 64,
        "learning_rate": 5e-3,
        "head_learning_rate": 5e-3,
        "layerwise_decay": 1,
        "patience": 99,
        "dropout": 0,
        "attention_dropout": 0,
        "bf16": False,  # so that the small models are alike on every CPU
        "train_embeddings": True,
    },
    "augmentation": {"slot_replacement": 0, "word_masking": 0, "spoken_form": 0},
    "span": {"hidden": 32},
    "lstm": {"embedding": 16, "hidden": 16, "min_count": 1, "word_dropout": 0},
    "seq2seq": {"layers": 1, "heads": 2, "width": 32, "hidden": 32},
}


def small(**changes):
    """The small settings, with sections merged."""
    return SMALL | {
        key: SMALL.get(key, {}) | new if isinstance(new, dict) else new for key, new in changes.items()
    }


def trees(lines):
    with TemporaryDirectory() as folder:
        path = Path(folder, "trees.txt")
        path.write_text("\n".join(lines), "utf-8")
        return list(nestling.read(path, format="top"))


_OWN_SHAPES = {
    "deberta-v2": {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"]},
    "modernbert": {"local_attention": 8, **dict.fromkeys(("bos_token_id", "eos_token_id"))}
    | {"cls_token_id": 0, "sep_token_id": 2},
}


def save_encoder(folder, model_type, width=32, positions=512):
    """A random encoder of this type, with the kind of tokenizer that the type really has."""
    specials = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    options = {"special_tokens": list(specials.values()), "show_progress": False}
    words = sorted({word for tree in trees(ASSISTANT) + trees(ENTITIES) for word in tree.text.split()})
    letters = list(string.ascii_lowercase)
    if model_type == "roberta":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
        tokenizer.train_from_iterator([f" {word}" for word in words], trainer)
    elif model_type == "xlm-roberta":
        vocabulary = [*specials.values(), "▁", *letters, *(f"▁{word}" for word in words)]
        tokenizer = Tokenizer(models.Unigram([(subword, -1.0) for subword in vocabulary], unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        vocabulary = dict.fromkeys(
            [*specials.values(), *letters, *(f"##{letter}" for letter in letters), *words]
        )
        vocabulary.pop("today")  # so that a word has several subwords
        tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(vocabulary)}, unk_token="<unk>"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.enable_truncation(8)  # as saved tokenizers often have it
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(folder)

    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.1}
    sizes |= {"hidden_dim" if model_type == "distilbert" else "intermediate_size": 32}
    sizes |= _OWN_SHAPES.get(model_type, {})
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=tokenizer.get_vocab_size(),
        pad_token_id=1,
        max_position_embeddings=positions,
        **sizes,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def set_light(room: str, on: bool, colour: Literal["red", "white", "dark_blue"] | None = None):
    """Switch a light."""


def set_alarm(time: time, repeats: Annotated[int, Field(ge=1, le=9)] = 1):
    """Wake me."""


def stop_music():
    """Stop the music."""


TOOLS = [set_light, set_alarm, stop_music]


def light(room, on, **colour):
    return {"name": "set_light", "arguments": {"room": room, "on": on, **colour}}


def alarm(time, **repeats):
    return {"name": "set_alarm", "arguments": {"time": time, **repeats}}


STOP = {"name": "stop_music", "arguments": {}}
# Implied choices, an enum, values to resolve, several calls, shared words, no arguments, and no call.
CALLS = {
    "bank on": [light("bank", True)],
    "fair off": [light("fair", False)],
    "the labs on in red": [light("labs", True, colour="red")],
    "the bank on in white": [light("bank", True, colour="white")],
    "labs off": [light("labs", False)],
    "bank and fair on in red": [light("bank", True, colour="red"), light("fair", True, colour="red")],
    "fair on and labs off": [light("labs", False), light("fair", True)],
    "wake me at 7 am": [alarm("07:00")],
    "wake me at 6 pm two times": [alarm("18:00", repeats=2)],
    "stop": [STOP],
    "stop and bank off": [STOP, light("bank", False)],
    "good morning": [],
}


def save_calls(path, rows=CALLS):
    path.write_text(
        "".join(json.dumps({"text": text, "calls": calls}) + "\n" for text, calls in rows.items())
    )
    return path
