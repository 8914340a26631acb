"""What can be set, and how presets, files and flags set it."""

from nestling.settings.choosing import choose_settings, with_encoder
from nestling.settings.fields import (
    AUTO,
    LSTM,
    SENTENCE_ENCODER,
    SPAN_ENCODER,
    VALUE_TYPES,
    DistillationSettings,
    Family,
    Settings,
    TrainingSettings,
    ValueSettings,
)
from nestling.settings.overrides import (
    differences,
    from_stored,
    override,
    override_from_file,
    preset_names,
    preset_settings,
    to_stored,
    with_preset_as_begun,
    with_rine_as_begun,
)
from nestling.settings.spellings import released_keys

__all__ = [
    "AUTO",
    "LSTM",
    "SENTENCE_ENCODER",
    "SPAN_ENCODER",
    "VALUE_TYPES",
    "DistillationSettings",
    "Family",
    "Settings",
    "TrainingSettings",
    "ValueSettings",
    "choose_settings",
    "differences",
    "from_stored",
    "override",
    "override_from_file",
    "preset_names",
    "preset_settings",
    "released_keys",
    "to_stored",
    "with_encoder",
    "with_preset_as_begun",
    "with_rine_as_begun",
]
