"""Laying a preset, a TOML file or flags over settings, with each key and value checked."""

import dataclasses
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from nestling.errors import SettingsError, nearest
from nestling.settings.fields import Settings

Section = TypeVar("Section")

_PRESETS = Path(__file__).with_name("presets")
_OTHER_NAMES = {"lr": "rate", "learning_rate": "rate", "glove": "vectors"}
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def preset_settings(name: str, base: Settings | None = None) -> Settings:
    if name not in preset_names():
        raise SettingsError(f"there is no preset {name!r}; choose from {', '.join(preset_names())}")
    return override_from_file(base or Settings(), _PRESETS / f"{name}.toml")


def override_from_file(settings: Settings, path: Path) -> Settings:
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


def stored_settings(stored: Mapping[str, Any]) -> Settings:
    """Those of a model or checkpoint. Within one format, an unknown setting has no part in parsing."""
    known = set(_keys(Settings))

    def kept(section: Mapping[str, Any], prefix: str) -> dict[str, Any]:
        return {
            key: kept(value, f"{key}.") if isinstance(value, Mapping) else value
            for key, value in section.items()
            if prefix + key in known
        }

    return override(Settings(), kept(stored, ""))


def override(section: Section, changes: Mapping[str, Any], prefix: str = "") -> Section:
    """A copy of the settings with these changes. None changes nothing."""
    types = type(section).__annotations__
    values = {}
    for key, value in changes.items():
        if key not in types:
            raise SettingsError(
                f"there is no setting {prefix + key!r}; did you mean {_meant(prefix, key)!r}?"
            )
        if value is None:
            continue
        if not dataclasses.is_dataclass(types[key]):
            values[key] = _checked(value, types[key], prefix + key)
        elif isinstance(value, Mapping):
            values[key] = override(getattr(section, key), value, f"{key}.")
        else:
            raise SettingsError(f"{key!r} is a section: write [{key}], and its settings below that")
    return dataclasses.replace(section, **values)  # type: ignore[type-var]


def _meant(prefix: str, key: str) -> str:
    """The nearest real key: in this section if it has one of that name, else in any."""
    keys = list(_keys(Settings))
    name = nearest(_OTHER_NAMES.get(key.lower(), key.lower()), (key.rpartition(".")[2] for key in keys))
    return nearest(prefix + name, (key for key in keys if key.rpartition(".")[2] == name))


def _keys(section: type, prefix: str = "") -> Iterator[str]:
    for key, expected in section.__annotations__.items():
        yield prefix + key
        if isinstance(expected, type) and dataclasses.is_dataclass(expected):
            yield from _keys(expected, f"{key}.")


def _checked(value: Any, expected: Any, key: str) -> Any:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is Union or type(None) in arguments:
        return _checked(value, arguments[0], key)
    if origin is Annotated:
        (least, most), value = arguments[1], _checked(value, arguments[0], key)
        if least <= value <= most:
            return value
        wanted = f"at least {least}" if most == float("inf") else f"from {least} to {most}"
    elif origin is Literal:
        if value in arguments:
            return value
        wanted = "one of " + ", ".join(arguments)
    elif origin is tuple:
        any_length = arguments[-1] is Ellipsis
        if isinstance(value, list | tuple) and (any_length or len(value) == len(arguments)):
            return tuple(_checked(item, arguments[0], key) for item in value)
        wanted = "a list" if any_length else f"a list of {len(arguments)}"
    elif type(value) is expected or (type(value), expected) == (int, float):
        return expected(value)
    else:
        wanted = _TYPE_NAMES[expected]
    raise SettingsError(f"{key} must be {wanted}, not {value!r}")
