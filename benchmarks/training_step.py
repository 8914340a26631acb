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
from nestling.decoding.steps import SUBWORD_IDS, Arrays
from nestling.runtime.allocator import keeping_freed_memory
from nestling.runtime.folder import read_manifest
from nestling.settings import Settings, released_keys
from nestling.training.data.batches import endless_batches
from nestling.training.data.samples import samples_of
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.plan import Plan
from nestling.training.loop.precision import mixed_precision
from nestling.training.loop.trainer import Trainer
from nestling.training.networks.building import build
from nestling.training.networks.pretrained import PretrainedEncoder

_UPDATES = 200


def training_step(bench: Bench) -> Result:
    """An update includes varying and padding its examples, the head, the losses and the optimiser."""
    manifest = read_manifest(bench.model("top-span"))
    settings = Settings(encoder=manifest.settings.encoder)
    fields = released_keys({field: field for field in Plan.__annotations__})
    plan = Plan(**{fields[key]: value for key, value in manifest.training["plan"].items()})
    examples = without_labels(nestling.read(bench.data / TOP.train[0]), SUPPORTED["leave_out"])
    network, pipeline = build(settings, manifest.schema)
    samples = samples_of(examples[: _UPDATES * plan.batch_size], pipeline)
    started = time.perf_counter()
    batches = list(islice(endless_batches(samples, [], network, pipeline, plan), _UPDATES))
    preparing = 1000 * (time.perf_counter() - started) / _UPDATES
    updates = Trainer(network, settings, plan, ProcessGroup()).updates(iter(batches), None)
    encoder = PretrainedEncoder.fetch(settings).model.train()

    def bare(batch: list[Arrays]) -> None:
        subwords = np.concatenate([instance[SUBWORD_IDS] for instance in batch])
        unpadded = np.resize(subwords, (len(batch), round(len(subwords) / len(batch))))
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
