"""How time and memory grow with a text's words, and with a model's labels."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result, stopwatch
from benchmarks.rows import SUPPORTED, TOP
from benchmarks.timing import NESTLING, cost_of, joined_texts, mean_milliseconds
from nestling.dataset import without_labels
from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.steps import Arrays, Request, run
from nestling.runtime.folder import MANIFEST, read_manifest
from nestling.runtime.model import open_model
from nestling.training.networks.building import build
from nestling.training.networks.inference import answer
from nestling.training.networks.warm_start import WarmStart
from nestling.tree import Label, Span, Tree, assemble

_WORDS = (10, 25, 50, 100, 250)
_TEXTS = 40
_PARTS = (1, 20)  # into which each label is split
_UPDATES = 300
_LABELS_TO_LOAD = (400, 4000)


def growth(bench: Bench) -> Result:
    """Long texts are test texts joined, which is hard on the search, since no example is like them."""
    sentences, top = bench.texts(TOP.test), bench.model("top-span")
    split = [_with_split_labels(bench, parts) for parts in _PARTS]
    cases = [*((top, words) for words in _WORDS), *((own, words) for own in split for words in (10, 100))]
    texts = {words: joined_texts(sentences, words, _TEXTS) for words in _WORDS}
    parsers = {model: nestling.load(model) for model in (top, *split)}

    def parse(model: Path, words: int, number: int) -> object:
        return parsers[model].parse(texts[words][number])

    rivals = {f"{model} {words}": partial(parse, model, words) for model, words in cases}
    taken = mean_milliseconds(rivals, range(_TEXTS), turn=10, warm_up=3)
    rows = [
        {
            "words": words,
            "labels": len(read_manifest(model).schema.labels),
            "ms": milliseconds,
            "megabytes": cost_of(*NESTLING, "parse", model, "--threads", "1", *texts[words][:10]).megabytes,
            **({"exact": _share_exact(top, texts[words])} if model == top else _training_of(model)),
        }
        for (model, words), milliseconds in zip(cases, taken.values(), strict=True)
    ]
    by_words, by_labels = rows[: len(_WORDS)], rows[len(_WORDS) :]
    return {
        "by_words": by_words,
        "by_labels": by_labels,
        "ratio_of_words": by_words[-1]["ms"] / by_words[_WORDS.index(25)]["ms"],
        "ratio_of_labels": by_labels[3]["ms"] / by_labels[1]["ms"],
        "models": ["top-span"],
    }


def loading(bench: Bench) -> Result:
    folders = {str(labels): _with_labels(bench, labels) for labels in _LABELS_TO_LOAD}
    rivals = {name: lambda _, own=own: nestling.load(own).parse("hello") for name, own in folders.items()}
    few, many = mean_milliseconds(rivals, range(12), turn=1, warm_up=2).values()
    return {"ratio": many / few, "few_ms": few, "many_ms": many}


def _training_of(model: Path) -> Result:
    return {"training_seconds": int(model.with_name("seconds").read_text())}


def _share_exact(folder: Path, texts: list[str]) -> float:
    """Of texts whose tree is the best of all. Both searches get torch's scores, so rounding plays no part."""
    model, warm_start = open_model(folder), WarmStart.open(folder)
    network = build(model.manifest.settings, model.manifest.schema, (), warm_start)[0].eval()

    def of_all_spans(request: Request) -> Arrays:
        return answer(network, [request])[0]

    def of_kept_spans(request: Request) -> Arrays:
        if (spans := model.graphs(request).get(KEPT_SPANS)) is None:  # a short text keeps them all
            return of_all_spans(request)
        kept = {KEPT_SPANS: spans}
        return network.as_exported(of_all_spans(request), kept) | kept

    def tree(text: str, scores: Callable[[Request], Arrays]) -> Tree:
        return run(model.pipeline.parse(text), scores).tree

    return fmean(tree(text, of_all_spans) == tree(text, of_kept_spans) for text in texts)


def _with_split_labels(bench: Bench, parts: int) -> Path:
    """A brief model of TOP, in which a node's label also depends on its last word."""

    def split(node: Tree) -> Tree:
        part = zlib.crc32(node.text.split()[-1].lower().encode()) % parts
        return replace(node, label=f"{node.label}_{part}", children=tuple(map(split, node.children)))

    examples = without_labels(nestling.read(bench.data / TOP.train[0]), SUPPORTED["leave_out"])
    trees = [split(example.tree) for example in examples[:10_000]]
    return _trained(bench.folder("growth") / str(parts), trees[200:], trees[:200], _UPDATES)


def _with_labels(bench: Bench, labels: int) -> Path:
    """Each intent has three slots of its own. The weights do not matter, so it has one update."""
    trees = [
        assemble(
            "a b c",
            Label("intent", f"I{intent}"),
            [Span(Label("slot", f"S{intent}_{slot}"), 2 * slot, 2 * slot + 1) for slot in range(3)],
        )
        for intent in range(labels // 4)
    ]
    return _trained(bench.folder("loading") / str(labels), trees, trees[:5], 1)


def _trained(folder: Path, trees: list[Tree], dev: list[Tree], updates: int) -> Path:
    if not (folder / "model" / MANIFEST).exists():
        folder.mkdir(parents=True, exist_ok=True)
        with stopwatch(folder / "seconds"):
            config = {"training": {"updates": updates}}
            nestling.train(trees, dev=dev, output=folder / "model", config=config, resume=True)
    return folder / "model"
