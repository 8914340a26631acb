"""A short text keeps all its spans, so the graph need not rank them. A trace cannot branch, so this does."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_graph, make_node, make_tensor_value_info
from onnx.numpy_helper import from_array

from nestling.decoding.chart import KEPT_SPANS
from nestling.training.networks.tagging_loss import MOST_SPANS_ALL_KEPT


def skip_ranking_of_short_texts(path: Path) -> None:
    """Rewrites a graph that ranks spans. A short text's are sorted by width, so the whole comes first."""
    model = onnx.load(path)
    graph = model.graph
    places = [
        at for at, node in enumerate(graph.node) if node.op_type == "TopK" and KEPT_SPANS in node.output
    ]
    if not places:
        return
    earlier, later = list(graph.node[: places[0] + 1]), list(graph.node[places[0] + 1 :])
    needed = {name for node in later for name in node.input} | {output.name for output in graph.output}
    needed.remove(KEPT_SPANS)
    shared: list[onnx.NodeProto] = []
    ranking: list[onnx.NodeProto] = []
    for node in reversed(earlier):
        if needed.isdisjoint(node.output):
            ranking.insert(0, node)
        else:
            shared.insert(0, node)
            needed.update(node.input)
    ranking[-1].output[1] = "ranked"
    by_width = [
        make_node("Sub", ["ends", "starts"], ["widths"]),
        make_node("TopK", ["widths", "span_count"], ["sorted_widths", "by_width"]),
    ]
    choice = [
        make_node(
            "Constant", [], ["most_spans"], value=from_array(np.array([MOST_SPANS_ALL_KEPT], np.int64))
        ),
        make_node("Shape", ["starts"], ["span_count"], start=1),
        make_node("Greater", ["span_count", "most_spans"], ["is_long"]),
        make_node(
            "If", ["is_long"], [KEPT_SPANS], then_branch=_branch(ranking), else_branch=_branch(by_width)
        ),
    ]
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend([*shared, *choice, *later])
    onnx.save(model, path)


def _branch(nodes: list[onnx.NodeProto]) -> onnx.GraphProto:
    """Its result is the indices of the last node, a TopK."""
    name = nodes[-1].output[1]
    return make_graph(nodes, name, [], [make_tensor_value_info(name, onnx.TensorProto.INT64, None)])
