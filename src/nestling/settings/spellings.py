"""Settings that have another spelling. `--config` takes either; stored files keep the first release's."""

from collections.abc import Mapping
from typing import Any

RELEASED_SPELLINGS = {
    "training.learning_rate": "training.rate",
    "training.head_learning_rate": "training.head_rate",
    "training.layerwise_decay": "training.lowest_rate_share",
    "training.max_grad_norm": "training.clip",
    "augmentation.slot_replacement": "training.swap",
    "augmentation.word_masking": "training.hide",
    "augmentation.spoken_form": "training.spoken",
    "distillation.teacher_encoder": "teaching.encoder",
    "distillation.augmented_texts": "teaching.variations",
    "span.crf_loss": "span.tree_loss",
    "span.tagging_loss": "span.word_loss",
    "span.gazetteer_bonus": "span.listed_bonus",
}
PRESENT_SPELLINGS = {released: present for present, released in RELEASED_SPELLINGS.items()}


def released_keys(values: Mapping[str, Any]) -> dict[str, Any]:
    """For a record that holds settings without their sections."""
    names = {new.partition(".")[2]: old.partition(".")[2] for new, old in RELEASED_SPELLINGS.items()}
    return {names.get(name, name): value for name, value in values.items()}
