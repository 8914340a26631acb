"""The default recipe on eight small sets, clean and with a typo in each sentence."""

import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import nestling
from benchmarks.ablations import few_snips
from benchmarks.accuracy import Bench
from benchmarks.record import Result, stopwatch
from benchmarks.rows import BASELINE, ROWS, SNIPS
from benchmarks.typos import with_typo
from nestling.runtime.folder import MANIFEST

_SPIS = 25  # samples for each intent and slot
_MOST_DEV_ROWS = 2000


class SmallSet(NamedTuple):
    examples: Callable[[Bench], list[nestling.Tree]]
    dev: str
    test: str


def _published(domain: str, bench: Bench) -> list[nestling.Tree]:
    return list(nestling.read(bench.data / ROWS[f"{domain}-25-span"].data.train[0]))


def _sampled(path: str, bench: Bench) -> list[nestling.Tree]:
    """In a fixed random order, each example that has a label which is still short of its share."""
    trees, counts, kept = list(nestling.read(bench.data / path)), Counter(), []
    for tree in random.Random(0).sample(trees, len(trees)):
        labels = {node.full_label for node in tree.walk()}
        if any(counts[label] < _SPIS for label in labels):
            counts.update(labels)
            kept.append(tree)
    return kept


def _of_topv2(domain: str) -> SmallSet:
    is_published = f"{domain}-25-span" in ROWS
    examples = partial(_published, domain) if is_published else partial(_sampled, f"topv2/{domain}_train.tsv")
    return SmallSet(examples, f"topv2/{domain}_eval.tsv", f"topv2/{domain}_test.tsv")


SETS = {
    **{
        name: _of_topv2(name) for name in ("weather", "reminder", "alarm", "music", "messaging", "navigation")
    },
    "snips": SmallSet(few_snips, SNIPS.dev[0], SNIPS.test),
    "mtop": SmallSet(partial(_sampled, "mtop/train.jsonl"), "mtop/dev.jsonl", "mtop/test.jsonl"),
}


def model_of_set(bench: Bench, name: str, recipe: str) -> Path:
    if recipe == "default" and f"{name}-25-span" in ROWS:
        return bench.model(f"{name}-25-span")
    folder = bench.folder(f"yardstick-{recipe}") / name
    if not (folder / "model" / MANIFEST).exists():
        given: dict[str, Any] = {"config": BASELINE} if recipe == "baseline" else {}
        if recipe == "tiny":  # given, so that it need not be trained again
            given = {"preset": "tiny", "teacher": model_of_set(bench, name, "default")}
        folder.mkdir(parents=True, exist_ok=True)
        with stopwatch(folder / "seconds"):
            examples = SETS[name].examples(bench)
            nestling.train(examples, output=folder / "model", seed=bench.seed, resume=True, **given)
    return folder / "model"


def _figures(bench: Bench, name: str, recipe: str, on_test: bool) -> Result:
    model, rng = model_of_set(bench, name, recipe), random.Random(0)
    clean = nestling.read(bench.data / (SETS[name].test if on_test else SETS[name].dev)).examples
    if not on_test:
        clean = rng.sample(clean, min(len(clean), _MOST_DEV_ROWS))
    misspelt = [replace(example, tree=with_typo(example.tree, rng)) for example in clean]
    figures, parser = {"training_seconds": int((model.parent / "seconds").read_text())}, nestling.load(model)
    for kind, examples in (("clean", clean), ("typo", misspelt)):
        scores = nestling.evaluate(parser, nestling.Dataset(tuple(examples)))
        figures |= {kind: scores.exact_match, f"{kind}_turned_away": scores.out_of_scope / scores.count}
    return figures


def _measured(recipe: str, on_test: bool, bench: Bench) -> Result:
    sets = {name: _figures(bench, name, recipe, on_test) for name in SETS}
    mean = {key: fmean(own[key] for own in sets.values()) for key in sets["weather"]}
    for name, own in (*sets.items(), ("mean", mean)):
        print(f"{name:<12}{own['clean']:7.1%} clean{own['typo']:7.1%} with a typo", file=sys.stderr)
    return {"sets": sets, "mean": mean}


yardstick, yardstick_test = (partial(_measured, "default", on_test) for on_test in (False, True))
baseline, baseline_test = (partial(_measured, "baseline", on_test) for on_test in (False, True))
yardstick_tiny, yardstick_tiny_test = (partial(_measured, "tiny", on_test) for on_test in (False, True))
