"""From a trained network to ONNX graphs, checked against it."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, Constraints, Request, run
from nestling.errors import ModelError, SettingsError
from nestling.runtime.session import BATCH_AXIS, Graphs
from nestling.training.networks.base import Network
from nestling.training.networks.inference import answer
from nestling.training.networks.padding import padded

_LONG_TEXT = 150  # words: past the window of an encoder that attends locally


class _Graph(nn.Module):
    """One of a network's graphs, in the positional form that the exporter traces."""

    def __init__(self, network: Network, request: Request) -> None:
        super().__init__()
        self.network, self.request = network, request

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.request.graph)(*inputs).values())


Exchange = tuple[Request, Arrays]


def export_graphs(
    network: Network, pipeline: Pipeline, expected: Sequence[Exchange], folder: Path
) -> dict[str, Path]:
    """Write each graph with float weights, and check that it answers these requests as torch did."""
    # An axis of size 1 may be frozen in the trace, so trace on the last request of a text of several words.
    examples = exchanges(network, pipeline, ["a b c d e"])
    traced = {request.graph: (request, scores) for request, scores in examples}
    paths = {graph: folder / f"{graph}.onnx" for graph in traced}
    batch = {0: BATCH_AXIS} if network.takes_batches else {}
    for graph, (request, scores) in traced.items():
        outputs, rows = [*scores, *network.only_exported], [request.inputs] * (1 + network.takes_batches)
        with quietly():
            # Not the newer exporter, which takes seven times as long and writes local paths into the graph.
            torch.onnx.export(
                _Graph(network, request).eval(),
                tuple(padded(rows, torch.device("cpu")).values()),
                paths[graph],
                input_names=list(request.inputs),
                output_names=outputs,
                dynamic_axes={name: {**batch, 1: f"{name}_length"} for name in (*request.inputs, *outputs)},
                opset_version=18,
                dynamo=False,
            )
    graphs = Graphs(paths)
    for request, scores in expected:
        answered = graphs(request)
        for name, wanted in network.as_exported(scores, answered).items():
            if answered[name].shape != wanted.shape or not np.allclose(answered[name], wanted, 1e-2, 1e-2):
                raise ModelError(f"the exported network differs from the trained one, in its {name!r} scores")
    return paths


def check_traceable(network: Network, pipeline: Pipeline) -> None:
    """A library's own forward pass may not export, or only for the length of text that it was traced on."""
    encoders, settings = (network.encoder, *network.encoder.companions), pipeline.settings
    names = zip(encoders, (settings.encoder, settings.span.second_encoder), strict=False)
    if not (untuned := [repr(name) for encoder, name in names if not encoder.is_tuned]):
        return
    texts = ["a", " ".join("a" * min(_LONG_TEXT, pipeline.max_subwords, pipeline.decoder.max_words))]
    try:
        with TemporaryDirectory() as folder:
            export_graphs(network.eval(), pipeline, exchanges(network, pipeline, texts), Path(folder))
    except Exception as error:  # torch, its exporter and ONNX Runtime each raise their own
        cause = str(error).strip().partition("\n")[0][:200]
        raise SettingsError(
            f"the encoder {' or '.join(untuned)} does not export to ONNX ({cause}); choose another"
        ) from error


def exchanges(network: Network, pipeline: Pipeline, texts: Sequence[str]) -> list[Exchange]:
    """The requests that parsing these texts makes, with torch's answers; of a long text, its first window."""
    recorded: list[Exchange] = []

    def record(request: Request) -> Arrays:
        recorded.append((request, answer(network, [request])[0]))
        return recorded[-1][1]

    for text in texts:
        _, words = pipeline.cut(text)
        run(pipeline.decoder.decode(words[: pipeline.windows(words)[0].end], Constraints()), record)
    return recorded


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantiser warn of things that the checks after them settle."""
    disabled = logging.root.manager.disable
    handlers = list(logging.root.handlers)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
        logging.root.handlers[:] = handlers  # the quantiser's logging.warning installs one
