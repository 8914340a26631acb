"""A tree for the terminal, one node a line."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from nestling.drawing.text import draw_arguments, draw_label, draw_value, fold, plain
from nestling.markup import DOUBTFUL
from nestling.tree import Tree

_ASCII_GUIDES = str.maketrans("├└─│", "+`-|")


def draw_tree(tree: Tree) -> RenderableType:
    """Each node's label and words, with its value, choices and confidence where it has them."""
    return _Drawing(tree)


@dataclass(frozen=True)
class _Drawing:
    """rich's own tree drops nodes whose guides fill the terminal; this one numbers their level instead."""

    tree: Tree

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for node, level, first, rest in _with_guides(self.tree, 1, "", ""):
            if len(first) > options.max_width // 2:
                first = f"{level}> "
                rest = " " * len(first)
            elif options.ascii_only:
                first, rest = first.translate(_ASCII_GUIDES), rest.translate(_ASCII_GUIDES)
            yield from fold(console, _draw_node(node), options.max_width, first, rest)


def _with_guides(node: Tree, level: int, first: str, rest: str) -> Iterator[tuple[Tree, int, str, str]]:
    yield node, level, first, rest
    for child in node.children:
        branch, trunk = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _with_guides(child, level + 1, rest + branch, rest + trunk)


def _draw_node(node: Tree) -> Text:
    line = Text.assemble(draw_label(node.full_label), f'  "{plain(node.text)}"')
    if node.value is not None:
        line += Text.assemble((" = ", "green"), draw_value(node.value))
    if node.choices:
        line += Text.assemble("  ", draw_arguments(node.choices))
    if node.confidence is not None:
        line.append(f"  {node.confidence:.0%}", "yellow" if node.confidence < DOUBTFUL else "dim")
    if node.out_of_scope:
        line.append("  out of scope", "bold yellow")
    return line
