"""One update of the default model, against a bare forward and backward pass of its encoder."""

import time
from itertools import islice

import numpy as np
import torch

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import SUPPORTED, TOP
from benchmarks.timing import mean_milliseconds
from nestling.dataset import without_labels
from nestling.decoding.lexicon import Lexicon
from nestling.decoding.steps import Arrays
from nestling.runtime.allocator import keeping_freed_memory
from nestling.runtime.folder import read_manifest
from nestling.settings import Settings
from nestling.training.course import endless_batches, samples_of
from nestling.training.job import build
from nestling.training.loop import Trainer
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.training.plan import Plan
from nestling.training.precision import mixed_precision
from nestling.training.team import Team

_UPDATES = 200


def training_step(bench: Bench) -> Result:
    """An update includes varying and padding its examples, the head, the losses and the optimiser."""
    manifest, settings = read_manifest(bench.model("top-span")), Settings()
    plan = Plan(**manifest.training["plan"])
    examples = without_labels(nestling.read(bench.data / TOP.train[0]), SUPPORTED["leave_out"])
    network, pipeline = build(settings, manifest.schema, [], Lexicon())
    samples = samples_of(examples[: _UPDATES * plan.batch_size], pipeline)
    started = time.perf_counter()
    batches = list(islice(endless_batches(samples, [], network, pipeline, plan), _UPDATES))
    preparing = 1000 * (time.perf_counter() - started) / _UPDATES
    updates = Trainer(network, settings, plan, Team()).updates(iter(batches), None)
    encoder = PretrainedEncoder.fetch(settings).model.train()

    def bare(batch: list[Arrays]) -> None:
        pieces = np.concatenate([lesson["pieces"] for lesson in batch])
        unpadded = np.resize(pieces, (len(batch), round(len(pieces) / len(batch))))
        with mixed_precision(torch.device("cpu"), settings.training.bf16):
            states = encoder(torch.from_numpy(unpadded))[0]
        states.float().square().mean().backward()
        encoder.zero_grad()

    with keeping_freed_memory():
        taken = mean_milliseconds({"update": lambda _: next(updates), "bare": bare}, batches, turn=10)
    update = taken["update"] + preparing
    return {
        "ratio": update / taken["bare"],
        "update_ms": update,
        "bare_ms": taken["bare"],
        "models": ["top-span"],
    }
