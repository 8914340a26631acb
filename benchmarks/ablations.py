"""What each part of the default recipe is worth: dev exact match with that part alone turned off."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import ABLATIONS, ROWS, SNIPS
from nestling.runtime.folder import MANIFEST

_EXAMPLES_AN_INTENT = 30


def _ablations(bench: Bench, name: str, examples: Sequence[nestling.Tree], dev: str) -> Result:
    def exact_match(number: int, config: dict[str, Any]) -> float:
        folder = bench.folder(f"ablations-{name}") / str(number)
        if not config and f"{name}-25-span" in ROWS:
            folder = bench.model(f"{name}-25-span")
        if not (folder / MANIFEST).exists():
            nestling.train(examples, output=folder, config=config, seed=bench.seed, resume=True)
        return nestling.evaluate(nestling.load(folder), bench.data / dev).exact_match

    return {idea: exact_match(number, config) for number, (idea, config) in enumerate(ABLATIONS.items())}


def _of_domain(domain: str, bench: Bench) -> Result:
    examples = nestling.read(*(bench.data / path for path in ROWS[f"{domain}-25-span"].data.train))
    return _ablations(bench, domain, list(examples), f"topv2/{domain}_eval.tsv")


ablations_weather, ablations_reminder = partial(_of_domain, "weather"), partial(_of_domain, "reminder")


def few_snips(bench: Bench) -> list[nestling.Tree]:
    by_intent = defaultdict(list)
    for tree in nestling.read(*(bench.data / path for path in SNIPS.train)):
        by_intent[tree.label].append(tree)
    return [tree for own in by_intent.values() for tree in own[:_EXAMPLES_AN_INTENT]]


def ablations_snips(bench: Bench) -> Result:
    return _ablations(bench, "snips", few_snips(bench), SNIPS.dev[0])
