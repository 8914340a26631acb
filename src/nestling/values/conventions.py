"""How a slot settles what its text leaves open."""

from typing import NamedTuple


class Conventions(NamedTuple):
    language: str = "en"
    past: bool = False  # "Friday" is the last one, not the next
    day_first: bool | None = None  # in "01/02"; None where the slot does not say


def is_english(language: str) -> bool:
    return language[:3].lower() in ("en", "en-", "en_")
