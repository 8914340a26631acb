"""What the model brings to the page: its trees and, with tools, the values and calls of any tree."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from nestling.calls.answers import Call
from nestling.calls.grammar import all_functions
from nestling.calls.names import likeness, spoken
from nestling.calls.tools import Parameter
from nestling.runtime.parser import load, model_of
from nestling.tree import Tree
from nestling.values.filling import Values

_ALTERNATIVES = 3
_LEAST_LIKENESS = 0.5


class Suggestions:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.parser = load(folder)
        model = model_of(self.parser)
        self.pipeline, self.trained_on = model.pipeline, model.manifest.training.get("examples")
        self.tools = {tool.name: tool for tool in self.pipeline.schema.tools}
        self._values = Values(self.pipeline, {})

    def tree(self, text: str) -> Tree:
        alternatives = _ALTERNATIVES if self.pipeline.decoder.obeys_roots else 0
        tree = self.parser.parse(text, alternatives=alternatives)
        return tree if self.tools else _without_values(tree)

    def calls(self, tree: Tree) -> tuple[Call, ...]:
        return self._values.answer(tree).guess

    def with_values(self, tree: Tree) -> Tree:
        """Each slot that has no value gets what its words give it, if anything."""
        if not self.tools:
            return tree
        resolved = self._values.fill(deepcopy(tree), self._values.reference_time(None, None))
        return self._filled(tree, resolved, all_functions([*self.tools.values()]))

    def _filled(self, node: Tree, resolved: Tree, owner: Parameter | None) -> Tree:
        name, value = node.label or "", node.value
        if node.kind == "intent":
            owner = self.tools.get(name)
        elif node.kind == "slot" and (owner := owner and owner.named.get(name)) and value is None:
            value = resolved.value
            if owner.type == "enum" and value is None:
                value = self._enum_value(owner, node.text)
        pairs = zip(node.children, resolved.children, strict=True)
        return replace(node, value=value, children=tuple(self._filled(*pair, owner) for pair in pairs))

    def _enum_value(self, parameter: Parameter, text: str) -> object:
        if (listed := self.pipeline.gazetteer.value(parameter.name, text)) is not None:
            return next((own for own in parameter.enum if str(own) == str(listed)), None)
        likenesses = {own: likeness(text.casefold(), spoken(own)) for own in parameter.enum}
        best = max(likenesses, key=likenesses.__getitem__)
        return best if likenesses[best] >= _LEAST_LIKENESS else None


def _without_values(tree: Tree) -> Tree:
    """A slot's value in the file is learnt as a synonym, and that of "tomorrow" is true for one day."""
    children, alternatives = (tuple(map(_without_values, own)) for own in (tree.children, tree.alternatives))
    return replace(tree, value=None, children=children, alternatives=alternatives)
