"""A span graph's second way to its spans' vectors, for short texts. A trace cannot branch, so this does."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_graph, make_node, make_tensor, make_tensor_value_info
from onnx.numpy_helper import from_array

from nestling.decoding.chart import KEPT_SPANS
from nestling.decoding.steps import SUBWORD_IDS
from nestling.runtime.short_texts import POOLING

_SHARES = 5  # of a subword in a span's vector, with the neighbours


def add_branch_for_short_texts(path: Path, hidden: int) -> None:
    """Given `POOLING`, the graph then ranks no spans, and lists none as kept.

    It stays as it is unless it is one network, that ranks spans and reads their neighbours.
    """
    model = onnx.load(path)
    graph = model.graph
    splits = [node for node in graph.node if node.op_type == "Split" and len(node.output) == _SHARES]
    if len(splits) != 1 or all(node.op_type != "TopK" for node in graph.node):
        return
    shares = splits[0].input[0]
    activation = [node for node in graph.node if node.op_type == "Relu"][-1]
    results = {KEPT_SPANS: onnx.TensorProto.INT64, activation.input[0]: onnx.TensorProto.FLOAT}
    shared, ranked = _divided(graph, {shares, *(output.name for output in graph.output)}, set(results))
    pooled = [
        make_node("Slice", [SUBWORD_IDS, "zero", "zero", "one"], [KEPT_SPANS]),
        make_node("Reshape", [shares, "a_row_for_each_share"], ["shares"]),
        make_node("MatMul", [POOLING, "shares"], activation.input),
    ]
    for name, values in {"zero": [0], "one": [1], "a_row_for_each_share": [0, -1, hidden]}.items():
        graph.initializer.append(from_array(np.array(values, np.int64), name))
    branches = {"then_branch": _branch(pooled, results), "else_branch": _branch(ranked, results)}
    place = shared.index(activation)
    shared[place:place] = [
        make_node("Size", [POOLING], ["pooling_size"]),
        make_node("Cast", ["pooling_size"], ["is_short"], to=onnx.TensorProto.BOOL),
        make_node("If", ["is_short"], list(results), **branches),
    ]
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend(shared)
    graph.input.append(make_tensor_value_info(POOLING, onnx.TensorProto.FLOAT, [None] * 3))
    for argument in graph.input[1:]:  # a default makes it optional
        tensor = argument.type.tensor_type
        shape = [0] * len(tensor.shape.dim)
        graph.initializer.append(make_tensor(argument.name, tensor.elem_type, shape, []))
    onnx.save(model, path)


def _divided(
    graph: onnx.GraphProto, wanted: set[str], given: set[str]
) -> tuple[list[onnx.NodeProto], list[onnx.NodeProto]]:
    """The nodes that make the `wanted` tensors from the inputs and the `given` ones; and the others."""
    needed, making, others = wanted - given, list[onnx.NodeProto](), list[onnx.NodeProto]()
    for node in reversed(graph.node):
        if needed.isdisjoint(node.output):
            others.insert(0, node)
        else:
            making.insert(0, node)
            needed |= set(node.input) - given
    return making, others


def _branch(nodes: list[onnx.NodeProto], results: Mapping[str, int]) -> onnx.GraphProto:
    """Its results, listed with their types, get names of their own, since no name may be given twice."""
    own = {name: f"{name}/of_branch" for name in results}
    for node in nodes:
        for names in (node.input, node.output):
            names[:] = [own.get(name, name) for name in names]
    outputs = [make_tensor_value_info(own[name], kind, None) for name, kind in results.items()]
    return make_graph(nodes, "branch", [], outputs)
