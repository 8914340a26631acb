"""What a model chooses for a node, where no span of words can say it: a classifier on that node."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nestling.calls.tools import Tool
from nestling.outline import Outline
from nestling.tree import NO_INTENT, Label, single_intents

OWN_VALUE = ""  # as a name: the choice is the slot's own value, from its enum
INTENTS = "intents"
ANY_INTENTS = Label("intent", "+")  # the one root of a multi-intent model, on which the intents are chosen


class ChoiceGroup(NamedTuple):
    owner: Label
    name: str
    options: tuple[Any, ...]
    is_multi_label: bool = False  # any number of the options; else one, or none

    def chosen_in(self, value: Any) -> list[bool]:
        chosen = value if self.is_multi_label else [value]
        return [option in (chosen or ()) for option in self.options]


def with_intents_as_choices(outline: Outline) -> Outline:
    return outline._replace(root=ANY_INTENTS, choices={INTENTS: single_intents(outline.root)})


def intent_group(roots: Iterable[Label]) -> ChoiceGroup | None:
    """None unless some root joins several intents."""
    roots = set(roots) - {NO_INTENT}
    is_plain = all(root == Label("intent", root.name) for root in roots)
    if not is_plain or all(len(single_intents(root)) == 1 for root in roots):
        return None
    names = sorted({name for root in roots for name in single_intents(root)})
    return ChoiceGroup(ANY_INTENTS, INTENTS, tuple(names), is_multi_label=True)


def argument_groups(outlines: Sequence[Outline], tools: Sequence[Tool]) -> tuple[ChoiceGroup, ...]:
    """One for the value of each enum slot, and one for each argument that some example only implies."""
    implied: dict[tuple[Label, str], list[Any]] = defaultdict(list)
    for node in (node for outline in outlines for node in outline.with_root()):
        for name, value in (node.choices or {}).items():
            implied[node.label, name].append(value)
    groups = []
    for (owner, name), values in sorted(implied.items(), key=lambda item: repr(item[0])):
        options = [each for value in values for each in (value if isinstance(value, list) else [value])]
        is_array = any(isinstance(value, list) for value in values)
        groups.append(ChoiceGroup(owner, name, tuple(sorted(set(options), key=repr)), is_array))

    slots = {node.label for outline in outlines for node in outline.nodes}
    enums: dict[Label, dict[Any, None]] = defaultdict(dict)
    for _, parameter in (pair for tool in tools for pair in tool.walk()):
        if parameter.type == "enum" and (label := Label("slot", parameter.name)) in slots:
            enums[label] |= dict.fromkeys(parameter.enum)
    return (*groups, *(ChoiceGroup(label, OWN_VALUE, tuple(values)) for label, values in enums.items()))
