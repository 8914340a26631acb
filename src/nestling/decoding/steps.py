"""The seam between a decoder and whatever runs the network.

A decoder is a generator: it yields a request, is sent the network's scores, and returns its result. So one
decoder runs on ONNX Runtime and on torch, for one text or for many in step.
"""

import math
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from nestling.errors import TextTooLongError
from nestling.outline import Outline
from nestling.tree import Label, Span

Array = NDArray[Any]
Arrays = dict[str, Array]
Subwords = tuple[int, ...]
Words = Sequence[Subwords]

# The names that stored graphs give these two tensors.
SUBWORD_IDS = "pieces"
SENTENCE_EMBEDDING = "gist"

BANNED = -1e4  # the score of a node or root that may not be chosen; minus infinity would give NaN in sums


class Request(NamedTuple):
    """Inputs for one text, with no batch axis. The scores that answer it may be padded at the end."""

    graph: str
    inputs: Arrays


Result = TypeVar("Result")
Steps = Generator[Request, Arrays, Result]


class Constraints(NamedTuple):
    """What a decoder is told beside the words."""

    roots: tuple[int, ...] | None = None  # those of the schema's roots that it may choose
    hints: tuple[Span, ...] = ()  # likely nodes; a decoder may make use of them
    banned: tuple[Label, ...] = ()  # functions that no node may call

    def root_mask(self, count: int) -> Array:
        """Added to the roots' scores."""
        mask = np.full(count, 0 if self.roots is None else -np.inf, np.float32)
        mask[list(self.roots or ())] = 0
        return mask


class Decoder(Protocol):
    max_words: int
    max_nodes: int | None
    reserved_subwords: int  # room that the encoder's input needs beside the text
    obeys_roots: bool

    def decode(self, words: Words, constraints: Constraints) -> Steps[Outline]: ...


def run(steps: Steps[Result], answer: Callable[[Request], Arrays]) -> Result:
    try:
        request = next(steps)
        while True:
            request = steps.send(answer(request))
    except StopIteration as finished:
        result: Result = finished.value
        return result


def run_together(
    steps: Sequence[Steps[Result]],
    answer_all: Callable[[Mapping[int, Request]], Iterable[tuple[int, Arrays]]],
) -> list[Result | TextTooLongError]:
    """Each round's requests are answered together, in any order. A refusal takes the place of its result."""
    results: dict[int, Result | TextTooLongError] = {}
    replies: Iterable[tuple[int, Any]] = [(number, None) for number in range(len(steps))]
    while len(results) < len(steps):
        waiting = {}
        for number, reply in replies:
            try:
                waiting[number] = steps[number].send(reply)
            except StopIteration as finished:
                results[number] = finished.value
            except TextTooLongError as refusal:
                results[number] = refusal
        replies = answer_all(waiting)
    return [results[number] for number in range(len(steps))]


def remembering(steps: Steps[Result], memory: dict[Hashable, Arrays]) -> Steps[Result]:
    """The same steps, less the requests that were answered before."""
    try:
        request = next(steps)
        while True:
            key = (request.graph, *(array.tobytes() for array in request.inputs.values()))
            if key not in memory:
                memory[key] = yield request
            request = steps.send(memory[key])
    except StopIteration as finished:
        result: Result = finished.value
        return result


def with_first_scores(steps: Steps[Result]) -> Steps[tuple[Result, Arrays]]:
    """The result, and the first answer, which holds the sentence embedding and any choices."""
    scores = first = yield next(steps)
    try:
        while True:
            scores = yield steps.send(scores)
    except StopIteration as finished:
        return finished.value, first


def integers(values: Any) -> Array:
    return np.asarray(values, dtype=np.int64)


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(-1, keepdims=True)
    result: Array = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return result


def probability(log_probability: float) -> float:
    return math.exp(min(0.0, log_probability))


def probabilities(log_probabilities: Array) -> tuple[float, ...]:
    return tuple(np.exp(log_probabilities).tolist())
