"""Dev examples for a user who brought none."""

import random
import zlib
from collections import Counter
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from nestling.dataset import Example, templates_of
from nestling.decoding.gazetteer import key_of
from nestling.outline import outline_of
from nestling.runtime.manifest import digest_of
from nestling.templates.drawing import Drawer
from nestling.tree import Label, single_intents

_SHARE = 0.1
_LEAST, _MOST = 5, 1000
_KEPT_OF_EACH = 5
_LEAST_BESIDE_TEMPLATES, _DRAWN = 20, 150


@dataclass(frozen=True)
class Split:
    training: Sequence[Example]
    dev: Sequence[Example]
    dev_source: str
    is_held_out: bool = False
    is_typical: bool = True  # of what the model will meet, so that confidence can be set on it


def fingerprint(example: Example) -> int:
    return zlib.crc32(key_of(example.tree.text).encode(errors="replace"))


def split_data(
    examples: Sequence[Example],
    dev: Sequence[Example] | None,
    seed: int,
    seen: Set[int],
    chooses_intents: bool,
) -> Split:
    """`seen` are the fingerprints of what an earlier model has learnt, which would flatter this one."""
    if dev is not None:
        return Split(examples, dev, "given as dev data")
    if templates_of(examples):
        return _split_beside_templates(examples, seed, seen, chooses_intents)
    # What is added for a retrain tends to be what the earlier model found hard.
    is_retrain = 2 * sum(fingerprint(example) in seen for example in examples) > len(examples)
    new = "held out of the new texts" if is_retrain else "held out"
    for avoided, source in ((seen, new), (set(), "known to the earlier model, but held out")):
        kept, held = hold_out(examples, seed, avoided, chooses_intents)
        if held:
            return Split(kept, held, source, is_held_out=True, is_typical=not is_retrain)
    return Split(examples, examples, "also trained on, as none could be spared")


def _split_beside_templates(
    examples: Sequence[Example], seed: int, seen: Set[int], chooses_intents: bool
) -> Split:
    """Real examples are the dev data, if enough can be spared. Drawn ones only show that training works."""
    drawn = [example for example in examples if example.template]
    kept, held = hold_out([own for own in examples if not own.template], seed, seen, chooses_intents)
    if len(held) >= _LEAST_BESIDE_TEMPLATES:
        return Split([*kept, *drawn], held, "held out of the real ones", is_held_out=True)
    drawer, places = (
        Drawer(templates_of(drawn), random.Random(f"dev {seed}")),
        {own.template: own.place for own in drawn},
    )
    templates = islice(drawer.even_over_intents(), _DRAWN)
    dev = [Example(tree, places[own], template=own) for own in templates if (tree := drawer.draw(own))]
    return Split(examples, dev, "drawn from the templates")


def hold_out(
    examples: Sequence[Example], seed: int, avoided: Set[int], chooses_intents: bool = False
) -> tuple[list[Example], list[Example]]:
    """Training and dev examples. Training keeps five of every root, chain and link, or all there are."""
    traits = [_traits(example, chooses_intents) for example in examples]
    remaining = Counter(trait for own in traits for trait in own)
    copies = Counter(key_of(example.tree.text) for example in examples)
    free = [index for index, example in enumerate(examples) if fingerprint(example) not in avoided]
    wanted = min(_MOST, int(len(examples) * _SHARE), len(free) // 2)
    held: set[int] = set()
    # By digest, so that as the data grows, mostly the same texts are held out.
    for index in sorted(free, key=lambda index: digest_of([seed, examples[index].tree.text])):
        if len(held) == wanted:
            break
        is_unique = copies[key_of(examples[index].tree.text)] == 1
        if is_unique and all(remaining[trait] > _KEPT_OF_EACH for trait in traits[index]):
            remaining.subtract(traits[index])
            held.add(index)
    if len(held) < _LEAST:  # too few to tell one network from another
        held.clear()
    kept = [example for index, example in enumerate(examples) if index not in held]
    return kept, [examples[index] for index in sorted(held)]


def _traits(example: Example, chooses_intents: bool) -> set[Hashable]:
    """Where each of a text's intents is chosen on its own, their combination is no trait; joining any is."""
    outline = outline_of(example.tree)
    intents = single_intents(outline.root)
    is_joined = chooses_intents and len(intents) > 1
    nesting = zip(outline.parent_labels(), outline.nodes, strict=True)
    return {
        *([Label("intent", name) for name in (*intents, "+")] if is_joined else [outline.root]),
        *outline.chains().values(),
        *((outer, node.label) for outer, node in nesting if not (is_joined and outer == outline.root)),
        *((node.label, repr(own)) for node in outline.with_root() for own in (node.choices or {}).items()),
    }


def share_of_rare(examples: Sequence[Example], chooses_intents: bool) -> float:
    """Of the examples, those that can never be held out, and of which a dev score therefore says nothing."""
    traits = [_traits(example, chooses_intents) for example in examples]
    counts = Counter(trait for own in traits for trait in own)
    return sum(any(counts[trait] <= _KEPT_OF_EACH for trait in own) for own in traits) / len(examples)
