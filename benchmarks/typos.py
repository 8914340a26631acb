"""Text with one slip of the finger."""

import random
import re
import string
from itertools import zip_longest

from nestling.tree import Span, Tree, assemble


def misspelt(text: str, rng: random.Random) -> str:
    """In any word of four letters or more, even a slot's, a letter is lost, doubled, changed or moved."""
    if not (words := list(re.finditer("[A-Za-z]{4,}", text))):
        return text
    at = rng.randrange(*rng.choice(words).span())
    slips = [
        text[:at] + text[at + 1 :],
        text[:at] + text[at] + text[at:],
        text[:at] + rng.choice(string.ascii_lowercase) + text[at + 1 :],
        text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :],
    ]
    return rng.choice(
        [slip for slip in slips if slip.lower() != text.lower() and _shape(slip) == _shape(text)]
    )


def _shape(text: str) -> str:
    return re.sub("[A-Za-z]+", "a", text)


def with_typo(tree: Tree, rng: random.Random) -> Tree:
    """The same nodes, over a misspelt text."""
    text = misspelt(tree.text, rng)
    at = next((at for at, (new, old) in enumerate(zip_longest(text, tree.text)) if new != old), 0)
    growth = len(text) - len(tree.text)

    def moved(edge: int) -> int:  # a word's last letter, when doubled, differs only at the word's end
        return edge + growth * (edge > at or (edge == at and growth > 0))

    spans = [Span(node.full_label, moved(node.start), moved(node.end)) for node in list(tree.walk())[1:]]
    return assemble(text, tree.full_label, spans)
