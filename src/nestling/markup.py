"""A tree as nested HTML boxes over its text, and calls. drawing/static/ builds the same in a browser."""

import html
import json
import re
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from typing import Any

Node = Any  # a `Tree`, which asks this module for its drawing and so cannot be imported here

DOUBTFUL = 0.5  # a lower confidence is pointed out
_HUES = 12
_UNWRITABLE = r"[\0\ud800-\udfff]"
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\U00010800-\U00010fff\U0001e800-\U0001efff]"


def tree_html(tree: Node) -> str:
    """A fragment for a notebook, with its own styles and no script."""
    return f"<style>{static_file('tree.css')}</style>{tree_markup(tree)}"


def tree_markup(tree: Node, wrong: Container[int] = ()) -> str:
    """The tree and its alternatives. `wrong` holds the `id` of each node to point out."""
    direction = next(iter(_directions(tree.text)), "ltr")
    best, *others = (
        f'<div class="nl-root" dir="{direction}">{_node(root, direction, direction, wrong)}</div>'
        for root in (tree, *tree.alternatives)
    )
    if others:
        best += f'<div class="nl-others"><div class="nl-caption">Alternatives</div>{"".join(others)}</div>'
    return f'<div class="nl-tree">{best}</div>'


def calls_markup(calls: Sequence[Any], wrong: Container[int] = ()) -> str:
    """Each `Call` as a programmer would write it. `wrong` holds the `id` of each to point out."""
    lines = "".join(_call(call, id(call) in wrong) for call in calls)
    return '<div class="nl-calls">' + (lines or '<div class="nl-caption">No calls</div>') + "</div>"


@cache
def static_file(name: str) -> str:
    return (Path(__file__).parent / "drawing" / "static" / name).read_text("utf-8")


def escape(text: str) -> str:
    """The text as HTML, with one character for each of its own."""
    return html.escape(re.sub(_UNWRITABLE, "\ufffd", text)).replace("\r", "&#13;")


def _node(node: Node, base: str, before: str, wrong: Container[int]) -> str:
    # A box hides its letters from the browser's ordering of the line, so it has to state their direction.
    # Mixed words run as the whole text does, and a number as the letter before it.
    own = set(_directions(node.text))
    direction = base if len(own) > 1 else next(iter(own), before)
    words, position = "", 0
    for child in node.children:
        gap = node.text[position : child.start - node.start]
        before = [before, *_directions(gap)][-1]
        words += escape(gap) + _node(child, base, before, wrong)
        before = [before, *_directions(child.text)][-1]
        position = child.end - node.start
    words = f'<span class="nl-words">{words}{escape(node.text[position:])}</span>'
    if node.label is None:
        return _head(node) + words
    classes = f"nl-node nl-{node.kind} nl-hue{_hue(node.label)}{' nl-wrong' if id(node) in wrong else ''}"
    # The stylesheet hides each <i>. Where a notebook strips styles, they make the drawing read as brackets.
    box = f'<span class="nl-box"><i>[</i>{_head(node)}{words}<i>]</i></span>'
    return f'<span class="{classes}" dir="{direction}">{box}</span>'


def _head(node: Node) -> str:
    parts = []
    if node.kind is not None:
        parts.append(("nl-label", node.full_label.prefixed))
    for name, part in (("role", node.role), ("group", node.group)):
        if part is not None:
            parts.append(("nl-part", f"{name}={part}"))
    if node.confidence is not None:
        doubt = " nl-doubtful" if node.confidence < DOUBTFUL else ""
        parts.append((f"nl-confidence{doubt}", f"{int(node.confidence * 100 + 0.5)}%"))
    if node.out_of_scope:
        parts.append(("nl-confidence nl-doubtful", "out of scope"))
    if node.value is not None:
        parts.append(("nl-value", f"= {_value(node.value)}"))
    parts += [("nl-value", f"{name} = {_value(value)}") for name, value in node.choices.items()]
    spans = "".join(f'<span class="{name}">{escape(text)}</span> ' for name, text in parts)
    return f'<span class="nl-head">{spans}</span>' if parts else ""


def _call(call: Any, is_wrong: bool) -> str:
    line = f'<span class="nl-label">{escape(call.name)}</span>{"(" if call.arguments else "()"}'
    for number, (name, value) in enumerate(call.arguments.items(), 1):
        literal = f'<span class="nl-literal">{escape(_value(value))}</span>'
        end = ", " if number < len(call.arguments) else ")"
        line += f'<span class="nl-argument">{escape(name)}={literal}{end}</span>'
    if call.missing:
        line += f' <span class="nl-doubtful">missing {escape(", ".join(call.missing))}</span>'
    return f'<code class="nl-call nl-hue{_hue(call.name)}{" nl-wrong" * is_wrong}">{line}</code>'


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str).removesuffix(".0")  # as JavaScript writes 2.0


def _directions(text: str) -> list[str]:
    return ["rtl" if re.match(_RIGHT_TO_LEFT, letter) else "ltr" for letter in text if letter.isalpha()]


def _hue(label: str) -> int:
    """Depends on the name alone, so that a label has one colour everywhere."""
    total = 0
    for character in label:
        total = (total * 31 + ord(character)) % 65521
    return total % _HUES
