"""A short text keeps all its spans, so the graph need not rank them. A trace cannot branch, so this does."""

from pathlib import Path

import numpy as np
import onnx
from onnx.helper import make_graph, make_node, make_tensor_value_info
from onnx.numpy_helper import from_array

from nestling.decoding.chart import KEPT_SPANS
from nestling.runtime.session import PADS_UP_TO
from nestling.training.networks.tagging_loss import MOST_SPANS_ALL_KEPT


def skip_ranking_of_short_texts(path: Path) -> None:
    """Rewrites a graph that ranks spans. A short text's stay in their order, and none is listed as kept."""
    model = onnx.load(path)
    makers = [node for node in model.graph.node if KEPT_SPANS in node.output]
    if not makers:
        return
    if makers[0].op_type == "Slice":  # the `flip` that ends a ranking, which a model with no slots lacks
        _add_branch(model.graph)
    model.metadata_props.add(key=PADS_UP_TO, value=str(MOST_SPANS_ALL_KEPT))
    onnx.save(model, path)


def _add_branch(graph: onnx.GraphProto) -> None:
    selections = [node for node in graph.node if KEPT_SPANS in node.input]
    chosen = [KEPT_SPANS, *(node.output[0] for node in selections)]
    needed = {output.name for output in graph.output}.difference(chosen)
    shared: list[onnx.NodeProto] = []
    ranking: list[onnx.NodeProto] = []
    for node in reversed(graph.node):
        if needed.isdisjoint(node.output):
            ranking.insert(0, node)
        else:
            shared.insert(0, node)
            needed.update(set(node.input).difference(chosen))
    in_order = [
        make_node("Slice", ["starts", "zero", "zero", "one"], [KEPT_SPANS]),
        # The last span scored is the whole text, from the first start to the last end.
        make_node("Slice", ["starts", "zero", "one", "one"], ["starts/whole"]),
        make_node("Slice", ["ends", "minus_one", "most_spans", "one"], ["ends/whole"]),
        *(
            make_node("Concat", [own.input[0], f"{own.input[0]}/whole"], own.output, axis=1)
            for own in selections
        ),
    ]
    for name, value in {"minus_one": -1, "zero": 0, "one": 1, "most_spans": MOST_SPANS_ALL_KEPT}.items():
        graph.initializer.append(from_array(np.array([value], np.int64), name))
    branches = {"then_branch": _branch(ranking, chosen), "else_branch": _branch(in_order, chosen)}
    choice = [
        make_node("Shape", ["starts"], ["span_count"], start=1),
        make_node("Greater", ["span_count", "most_spans"], ["is_long"]),
        make_node("If", ["is_long"], chosen, **branches),
    ]
    place = next(at for at, node in enumerate(shared) if not set(node.input).isdisjoint(chosen))
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend([*shared[:place], *choice, *shared[place:]])


def _branch(nodes: list[onnx.NodeProto], results: list[str]) -> onnx.GraphProto:
    """Its results get names of their own, since no name may be given twice."""
    own = {name: f"{name}/of_branch" for name in results}
    for node in nodes:
        for names in (node.input, node.output):
            names[:] = [own.get(name, name) for name in names]
    outputs = [make_tensor_value_info(name, onnx.TensorProto.INT64, None) for name in own.values()]
    return make_graph(nodes, "branch", [], outputs)
