"""A span graph marks the likely nodes itself: after the encoder has flushed the caches, NumPy is slow to."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_node, make_tensor_value_info
from onnx.numpy_helper import from_array

from nestling.decoding.chart import LIKELY_NODES
from nestling.decoding.span_scores import LEAST_SCORE


def add_marks_of_likely_nodes(path: Path, chains: int) -> None:
    model = onnx.load(path)
    floors = np.array([np.inf, *[LEAST_SCORE] * chains], np.float32)  # class 0 is no node
    model.graph.initializer.append(from_array(floors, "floors"))
    model.graph.node.append(make_node("Greater", ["nodes", "floors"], [LIKELY_NODES]))
    model.graph.output.append(make_tensor_value_info(LIKELY_NODES, onnx.TensorProto.BOOL, [None] * 3))
    onnx.save(model, path)
