"""The one place that opens and runs ONNX Runtime sessions."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.steps import SUBWORD_IDS, Array, Arrays, Request
from nestling.errors import OptionError
from nestling.runtime.short_texts import POOLING, pooled_if_short

Device = Literal["cpu", "cuda"]

BATCH_AXIS = "texts"  # only a graph whose texts cannot affect each other has an axis of this name

_SUBWORDS_A_BATCH = 320
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_SLOWER_FUSIONS = {"cpu": ["SkipLayerNormFusion"], "cuda": []}  # it costs a tenth of a short text's pass


def import_onnxruntime() -> Any:
    """It reports usage to its makers unless told otherwise, in the environment and before its import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def open_session(path: Path, device: Device = "cpu") -> Any:
    """A session that runs on the calling thread alone: texts are spread over cores, not one text's work."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each shape, and texts have hundreds
    options.log_severity_level = 4  # failures are raised, and need no log line too
    if device not in _PROVIDERS:
        raise OptionError(f"the device is 'cpu' or 'cuda', not {device!r}")
    if _PROVIDERS[device] in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(
            path, options, providers=[_PROVIDERS[device]], disabled_optimizers=_SLOWER_FUSIONS[device]
        )
        if _PROVIDERS[device] in session.get_providers():  # it falls back to the CPU by itself
            return session
    raise OptionError("ONNX Runtime finds no CUDA; install onnxruntime-gpu in place of onnxruntime, and CUDA")


class _Graph:
    def __init__(self, path: Path, device: Device) -> None:
        self._session = session = open_session(path, device)
        self._inputs = [argument.name for argument in session.get_inputs()]
        self._outputs = [argument.name for argument in session.get_outputs()]
        self._pooled_outputs = [name for name in self._outputs if name != KEPT_SPANS]
        self._pools = any(argument.name == POOLING for argument in session.get_overridable_initializers())
        self.takes_batches: bool = session.get_inputs()[0].shape[0] == BATCH_AXIS

    def feed(self, inputs: Arrays) -> Arrays:
        """What this graph reads of a request."""
        return pooled_if_short(inputs) if self._pools else {name: inputs[name] for name in self._inputs}

    def answer(self, feed: Arrays) -> Arrays:
        batch, scores = {}, {}
        for name in feed:
            batch[name] = feed[name][None]
        names = self._pooled_outputs if POOLING in feed else self._outputs
        for at, rows in enumerate(self._session.run(names, batch)):
            scores[names[at]] = rows[0]
        return scores

    def answer_batch(self, feeds: Sequence[Arrays]) -> list[Arrays]:
        batch = {name: _stacked([feed[name] for feed in feeds]) for name in feeds[0]}
        names = self._pooled_outputs if POOLING in batch else self._outputs
        return [
            dict(zip(names, own, strict=True)) for own in zip(*self._session.run(names, batch), strict=True)
        ]


class Graphs:
    """A network's exported graphs, answering a decoder's requests."""

    def __init__(self, paths: Mapping[str, Path], device: Device = "cpu") -> None:
        self._graphs = {name: _Graph(path, device) for name, path in paths.items()}
        self.takes_batches = any(graph.takes_batches for graph in self._graphs.values())

    def __call__(self, request: Request) -> Arrays:
        graph = self._graphs[request.graph]
        return graph.answer(graph.feed(request.inputs))

    def answer_all(self, requests: Mapping[int, Request]) -> Iterator[tuple[int, Arrays]]:
        """In any order. Requests of one shape make a batch, and so do short texts of as many subwords."""
        alike: dict[tuple[_Graph, tuple[int, ...]], list[int]] = defaultdict(list)
        feeds = {}
        for number, request in requests.items():
            if not (graph := self._graphs[request.graph]).takes_batches:
                yield number, self(request)
                continue
            feeds[number] = feed = graph.feed(request.inputs)
            alike[graph, tuple(len(feed[name]) for name in feed if name != POOLING)].append(number)
        for (graph, _), numbers in alike.items():
            subwords = len(numbers) * len(feeds[numbers[0]][SUBWORD_IDS])
            size = math.ceil(len(numbers) / math.ceil(subwords / _SUBWORDS_A_BATCH))
            for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
                yield from zip(batch, graph.answer_batch([feeds[number] for number in batch]), strict=True)


def _stacked(arrays: list[Array]) -> Array:
    """A shorter one repeats its last row."""
    longest, parts = max(map(len, arrays)), []
    for array in arrays:
        parts.append(array)
        if len(array) < longest:
            parts.append(array[-1:].repeat(longest - len(array), 0))
    return np.concatenate(parts).reshape(len(arrays), longest, *arrays[0].shape[1:])
