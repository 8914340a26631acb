"""The trees that tools allow: what may sit in what, and which labels may share a span."""

from collections.abc import Collection, Iterator, Sequence

from nestling.calls.tools import Parameter, Tool
from nestling.outline import Chain
from nestling.tree import Label

NO_CALL = Label("intent", "None")  # the root of a text that asks for no tool


def label_paths(tools: Sequence[Tool], known: Collection[Label]) -> Iterator[Chain]:
    """From each function down to each of its parameters, as far as the labels are known."""

    def paths(above: Chain, owner: Parameter) -> Iterator[Chain]:
        if above[-1] in known:
            yield above
            for parameter in owner.parameters:
                if not parameter.unlearnable:
                    yield from paths((*above, Label("slot", parameter.name)), parameter)

    for tool in tools:
        yield from paths((Label("intent", tool.name),), tool)


def all_functions(tools: Sequence[Tool]) -> Parameter:
    """What a root with no intent holds: any number of calls, and the arguments that they share."""
    shared = {parameter.name: parameter for tool in reversed(tools) for parameter in tool.parameters}
    return Parameter("", "object", parameters=tuple(shared.values()))


def required_enums(tools: Sequence[Tool]) -> set[tuple[str, str]]:
    """By function and parameter. Such a value, like "fries", tells its function by itself."""
    return {(tool.name, own.name) for tool in tools for own in tool.parameters if own.required and own.enum}
