"""Outlier splitting: a neuron that fires far above the rest is clipped, and copies of it carry the excess.

Well above 0 a GELU is a line, so a copy with a lower bias can begin where the neuron is clipped.
Unlike scaling the neuron down, that adds no operation to the graph.
"""

import math
from collections.abc import Sequence

import numpy as np
import onnx
from onnx.numpy_helper import from_array, to_array

from nestling.decoding.steps import Array

_OUTLIERS, _MOST_COPIES = 8, 16
_HEADROOM = 1.4  # of the ceiling, over the highest neuron past the outliers
_LEAST_CEILING = 4.0  # so that a copy is silent while its neuron is in the GELU's bend
_DIP = 0.17  # of a GELU below 0
_GELU = ["Mul", "Mul"]  # as exported, along each first input, from its output back to its input


def split_outlying_neurons(
    graph: onnx.GraphProto, name: str, products: Sequence[onnx.NodeProto], highs: Array
) -> float | None:
    """Returns the ceiling, if this tensor is the GELU of an integer product, and a few copies will do."""
    makers = {node.output[0]: node for node in graph.node}
    path = [makers[name]] if name in makers else []
    while path and path[-1].op_type == "Mul" and path[-1].input[0] in makers:
        path.append(makers[path[-1].input[0]])
    if [node.op_type for node in path] != [*_GELU, "MatMulIntegerToFloat"] or len(highs) <= _OUTLIERS:
        return None
    ceiling = max(_LEAST_CEILING, _HEADROOM * float(np.sort(highs)[-1 - _OUTLIERS]))
    copies = [
        (at, step * ceiling) for at, high in enumerate(highs) for step in range(1, math.ceil(high / ceiling))
    ]
    if not 0 < len(copies) <= _MOST_COPIES:
        return None
    neurons, shifts = map(list, zip(*copies, strict=True))
    stored = {weight.name: weight for weight in graph.initializer}

    # The copies take the places of the quietest neurons, since an odd width slows the products.
    reach = sum(np.linalg.norm(to_array(stored[product.input[1]]), axis=1) for product in products)
    places = np.argsort(np.maximum(highs, _DIP) * reach, kind="stable")[: len(copies)]

    def copy(tensor: str, axis: int, less: Array | int = 0) -> None:
        values = to_array(stored[tensor]).copy()
        values.swapaxes(0, axis)[places] = values.swapaxes(0, axis)[neurons] - less
        stored[tensor].CopyFrom(from_array(values, tensor))

    _, weights, _, steps, _, _, bias = path[-1].input
    copy(weights, 1)
    if stored[steps].dims:
        copy(steps, 0)
    copy(bias, 0, np.array(shifts, np.float32))
    for product in products:
        copy(product.input[1], 0)
    return ceiling
