"""What can be set, and how presets, files and flags set it."""

from nestling.settings.choosing import choose_settings
from nestling.settings.fields import LSTM, Family, Settings, TeachingSettings, TrainingSettings, ValueSettings
from nestling.settings.overrides import (
    override,
    override_from_file,
    preset_names,
    preset_settings,
    stored_settings,
)

__all__ = [
    "LSTM",
    "Family",
    "Settings",
    "TeachingSettings",
    "TrainingSettings",
    "ValueSettings",
    "choose_settings",
    "override",
    "override_from_file",
    "preset_names",
    "preset_settings",
    "stored_settings",
]
