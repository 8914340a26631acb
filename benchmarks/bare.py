"""What the speed rows are measured against: 8-bit exports of an encoder alone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from nestling.decoding.steps import SUBWORD_IDS, Array
from nestling.runtime.session import open_session
from nestling.settings import Settings
from nestling.training.export.onnx_graphs import quietly
from nestling.training.networks.pretrained import PretrainedEncoder


def bare_passes(settings: Settings, batched: bool) -> dict[str, Callable[[Array], object]]:
    """For each of eight exports, a function of token ids [texts, subwords]."""
    encoder = PretrainedEncoder.fetch(settings).eval()
    with TemporaryDirectory() as folder, quietly():
        exports = [
            *_exports(_Stock(encoder.model).eval(), Path(folder, "stock"), batched),
            *_exports(encoder, Path(folder, "tuned"), batched),
        ]
        sessions = {f"{path.parent.name}-{path.stem}": open_session(path) for path in exports}
    return {name: partial(_run, session.run) for name, session in sessions.items()}


def _run(run: Callable[..., object], subwords: Array) -> object:
    return run(None, {SUBWORD_IDS: subwords})


class _Stock(torch.nn.Module):
    """The encoder as its own library runs it."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, subwords: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.model(subwords)[0]
        return states


def _exports(encoder: torch.nn.Module, folder: Path, batched: bool) -> list[Path]:
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    folder.mkdir()
    plain, fused = folder / "plain.onnx", folder / "fused.onnx"
    example = (torch.ones(1 + batched, 9, dtype=torch.int64),)
    axes = {SUBWORD_IDS: {0: "texts", 1: "length"} if batched else {1: "length"}}
    torch.onnx.export(encoder, example, plain, input_names=[SUBWORD_IDS], dynamic_axes=axes, dynamo=False)
    optimize_model(str(plain), opt_level=0).save_model_to_file(str(fused))
    exports = []
    for graph in (plain, fused):
        for weights in (QuantType.QInt8, QuantType.QUInt8):
            exports.append(folder / f"{graph.stem}-{weights.name}.onnx")
            quantize_dynamic(graph, exports[-1], weight_type=weights, extra_options={"DefaultTensorType": 1})
    return exports
