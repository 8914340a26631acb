"""Calls as a programmer would write them: `set_light(room="hall", on=false)`."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from nestling.calls.answers import Answer, Call
from nestling.calls.tools import Parameter
from nestling.drawing.text import draw_arguments, fold, plain
from nestling.drawing.trees import draw_tree


def draw_answer(answer: Answer) -> RenderableType:
    """The tree, and under it one line for each call."""
    return _Drawing(answer)


@dataclass(frozen=True)
class _Drawing:
    answer: Answer

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield draw_tree(self.answer.tree)
        for line in [*map(draw_call, self.answer.calls)] or [Text("no calls", "dim")]:
            yield from fold(console, line, options.max_width, "=> ", "   ")


def draw_call(call: Call) -> Text:
    line = Text.assemble((plain(call.name), "bold magenta"), "(", draw_arguments(call.arguments), ")")
    if call.missing:
        line.append(f"  missing {plain(', '.join(call.missing))}", "bold yellow")
    return line


def written_calls(calls: Iterable[Call]) -> str:
    return "; ".join(draw_call(call).plain for call in calls) or "no calls"


def signature(tool: Parameter) -> str:
    """A tool's name and parameters. `?` marks one that is optional, and `[]` an array."""
    return f"{tool.name}({_parameters(tool)})"


def _parameters(owner: Parameter) -> str:
    return ", ".join(
        own.name
        + "?" * (not own.required)
        + "[]" * own.is_array
        + f"{{{_parameters(own)}}}" * bool(own.parameters)
        for own in owner.parameters
    )
