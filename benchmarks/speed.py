"""The time to parse, within one process."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

import nestling
from benchmarks.accuracy import Bench
from benchmarks.bare import bare_passes
from benchmarks.record import Result
from benchmarks.rows import REMINDER, SUPPORTED, TOP
from benchmarks.timing import mean_milliseconds
from benchmarks.yardstick import SETS, model_of_set
from nestling.dataset import Example, without_labels
from nestling.decoding.steps import SUBWORD_IDS, Array
from nestling.runtime.folder import WEIGHTS, read_manifest
from nestling.runtime.parser import model_of
from nestling.runtime.pools import in_threads
from nestling.schema import Schema
from nestling.settings import preset_settings
from nestling.training.data.samples import samples_of
from nestling.training.networks.building import build
from nestling.training.networks.padding import padded

_BULK, _BATCH = 1000, 32  # texts
_ROUNDS = 5


def _token_ids(parser: nestling.Parser, texts: Sequence[str]) -> dict[str, Array]:
    pipeline = model_of(parser).pipeline
    return {
        text: pipeline.tokenizer.special_tokens.around(pipeline.cut(text)[1])[SUBWORD_IDS][None]
        for text in texts
    }


def _against_bare(taken: dict[str, float]) -> Result:
    bare = {name: own for name, own in taken.items() if name != "nestling"}
    fastest, stock = (min(bare[name] for name in bare if name.startswith(kind)) for kind in ("", "stock"))
    return {
        "ratio": taken["nestling"] / fastest,
        "stock_ratio": taken["nestling"] / stock,
        "parse_ms": taken["nestling"],
        "bare_ms": fastest,
        "stock_ms": stock,
        "all_ms": taken,
        "models": ["top-span"],
    }


def latency(bench: Bench) -> Result:
    """The default model, from text to tree, against one pass of each 8-bit export of its bare encoder."""
    rounds = sorted((_latency_round(bench) for _ in range(_ROUNDS)), key=lambda own: own["ratio"])
    return rounds[_ROUNDS // 2] | {"each_ratio": [round(own["ratio"], 3) for own in rounds]}


def _latency_round(bench: Bench) -> Result:
    """Each loads its models anew, since where their weights land in memory moves the time."""
    parser, texts = nestling.load(bench.model("top-span")), bench.texts(TOP.test)[::4]
    subwords, passes = (
        _token_ids(parser, texts),
        bare_passes(model_of(parser).pipeline.settings, batched=False),
    )
    bare = {name: lambda text, run=run: run(subwords[text]) for name, run in passes.items()}
    return _against_bare(mean_milliseconds({"nestling": parser.parse, **bare}, texts))


def against_baseline(bench: Bench) -> Result:
    """The size of the default model and its time to parse, against those of the first release's recipe."""
    folders = {recipe: model_of_set(bench, "reminder", recipe) for recipe in ("default", "baseline")}
    parsers = {recipe: nestling.load(folder).parse for recipe, folder in folders.items()}
    taken = mean_milliseconds(parsers, bench.texts(SETS["reminder"].dev))
    sizes = {recipe: _megabytes_deployed(folder) for recipe, folder in folders.items()}
    return {
        "ratio": taken["default"] / taken["baseline"],
        "size_ratio": sizes["default"] / sizes["baseline"],
        "ms": taken,
        "megabytes": sizes,
    }


def _megabytes_deployed(folder: Path) -> float:
    files = read_manifest(folder).files
    return sum((folder / stored).stat().st_size for name, stored in files.items() if name != WEIGHTS) / 1e6


def bulk(bench: Bench) -> Result:
    """`parse_many` against the bare encoder on batches with no padding, both on all cores."""
    parser, texts = nestling.load(bench.model("top-span")), bench.texts(TOP.test)
    subwords, passes = (
        _token_ids(parser, texts),
        bare_passes(model_of(parser).pipeline.settings, batched=True),
    )

    def in_batches(run: Callable[[Array], object], block: Sequence[str]) -> object:
        by_length = defaultdict(list)
        for text in block:
            by_length[subwords[text].size].append(subwords[text])
        batches = (own[at : at + _BATCH] for own in by_length.values() for at in range(0, len(own), _BATCH))
        return list(in_threads(run, map(np.concatenate, batches), None))

    rivals = {name: partial(in_batches, run) for name, run in passes.items()}
    rivals["nestling"] = lambda block: list(parser.parse_many(block))
    blocks = [texts[start : start + _BULK] for start in range(0, 5 * _BULK, _BULK)]
    taken = mean_milliseconds(rivals, blocks, turn=1, warm_up=1)
    return _against_bare({name: round(own / _BULK, 3) for name, own in taken.items()})


def tiny(bench: Bench) -> Result:
    """Against the default model, and against RINE on roberta-base in torch, taking the gold steps."""
    folder, test = bench.model("top-tiny"), nestling.read(bench.data / TOP.test)
    small, default = nestling.load(folder), nestling.load(bench.model("top-span"))
    taken = mean_milliseconds({"tiny": small.parse, "default": default.parse}, [tree.text for tree in test])

    examples = without_labels(test, SUPPORTED["leave_out"])
    rine = _gold_steps(model_of(default).pipeline.schema)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    rivals = {"tiny": lambda example: small.parse(example.tree.text), "rine": rine}
    against_rine = mean_milliseconds(rivals, examples[::40])
    torch.set_num_threads(threads)
    return {
        "times_default": taken["default"] / taken["tiny"],
        "tiny_ms": taken["tiny"],
        "default_ms": taken["default"],
        "times_rine": against_rine["rine"] / against_rine["tiny"],
        "rine_ms": against_rine["rine"],
        "megabytes": _megabytes_deployed(folder),
        "models": ["top-tiny", "top-span"],
    }


def _gold_steps(schema: Schema) -> Callable[[Example], object]:
    """A pass for each node and one to end. The time does not depend on the weights, so none are trained."""
    network, pipeline = build(preset_settings("rine-base"), schema)
    network.eval()

    @torch.inference_mode()
    def steps(example: Example) -> None:
        for instance in network.featurise(*samples_of([example], pipeline)[0]):
            batch = padded([instance], torch.device("cpu"))
            network.scores(batch[SUBWORD_IDS], batch["markers"])

    return steps


def rine_against_seq2seq(bench: Bench) -> Result:
    """Both exported, on one thread, one sentence at a time, on the dev texts."""
    parsers = {
        family: nestling.load(bench.model(f"reminder-25-{family}")).parse for family in ("rine", "seq2seq")
    }
    taken = mean_milliseconds(parsers, bench.texts(*REMINDER.dev))
    rates = {f"{family}_per_second": 1000 / milliseconds for family, milliseconds in taken.items()}
    return {
        "ratio": taken["seq2seq"] / taken["rine"],
        **rates,
        "models": [f"reminder-25-{family}" for family in parsers],
    }
