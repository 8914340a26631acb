"""A tool's definition, as far as a model can learn it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

ParameterType = Literal[
    "string", "integer", "number", "boolean", "enum", "date", "time", "date-time", "duration", "object"
]
DATED_TYPES = ("date", "time", "date-time")
RESOLVED_TYPES = ("integer", "number", "duration", *DATED_TYPES)


@dataclass(frozen=True)
class Parameter:
    """Of an array, `type` and all after `is_array` describe one item."""

    name: str
    type: ParameterType
    description: str = ""
    required: bool = False
    has_default: bool = False
    default: Any = None
    nullable: bool = False  # so that a required one that was not said is null, and not missing
    unlearnable: str = ""  # why no words can give it, if none can; it then only gets its default
    is_array: bool = False
    enum: tuple[Any, ...] = ()  # of strings, numbers or booleans
    bounds: dict[str, Any] = field(default_factory=dict)  # JSON Schema's own keywords, such as minimum
    example: str = ""  # of a date or time, the form that the examples give it, such as "00:00"
    parameters: tuple[Parameter, ...] = ()  # of an object
    min_items: int = 0
    max_items: int | None = None
    unique_items: bool = False

    @cached_property
    def named(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def has_numeric_values(self) -> bool:
        """Whether its enum holds anything but strings."""
        return not all(isinstance(value, str) for value in self.enum)

    def at(self, path: str) -> Parameter | None:
        """The parameter that a name, or a path such as `options.express`, leads to."""
        first, _, rest = path.partition(".")
        return self.named.get(path) or (self.named[first].at(rest) if first in self.named else None)

    def walk(self) -> Iterator[tuple[Parameter, Parameter]]:
        """Each parameter below this one, after its owner."""
        for parameter in self.parameters:
            yield self, parameter
            yield from parameter.walk()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Parameter:
        parameters = tuple(map(cls.from_dict, stored["parameters"]))
        return replace(cls(**stored), enum=tuple(stored["enum"]), parameters=parameters)


Tool = Parameter  # a function is an object that has the function's name, and its parameters as properties
