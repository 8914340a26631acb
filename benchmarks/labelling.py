"""Whether the labelling order pays: dev accuracy against examples labelled, with gold as the person."""

import json
import random
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import LABELLING_ORDERS
from nestling.annotation.ordering import in_order
from nestling.files import replacing
from nestling.runtime.folder import MANIFEST
from nestling.tree import Tree
from nestling.words import words_of

LOG, DEV = "topv2/reminder_train.tsv", "topv2/reminder_eval.tsv"
ROUNDS = (100, 200, 400, 600)  # the examples labelled at each retraining
LOG_SIZE = 5000  # a sample, since each round parses the whole log


def labelling(bench: Bench) -> Result:
    orders = {name: list(map(Rounds(bench, name).figures, ROUNDS)) for name in LABELLING_ORDERS}
    return {"messages": LOG_SIZE, "orders": orders}


@dataclass(frozen=True)
class Rounds:
    """Each step is kept on disk, so that a killed run goes on. The first round is random in every order."""

    bench: Bench
    order: str

    def figures(self, count: int) -> Result:
        path = self._folder(count) / "figures.json"
        if not path.exists():
            scores = nestling.evaluate(nestling.load(self.model(count)), self.bench.data / DEV)
            words = sum(len(words_of(text)) for text in self.labelled(count))
            _keep(path, {"examples": count, "words": words, "exact_match": scores.exact_match})
        return json.loads(path.read_text())

    def model(self, count: int) -> Path:
        model = self._folder(count) / "model"
        if not (model / MANIFEST).exists():
            trees = [self._gold[text] for text in self.labelled(count)]
            nestling.train(trees, output=model, seed=self.bench.seed, resume=True)
        return model

    def labelled(self, count: int) -> list[str]:
        path = self._folder(count) / "texts.json"
        if not path.exists():
            _keep(path, self._choose(count))
        return json.loads(path.read_text())

    def _choose(self, count: int) -> list[str]:
        log = list(self._gold)
        if self._is_random(count):
            return log[:count]
        before = ROUNDS[ROUNDS.index(count) - 1]
        labelled, parser = self.labelled(before), nestling.load(self.model(before))
        return [*labelled, *islice(in_order(parser, log, labelled), count - before)]

    def _is_random(self, count: int) -> bool:
        return self.order == "random" or count == ROUNDS[0]

    def _folder(self, count: int) -> Path:
        order = "random" if self._is_random(count) else self.order
        return self.bench.folder("labelling") / f"{order}-{count}"

    @cached_property
    def _gold(self) -> dict[str, Tree]:
        """The log, in random order."""
        trees = {tree.text: tree for tree in nestling.read(self.bench.data / LOG)}
        return dict(random.Random(self.bench.seed).sample(list(trees.items()), LOG_SIZE))


def _keep(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(json.dumps(value).encode())
