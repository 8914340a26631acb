"""How time and memory grow with a text's words, and with a model's labels."""

import zlib
from dataclasses import replace
from pathlib import Path

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result, stopwatch
from benchmarks.rows import SUPPORTED, TOP
from benchmarks.timing import NESTLING, cost_of, mean_milliseconds
from nestling.dataset import without_labels
from nestling.runtime.folder import MANIFEST, read_manifest
from nestling.tree import Tree
from nestling.words import word_spans

_WORDS = (10, 30, 100, 256)
_TEXTS = 40
_PARTS = (1, 20)  # into which each label is split
_UPDATES = 300


def growth(bench: Bench) -> Result:
    """Long texts are test texts joined, which is hard on the search, since no example is like them."""
    joined = " ".join(bench.texts(TOP.test)[:2000])
    spans = list(word_spans(joined))

    def figures(model: Path, words: int) -> Result:
        texts = [joined[spans[at][0] : spans[at + words - 1][1]] for at in range(0, _TEXTS * words, words)]
        return {
            "words": words,
            "labels": len(read_manifest(model).schema.labels),
            "ms": mean_milliseconds({"own": nestling.load(model).parse}, texts, warm_up=3)["own"],
            "megabytes": cost_of(*NESTLING, "parse", model, "--threads", "1", *texts[:10]).megabytes,
        }

    by_words = [figures(bench.model("top-span"), words) for words in _WORDS]
    by_labels = []
    for parts in _PARTS:
        model = _with_split_labels(bench, parts)
        seconds = int(model.with_name("seconds").read_text())
        by_labels += [figures(model, words) | {"training_seconds": seconds} for words in (10, 100)]
    return {"by_words": by_words, "by_labels": by_labels, "models": ["top-span"]}


def _with_split_labels(bench: Bench, parts: int) -> Path:
    """A brief model of TOP, in which a node's label also depends on its last word."""

    def split(node: Tree) -> Tree:
        part = zlib.crc32(node.text.split()[-1].lower().encode()) % parts
        return replace(node, label=f"{node.label}_{part}", children=tuple(map(split, node.children)))

    folder = bench.folder("growth") / str(parts)
    if not (folder / "model" / MANIFEST).exists():
        examples = without_labels(nestling.read(bench.data / TOP.train[0]), SUPPORTED["leave_out"])
        trees, config = (
            [split(example.tree) for example in examples[:10_000]],
            {"training": {"updates": _UPDATES}},
        )
        folder.mkdir(parents=True, exist_ok=True)
        with stopwatch(folder / "seconds"):
            nestling.train(trees[200:], dev=trees[:200], output=folder / "model", config=config, resume=True)
    return folder / "model"
