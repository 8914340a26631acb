"""Drawn sentences are made more like speech, and their slots stay on their words."""

import random

import tiny

from nestling.outline import outline_of, tree_of
from nestling.training.augmentation.loosening import crossed, loosened
from nestling.training.augmentation.slot_replacement import Sample
from nestling.words import word_spans, words_of

# A slot's words are too short to be misspelt, and are its label's letters.
TREES = [
    "[IN:A please wake them at [SL:a a ] and then at [SL:bb b b ] sharp ]",
    "[IN:B [SL:cde c [SL:d d ] e ] would be fine ]",
    "[IN:C [SL:a a ] [SL:d d ] ]",
    "[IN:D stop ]",
]


def with_values(outline):
    return outline._replace(nodes=tuple(node._replace(value=1) for node in outline.nodes))


def test_a_slot_keeps_its_words_or_goes_with_them():
    rng, texts = random.Random(0), set()
    trees = tiny.trees(TREES)
    samples = [Sample(words_of(tree.text), with_values(outline_of(tree))) for tree in trees]
    for _ in range(2000):
        sample = rng.choice(samples)
        changed = crossed(sample, rng.choice(samples), rng)
        words, outline = loosened(changed, ["stray"], {"wake": ["rouse"]}, True, rng)
        texts.add(text := " ".join(words))
        tree = tree_of(outline, text, list(word_spans(text)))
        assert outline.root == sample.outline.root
        for node in outline.nodes:
            assert "".join(words[node.start : node.end]) == node.label.name
        assert words.count("b") == sum(2 for node in tree.children if node.label == "bb")
    assert any("rouse" in text for text in texts)
    assert any("wake" in text and "b b" not in text for text in texts)
    assert any("wake" in text and "fine" in text for text in texts)
