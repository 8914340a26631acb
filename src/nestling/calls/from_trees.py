"""The calls of a model that has no tools: its intents are the functions, and its slots the parameters."""

from collections import defaultdict
from typing import Any

from nestling.calls.answers import Call
from nestling.tree import Tree


def calls_without_tools(tree: Tree) -> tuple[Call, ...]:
    """The root's call; or, under a root with no intent, that of each intent."""
    nodes = [tree] if tree.label else [child for child in tree.children if child.kind == "intent"]
    return tuple(Call(node.label or "", _arguments(node)) for node in nodes)


def _arguments(node: Tree) -> dict[str, Any]:
    """A slot that is said more than once gives a list. A template's fixed slots are arguments too."""
    values = defaultdict(list)
    for child in node.children:
        values[child.role or child.label or ""].append(_value(child))
    fixed = node.choices if node.kind == "intent" else {}
    return fixed | {name: own if len(own) > 1 else own[0] for name, own in values.items()}


def _value(node: Tree) -> Any:
    if node.kind == "intent":
        return Call(node.label or "", _arguments(node)).to_dict()
    if node.value is not None or not node.children:
        return node.text if node.value is None else node.value
    holds_one_call = len(node.children) == 1 and node.children[0].kind == "intent"
    return _value(node.children[0]) if holds_one_call else _arguments(node)
