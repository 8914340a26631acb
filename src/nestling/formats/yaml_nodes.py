"""YAML as untyped nodes, so that `no` and `007` stay text and lines are known."""

import warnings
from typing import Any, TypeAlias

from nestling.formats.findings import Fault

Node: TypeAlias = Any  # ruamel.yaml's, which is slow to import and so is imported only to read YAML

MAX_YAML_LENGTH = 20_000_000  # the YAML library reads about a megabyte a second


def compose(text: str, remedy: str) -> list[Node]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text) > MAX_YAML_LENGTH:
        raise Fault(f"the YAML is longer than {MAX_YAML_LENGTH:,} characters; split it into several files")
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(YAML(typ="base", pure=True).compose_all(text))
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # odd escapes raise the others
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if "\xa0" in "".join(text.split("\n", line)[max(line - 2, 0) : line]):  # as pasted from a web page
            remedy = "replace the no-break spaces here with plain ones"
        raise Fault(f"this is not valid YAML; {remedy}", problem, line) from None


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def only_once(node: Node, seen: set[int]) -> Node:
    """Aliases of aliases can make a small file hold billions of examples."""
    if id(node) in seen:
        raise Fault(
            "a YAML alias repeats these examples; write them out, or remove the alias", line=line_of(node)
        )
    seen.add(id(node))
    return node


def fields_of(node: Node, example: str) -> dict[str, Node]:
    if node.id != "mapping" or any(key.id != "scalar" for key, _ in node.value):
        raise Fault(f"expected keys, as in {example}", line=line_of(node))
    fields: dict[str, Node] = {}
    for key, value in node.value:
        if key.value in fields:
            raise Fault(
                "a key is there twice; start each block with '- ', or remove one", key.value, line_of(key)
            )
        fields[key.value] = value
    return fields
