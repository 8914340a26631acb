"""The one place that opens and runs ONNX Runtime sessions."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from nestling.decoding.steps import SUBWORD_IDS, Array, Arrays, Request
from nestling.decoding.subwords import SECOND
from nestling.errors import OptionError

Device = Literal["cpu", "cuda"]

BATCH_AXIS = "texts"  # only a graph whose texts cannot affect each other has an axis of this name
PADS_UP_TO = "pads_up_to"  # in a graph's metadata: so long, an input other than subwords may repeat its end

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


class Graphs:
    """A network's exported graphs, answering a decoder's requests."""

    def __init__(self, paths: Mapping[str, Path], device: Device = "cpu") -> None:
        self._graphs, self._batching = {}, {}
        for name, path in paths.items():
            session = open_session(path, device)
            inputs = [argument.name for argument in session.get_inputs()]
            outputs = [argument.name for argument in session.get_outputs()]
            self._graphs[name] = session, inputs, outputs
            if session.get_inputs()[0].shape[0] == BATCH_AXIS:
                self._batching[name] = int(session.get_modelmeta().custom_metadata_map.get(PADS_UP_TO, 0))

    @property
    def takes_batches(self) -> bool:
        return bool(self._batching)

    def __call__(self, request: Request) -> Arrays:
        session, inputs, outputs = self._graphs[request.graph]
        scores = session.run(outputs, {name: request.inputs[name][None] for name in inputs})
        return {name: batch[0] for name, batch in zip(outputs, scores, strict=True)}

    def answer_all(self, requests: Mapping[int, Request]) -> Iterator[tuple[int, Arrays]]:
        """In any order. Requests of as many subwords make a batch, which needs no mask."""
        alike = defaultdict(list)
        for number, request in requests.items():
            if request.graph not in self._batching:
                yield number, self(request)
                continue
            inputs = request.inputs
            if max(shape := tuple(map(len, inputs.values()))) <= self._batching[request.graph]:
                shape = len(inputs[SUBWORD_IDS]), len(inputs.get(SECOND + SUBWORD_IDS, ()))
            alike[request.graph, shape].append(number)
        for (graph, _), numbers in alike.items():
            session, names, outputs = self._graphs[graph]
            subwords = len(numbers) * len(requests[numbers[0]].inputs[SUBWORD_IDS])
            size = math.ceil(len(numbers) / math.ceil(subwords / _SUBWORDS_A_BATCH))
            for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
                stacked = {name: _stacked([requests[own].inputs[name] for own in batch]) for name in names}
                for number, *scores in zip(batch, *session.run(outputs, stacked), strict=True):
                    yield number, dict(zip(outputs, scores, strict=True))


def _stacked(rows: list[Array]) -> Array:
    """A shorter row repeats its last value."""
    lengths = np.array([len(row) for row in rows])[:, None]
    places = lengths.cumsum(0) - lengths + np.minimum(np.arange(lengths.max()), lengths - 1)
    stacked: Array = np.concatenate(rows)[places]
    return stacked
