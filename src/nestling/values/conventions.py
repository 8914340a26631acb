"""How a slot settles what its text leaves open."""

from typing import NamedTuple

from nestling.settings import ValueSettings


class Conventions(NamedTuple):
    language: str = "en"
    past: bool = False  # "Friday" is the last one, not the next
    day_first: bool | None = None  # in "01/02"; None where the slot does not say


def conventions_of(settings: ValueSettings, label: str) -> Conventions:
    day_first = True if label in settings.day_first else False if label in settings.month_first else None
    return Conventions(settings.language or "en", label in settings.past, day_first)


def is_english(language: str) -> bool:
    return language[:3].lower() in ("en", "en-", "en_")
