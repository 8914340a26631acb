"""A row's calls as a flat list of the single values that must be found in its text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from nestling.calls.answers import Call
from nestling.calls.tools import Parameter, Tool


class Holder(NamedTuple):
    """A call, or an object in one."""

    number: int  # among its siblings
    name: str


Path = tuple[Holder, ...]


class Argument(NamedTuple):
    path: Path  # from its call down to the object that holds it
    parameter: Parameter
    value: Any

    @property
    def is_default(self) -> bool:
        """If so, it needs no words."""
        default = self.parameter.default
        return self.parameter.has_default and not self.parameter.is_array and default == self.value

    @property
    def can_be_implied(self) -> bool:
        return self.parameter.type in ("enum", "boolean")

    def __str__(self) -> str:
        return f"{'.'.join(holder.name for holder in self.path)}.{self.parameter.name} = {self.value}"


def arguments_of(calls: Sequence[Call], tools: Mapping[str, Tool]) -> list[Argument]:
    def below(path: Path, owner: Parameter, given: Mapping[str, Any]) -> Iterator[Argument]:
        for parameter in owner.parameters:
            if (value := given.get(parameter.name)) is None or parameter.unlearnable:
                continue
            for number, item in enumerate(value if parameter.is_array else [value]):
                if parameter.type == "object" and item is not None:
                    yield from below((*path, Holder(number, parameter.name)), parameter, item)
                elif item not in (None, ""):
                    yield Argument(path, parameter, item)

    return [
        argument
        for number, call in enumerate(calls)
        for argument in below((Holder(number, call.name),), tools[call.name], call.arguments)
    ]
