"""The options of one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nestling.errors import OptionError

# For a parameter's or a slot's name: its values, or a mapping from each value to its synonyms.
ValueLists = Mapping[str, Sequence[Any] | Mapping[Any, Sequence[str]]]


@dataclass(frozen=True, slots=True)
class ParseOptions:
    """`Parser.parse` says what each means."""

    intents: Sequence[str] | None = None
    alternatives: int = 0
    now: datetime | None = None
    zone: str | None = None
    values: ValueLists | None = None
    with_ranking: bool = False  # of the intents, which only the Rasa route shows

    def __post_init__(self) -> None:
        if (intents := self.intents) is not None:
            object.__setattr__(self, "intents", () if isinstance(intents, str) else tuple(intents))
            if not self.intents:
                raise OptionError("intents must be a list of one or more names")
        if self.alternatives < 0:
            raise OptionError(f"alternatives must be 0 or more, not {self.alternatives}")
        if self.now is not None and not isinstance(self.now, datetime):
            raise TypeError(f"now is a datetime, not {type(self.now).__name__}")


NO_OPTIONS = ParseOptions()
