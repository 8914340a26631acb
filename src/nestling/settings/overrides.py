"""Laying a preset, a TOML file or flags over settings, with each key and value checked."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from nestling.errors import SettingsError, nearest
from nestling.settings.fields import Settings
from nestling.settings.spellings import PRESENT_SPELLINGS, RELEASED_SPELLINGS

_PRESETS = Path(__file__).with_name("presets")
_NAMES_ELSEWHERE = {"lr": "learning_rate", "glove": "vectors"}
_FIRST_RELEASES_RINE = {"rine.tagging_loss": False, "rine.end_pointer": "last"}  # it stored neither


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def preset_settings(name: str, base: Settings | None = None) -> Settings:
    if name not in preset_names():
        raise SettingsError(f"there is no preset {name!r}; choose from {', '.join(preset_names())}")
    return override_from_file(base or Settings(), _PRESETS / f"{name}.toml")


def with_preset_as_begun(settings: Settings, preset: str, begun: Settings) -> Settings:
    """Under the first release's version of the preset, if an unfinished training was `begun` with that."""
    if not (path := _PRESETS / "format-1" / f"{preset}.toml").exists():
        return settings
    versions = preset_settings(preset), override_from_file(Settings(), path)
    own, stored, present, earlier = (_flattened(asdict(each)) for each in (settings, begun, *versions))
    left = {key: earlier[key] for key in own if stored[key] != own[key] == present[key] != earlier[key]}
    return _validated(_nested(own | left)) if left.items() <= stored.items() else settings


def with_rine_as_begun(settings: Settings, begun: Settings) -> Settings:
    """With those of the first release's defaults for RINE that an unfinished training was `begun` with."""
    return override(settings, dict(_FIRST_RELEASES_RINE.items() & _flattened(asdict(begun)).items()))


def override_from_file(settings: Settings, path: Path) -> Settings:
    import tomllib  # parsing reads no such file

    try:
        return override(settings, tomllib.loads(path.read_text("utf-8-sig")))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: not TOML: {error}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8; save it as UTF-8") from None
    except (ValueError, OverflowError, RecursionError):
        raise SettingsError(f"{path}: a number is too long, or lists are nested too deep") from None
    except (OSError, SettingsError) as error:
        raise SettingsError(f"{path}: {getattr(error, 'strerror', error)}") from None


def override(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A copy of the settings with these changes. None changes nothing."""
    given: dict[str, Any] = {}
    for typed, value in _flattened(changes).items():
        if (key := PRESENT_SPELLINGS.get(typed, typed)) in _SECTIONS:
            raise SettingsError(f"{key!r} is a section: write [{key}], and its settings below that")
        if key == "preset":
            raise SettingsError(
                "a preset is no setting, but the settings' starting point; give it as --preset"
            )
        if key not in _KEYS:
            raise SettingsError(f"there is no setting {typed!r}; did you mean {_meant(typed)!r}?")
        if value is not None and key in given:
            raise SettingsError(f"{key} and {RELEASED_SPELLINGS[key]} are one setting; keep one")
        if value is not None:
            given[key] = value
    return _validated(_nested(_flattened(asdict(settings)) | given)) if given else settings


def _validated(fields: Mapping[str, Any]) -> Settings:
    from pydantic import TypeAdapter, ValidationError  # only here, so that loading a model never waits for it

    try:  # as JSON, in which strict checking takes a list for a tuple and a table for a section
        return TypeAdapter(Settings).validate_json(json.dumps(fields, default=str), strict=True)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        cause = "needs more items" if fault["type"] == "missing" else fault["msg"].partition(" ")[2]
        raise SettingsError(f"{key} {cause}, not {fault['input']!r}") from None


def differences(settings: Settings, others: Settings) -> list[str]:
    """Those of the settings that the others lack, each as `key = value`."""
    own, other = _flattened(asdict(settings)), _flattened(asdict(others))
    return [
        f"no {key}" if value is None else f"{key} = {json.dumps(value)}"
        for key, value in own.items()
        if value != other[key]
    ]


def to_stored(settings: Settings) -> dict[str, Any]:
    """As a model or a checkpoint holds them."""
    flat = _flattened(asdict(settings))
    return _nested({RELEASED_SPELLINGS.get(key, key): value for key, value in flat.items()})


def from_stored(stored: Mapping[str, Any]) -> Settings:
    """They were checked before they were stored. Within one format, an unknown one has no part in parsing."""
    flat = {PRESENT_SPELLINGS.get(key, key): value for key, value in _flattened(stored).items()}
    if flat.get("model") == "rine":
        flat = _FIRST_RELEASES_RINE | flat
    if unknown := sorted(flat.keys() - _KEYS):
        message = "stored settings of a later release are passed over (%s); upgrade Nestling to use them"
        logging.getLogger("nestling").warning(message, ", ".join(unknown))
    fields = _nested(
        {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in flat.items()
            if key in _KEYS
        }
    )
    return Settings(
        **{key: _SECTIONS[key](**own) if key in _SECTIONS else own for key, own in fields.items()}
    )


def _flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With keys such as `training.epochs`."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": own for name, own in value.items()}
        elif value is not None or key not in _SECTIONS:
            flat[str(key)] = value
    return flat


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in flat.items():
        section, _, name = key.rpartition(".")
        (fields.setdefault(section, {}) if section else fields)[name] = value
    return fields


def _meant(typed: str) -> str:
    """The nearest real key: in this section if it has one of that name, else in any."""
    section, dot, name = typed.lower().rpartition(".")
    keys = [*_KEYS, *_SECTIONS, *PRESENT_SPELLINGS]
    name = nearest(_NAMES_ELSEWHERE.get(name, name), (key.rpartition(".")[2] for key in keys))
    meant = nearest(section + dot + name, (key for key in keys if key.rpartition(".")[2] == name))
    return PRESENT_SPELLINGS.get(meant, meant)


_SECTIONS: dict[str, Any] = {name: own for name, own in Settings.__annotations__.items() if is_dataclass(own)}
_KEYS = frozenset(_flattened(asdict(Settings())))
