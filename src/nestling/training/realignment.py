"""A second look for the arguments that spelling could not place, with what networks know."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from nestling.alignment.arguments import Argument
from nestling.alignment.candidates import Evidence, Run, Sentence
from nestling.alignment.datasets import alignments, with_alignments
from nestling.alignment.trees import Alignment
from nestling.calls.names import spoken
from nestling.dataset import Dataset, Example
from nestling.decoding.chart import ChartDecoder
from nestling.decoding.span_scores import all_spans
from nestling.decoding.steps import SUBWORD_IDS, Array, Request, log_softmax
from nestling.errors import DataError
from nestling.settings import LSTM
from nestling.training.data.batches import endless_batches
from nestling.training.data.samples import samples_of, words_in
from nestling.training.data.splits import Split
from nestling.training.job import Job
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.plan import make_plan
from nestling.training.loop.trainer import Trainer
from nestling.training.networks.base import Encoder, mean_pooled
from nestling.training.networks.building import build_encoder, build_network
from nestling.training.networks.inference import answer
from nestling.training.networks.padding import padded
from nestling.training.networks.warm_start import WarmStart
from nestling.training.progress import Reporter
from nestling.tree import Label
from nestling.words import words_of

_LEAST_COSINE = {"enum": 0.5, "string": 0.75}
_LONGEST_RUN = 3  # words
_MOST_VECTORS = 100_000
_LEAST_PROBABILITY = 0.5
_SHARE_OF_UPDATES = 0.2  # of a whole training, for the network that learns the easy rows
_SHARE_OF_TIME = 0.2  # of a time limit, for the same
_WORTH_A_NETWORK = 0.01  # of the arguments, still without words


def realigned(dataset: Dataset, job: Job, device: str | None, reporter: Reporter) -> Dataset:
    """By the likeness of the encoder's vectors, and then by a network that has learnt the easy rows."""
    settings, warm_start = job.settings, WarmStart.open(job.init) if job.init else None
    found = alignments(dataset, settings.values)
    worded = _mostly_worded(found)
    if settings.encoder == LSTM or not any(own and (own.inexact or _open(own, worded)) for own in found):
        return with_alignments(dataset, found)

    reporter.say("Aligning the arguments that are not spelt as in their texts")
    by_vectors = _by_vectors(build_encoder(settings, (), warm_start).eval(), worded)
    found = alignments(dataset, settings.values, by_vectors)
    dataset, rows = with_alignments(dataset, found), [own for own in found if own]
    easy = [
        example
        for example, own in zip(dataset.examples, found, strict=True)
        if not (own and _open(own, worded))
    ]
    still_open = sum(len(_open(own, worded)) for own in rows)
    if not easy or still_open <= _WORTH_A_NETWORK * sum(len(own.placed) for own in rows):
        return dataset

    reporter.say(f"Training briefly on {len(easy):,} rows, to place {still_open:,} more arguments")
    try:
        by_network = _by_network(easy, job, warm_start, ProcessGroup(device), worded)
    except DataError:  # they hold too little to learn; the training itself says what is wrong with them
        return dataset

    def evidence(sentence: Sentence, argument: Argument) -> dict[Run, float]:
        return {**by_network(sentence, argument), **by_vectors(sentence, argument)}

    return with_alignments(dataset, alignments(dataset, settings.values, evidence))


def _mostly_worded(found: Sequence[Alignment | None]) -> set[str]:
    """The parameters that are worth looking for. An enum that is mostly implied stays a choice."""
    rows = [own for own in found if own]
    balance = Counter(argument.parameter.name for own in rows for argument in own.placed)
    balance.subtract(argument.parameter.name for own in rows for argument in own.implied)
    strings = {
        each.parameter.name for own in rows for each in own.unplaced if each.parameter.type == "string"
    }
    return {name for name, count in balance.items() if count > 0} | strings


def _open(alignment: Alignment, worded: set[str]) -> list[Argument]:
    rest = (*alignment.implied, *alignment.unplaced)
    return [own for own in rest if own.parameter.name in worded and own.parameter.type in _LEAST_COSINE]


def _by_vectors(encoder: Encoder, worded: set[str]) -> Evidence:
    @torch.no_grad()
    def vectors(texts: Sequence[str]) -> Array:
        tokenizer = encoder.tokenizer
        rows = [
            tokenizer.special_tokens.around([*map(tokenizer.encode, words_of(text)[:32])]) for text in texts
        ]
        subwords = padded(rows, torch.device("cpu"))[SUBWORD_IDS]
        return torch.nn.functional.normalize(mean_pooled(encoder(subwords), subwords)).numpy()

    known: dict[str, Array] = {}  # most runs of words come again and again

    def remembered(texts: Sequence[str]) -> Array:
        if len(known) > _MOST_VECTORS:
            known.clear()
        if new := sorted(set(texts) - known.keys()):
            known.update(zip(new, vectors(new), strict=True))
        return np.stack([known[text] for text in texts])

    def evidence(sentence: Sentence, argument: Argument) -> dict[Run, float]:
        if argument.parameter.name not in worded or not words_of(spoken(argument.value)):
            return {}
        texts = [sentence.text_of(*run) for run in sentence.runs(_LONGEST_RUN)]
        cosines = (remembered(texts) @ remembered([spoken(argument.value)])[0]).tolist()
        least = max(_LEAST_COSINE[argument.parameter.type], max(cosines) - 0.25)
        return {
            run: own for run, own in zip(sentence.runs(_LONGEST_RUN), cosines, strict=True) if own >= least
        }

    return evidence


def _by_network(
    easy: Sequence[Example], job: Job, warm_start: WarmStart | None, processes: ProcessGroup, worded: set[str]
) -> Evidence:
    encoder = build_encoder(job.settings, (), warm_start)
    pipeline = job.pipeline(easy, encoder)
    network, samples = build_network(encoder, pipeline, warm_start), samples_of(easy, pipeline)
    plan = make_plan(pipeline, network, len(samples), len(samples), Split(easy, (), ""))
    updates = math.ceil(plan.updates * _SHARE_OF_UPDATES)
    plan = replace(plan, updates=updates, warmup=updates // 10)
    batches = endless_batches(samples, words_in(easy), network, pipeline, plan)
    steps = Trainer(network, job.settings, plan, processes).updates(batches, None)
    deque(job.budget.cut_short("alignment", steps, _SHARE_OF_TIME, processes.gather), maxlen=0)
    network.eval()
    decoder = pipeline.decoder
    assert isinstance(decoder, ChartDecoder)

    def evidence(sentence: Sentence, argument: Argument) -> dict[Run, float]:
        label, words = Label("slot", argument.parameter.name), pipeline.cut(sentence.text)[1]
        if argument.parameter.name not in worded or label not in pipeline.schema.inner:
            return {}
        nodes = answer(network, [Request("scores", decoder.inputs(words))])[0]["nodes"]
        holding = [index for index, chain in enumerate(pipeline.schema.chains, 1) if label in chain]
        probabilities = np.exp(log_softmax(nodes))[:, holding].sum(1)
        starts, ends = all_spans(len(words))
        likely = np.flatnonzero(probabilities >= _LEAST_PROBABILITY).tolist()
        # Below what the vectors can give, since the network knows the parameter and not its value.
        return {(starts.item(span), ends.item(span)): 0.5 * probabilities.item(span) for span in likely}

    return evidence
