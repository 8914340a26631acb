"""Text unlike the test file's: as a speech recogniser writes it, and from other domains."""

import re
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np

import nestling
from benchmarks.record import Result
from nestling.decoding.steps import run
from nestling.runtime.model import open_model
from nestling.runtime.pools import in_threads
from nestling.tree import Span, Tree, assemble

DOMAINS = ("alarm", "event", "messaging", "music", "navigation", "reminder", "timer", "weather")
_STRAYS_A_DOMAIN = 500
# A recogniser keeps the signs inside "9:30" and "Sam's".
_PUNCTUATION = re.compile(r"""[?!";()]|(?<!\d)[.,:]|[.,:](?!\d)""")


def spoken(tree: Tree) -> Tree:
    """The same tree over lower-case text with no punctuation."""
    gone = {match.start() for match in _PUNCTUATION.finditer(tree.text)}
    parts = [" " if index in gone else character.lower() for index, character in enumerate(tree.text)]
    text, offsets, spans = "".join(parts), [0, *accumulate(map(len, parts))], []
    for node in list(tree.walk())[1:]:
        start, end = offsets[node.start], offsets[node.end]
        if words := text[start:end].strip():
            start = text.index(words, start)
            spans.append(Span(node.full_label, start, start + len(words)))
    return assemble(text, tree.full_label, spans)


def spoken_exact_match(parser: nestling.Parser, test: nestling.Dataset) -> float:
    examples = tuple(replace(example, tree=spoken(example.tree)) for example in test.examples)
    return nestling.evaluate(parser, nestling.Dataset(examples)).exact_match


def scope_figures(model: Path, test: nestling.Dataset, domain: str, data: Path) -> Result:
    """The domain's test text against dev text from each of TOPv2's other domains."""
    opened = open_model(model)
    pipeline, graphs = opened.pipeline, opened.graphs

    def distances(texts: list[str]) -> np.ndarray:
        embeddings = in_threads(lambda text: run(pipeline.parse(text), graphs).embedding, texts, None)
        return np.array([opened.scope.distance(embedding) for embedding in embeddings])

    own, strays = distances([tree.text for tree in test]), {}
    for other in DOMAINS:
        if other != domain:
            texts = [tree.text for tree in nestling.read(data / f"topv2/{other}_eval.tsv")]
            strays[other] = distances(texts[:: len(texts) // _STRAYS_A_DOMAIN][:_STRAYS_A_DOMAIN])
    every_stray = np.concatenate(list(strays.values()))
    return {
        "scope_auroc": auroc(own, every_stray),
        "strays_caught": float(
            np.mean(every_stray > opened.scope.threshold(pipeline.settings.scope.turn_away))
        ),
        "scope_auroc_by_domain": {other: round(auroc(own, found), 4) for other, found in strays.items()},
    }


def auroc(usual: np.ndarray, stray: np.ndarray) -> float:
    """The probability that a stray text is further out than a usual one; a tie counts half."""
    below = (np.searchsorted(np.sort(usual), stray, side) for side in ("left", "right"))
    return float(np.mean(sum(below)) / 2 / len(usual))
