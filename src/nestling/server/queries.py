"""What the bodies of all routes but Rasa's have in common: the options of a text, and how a fault is told."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from starlette.exceptions import HTTPException

from nestling.decoding.options import ParseOptions
from nestling.server.limits import FEW_VALUES

Body = TypeVar("Body", bound=BaseModel)


class Context(BaseModel):
    """What a text's values depend on."""

    model_config = ConfigDict(strict=True, extra="forbid")

    now: datetime | None = Field(None, description="The time that dates are resolved against.")
    zone: str | None = Field(None, description="An IANA time zone, such as Europe/Oslo.")
    values: dict[str, Any] | None = Field(
        None, description="For a parameter or slot: a list of its values, or each value with its synonyms."
    )

    @field_validator("now", mode="before")
    @classmethod
    def _in_iso_form(cls, given: object) -> object:
        """Left to pydantic, 20260328 would be seconds since 1970."""
        return datetime.fromisoformat(given) if isinstance(given, str) else given

    @property
    def is_costly(self) -> bool:
        """Long lists that the model has not met yet take longer than a long text."""
        return _entries(self.values) > FEW_VALUES

    def options(self) -> ParseOptions:
        return ParseOptions(now=self.now, zone=self.zone, values=self.values)


def _entries(lists: dict[str, Any] | None) -> int:
    """The model checks their shape, and limits their size."""
    count = 0
    for entries in (lists or {}).values():
        count += len(entries) if isinstance(entries, list | dict) else 1
        if isinstance(entries, dict):
            count += sum(len(synonyms) for synonyms in entries.values() if isinstance(synonyms, list))
    return count


def read_body(shape: type[Body], body: bytearray, status: int, closed: type[BaseModel] | None = None) -> Body:
    """Refuses a wrong one with `status`. `closed` is the part of it that takes no other keys, if not all."""
    try:
        return shape.model_validate_json(body)
    except ValidationError as invalid:
        fault = invalid.errors(include_url=False)[0]
        place = ".".join(map(str, fault["loc"])) or "the body"
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            keys = sorted((closed or shape).model_fields, key=lambda key: key in Context.model_fields)
            cause = f"there is no such key; the keys are {', '.join(keys)}"
        raise HTTPException(status, f"{place}: {cause}") from None
