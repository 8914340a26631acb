"""Quantisation: rounding an exported graph's weights to 8 bits.

At run time a matrix's input is rounded too, on one scale. Transformers have a few channels that are many
times larger than the rest, and would take up the whole range. Those are scaled down, and their weights up;
where they are larger still, they go past the 8-bit product, in float, which is slower.

The scale is measured on each input, or is fixed here, so that the texts of a batch cannot affect each other.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array, to_array

from nestling.decoding.steps import Array, Request
from nestling.runtime.session import import_onnxruntime, open_session
from nestling.training.export.neuron_splitting import split_outlying_neurons
from nestling.training.export.onnx_graphs import quietly

_LEAST_WEIGHTS = 20_000  # smaller matrices, most output layers among them, stay as they are
_FLOAT_CHANNELS = 8
_LEAST_TO_SCALE, _LEAST_TO_BYPASS = 3, 12  # the largest channel, against the largest past the outliers
_SHARE_SCALED = 0.6  # the power of a channel's excess that its weights take over
_LARGEST_PAIR = 127  # of neighbours in a column, whose products a CPU without VNNI adds in 16 bits
_MOST_COARSENING = 3  # of a matrix's mean rounding error, for the sake of one step for all its columns
_ONNX_RUNTIME = "com.microsoft"
_OPSET_OF_ATTENTION = 23


def quantise(source: Path, target: Path, requests: Sequence[Request], fixes_scales: bool) -> None:
    """`requests` are typical inputs of the graph, which show its outlying channels and its ranges."""
    import_onnxruntime()
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load(source)
    large = {
        weight.name: weight for weight in model.graph.initializer if np.prod(weight.dims) >= _LEAST_WEIGHTS
    }
    products = _products(model.graph, large)
    for name, (lows, highs) in _channel_ranges(model, list(products), requests, target).items():
        if ceiling := split_outlying_neurons(model.graph, name, products[name], highs):
            _round(model.graph, products[name], large, min(0, lows.min()), ceiling)
            continue
        scales = _tame(model.graph, name, products[name], large, np.maximum(-lows, highs))
        if fixes_scales:
            low, high = min(0, (lows * scales).min()), max(1e-6, (highs * scales).max())
            _round(model.graph, products[name], large, low, high)
    if fixes_scales:
        _use_standard_attention(model)
        if all(own.domain != _ONNX_RUNTIME for own in model.opset_import):
            model.opset_import.append(make_opsetid(_ONNX_RUNTIME, 1))
    with quietly():
        quantize_dynamic(
            model,
            target,
            op_types_to_quantize=["Gather"] if fixes_scales else ["MatMul", "Gather", "LSTM"],
            nodes_to_exclude=[node.name for node in model.graph.node if large.keys().isdisjoint(node.input)],
            per_channel=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},  # past ONNX Runtime's own operations
            reduce_range=True,  # which also keeps within `_LARGEST_PAIR`
        )


def _products(graph: onnx.GraphProto, large: dict[str, onnx.TensorProto]) -> dict[str, list[onnx.NodeProto]]:
    """By their input. A shared matrix is left out, since it cannot be scaled to suit one input."""
    products: dict[str, list[onnx.NodeProto]] = defaultdict(list)
    readers = Counter(name for node in graph.node for name in node.input)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in large and readers[node.input[1]] == 1:
            products[node.input[0]].append(node)
    return products


def _channel_ranges(
    model: onnx.ModelProto, names: list[str], requests: Sequence[Request], scratch: Path
) -> dict[str, tuple[Array, Array]]:
    """The least and the greatest value that each channel of these tensors takes."""
    if not names:
        return {}
    outputs = len(model.graph.output)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    onnx.save(model, scratch)
    del model.graph.output[outputs:]
    session, ranges = open_session(scratch), dict.fromkeys(names, (np.array(np.inf), np.array(-np.inf)))
    for request in requests:
        inputs = {argument.name: request.inputs[argument.name][None] for argument in session.get_inputs()}
        for name, values in zip(names, session.run(names, inputs), strict=True):
            rows, (lows, highs) = values.reshape(-1, values.shape[-1]), ranges[name]
            ranges[name] = np.minimum(lows, rows.min(0)), np.maximum(highs, rows.max(0))
    return ranges


def _tame(
    graph: onnx.GraphProto,
    name: str,
    products: list[onnx.NodeProto],
    weights: dict[str, onnx.TensorProto],
    peaks: Array,
) -> Array:
    """Deals with any outlying channels. Returns each channel's scale in the products' new input."""
    order, scales = np.argsort(-peaks, kind="stable"), np.ones_like(peaks)
    usual = peaks[order[min(_FLOAT_CHANNELS, len(order) - 1)]]
    if peaks.max() > _LEAST_TO_BYPASS * usual:
        _bypass(graph, name, products, weights, order[:_FLOAT_CHANNELS])
        scales[order[:_FLOAT_CHANNELS]] = 0
        _scale(graph, name, products, weights, scales, scales)
    elif peaks.max() > _LEAST_TO_SCALE * usual:
        scales = np.maximum(1, peaks / max(np.median(peaks), usual / 8)) ** -_SHARE_SCALED
        _scale(graph, name, products, weights, scales, 1 / scales)
    return scales


def _round(
    graph: onnx.GraphProto,
    products: list[onnx.NodeProto],
    weights: dict[str, onnx.TensorProto],
    low: float,
    high: float,
) -> None:
    """Turn each `x @ w + bias` into one product of integers. An `x` outside the range is clipped to it."""
    name, step = products[0].input[0], (high - low) / 255
    scale = _constant(graph, np.array(step, np.float32), f"{name}/step")
    zero = _constant(graph, np.array(round(-low / step), np.uint8), f"{name}/zero")
    _insert(graph, list(graph.node).index(products[0]), "QuantizeLinear", [name, scale, zero], f"{name}/8")
    for product in products:
        weight, last = weights[product.input[1]], _with_bias(graph, product)
        steps = _steps_for(to_array(weight))
        weight.CopyFrom(from_array((to_array(weight) / steps).round().astype(np.int8), weight.name))
        inputs = [f"{name}/8", weight.name, scale, _constant(graph, steps, f"{weight.name}/steps"), zero, ""]
        output, node = last.output[0], product.name
        if last is not product:
            inputs += [own for own in last.input if own != product.output[0]]
            graph.node.remove(last)
        product.CopyFrom(make_node("MatMulIntegerToFloat", inputs, [output], node, domain=_ONNX_RUNTIME))


def _steps_for(weights: Array) -> Array:
    """One for each column; or one for all, which ONNX Runtime applies faster."""
    sizes = np.abs(weights)
    steps: Array = np.maximum((sizes[:-1] + sizes[1:]).max(0), 1e-12) / _LARGEST_PAIR
    is_even = steps.max() <= _MOST_COARSENING * np.sqrt(np.square(steps).mean())
    return np.array(steps.max()) if is_even else steps


def _use_standard_attention(model: onnx.ModelProto) -> None:
    """It reads each head where it lies, and so is faster; torch's exporter stops short of its opset."""
    for node in model.graph.node:
        if node.op_type == "MultiHeadAttention":
            heads = dict.fromkeys(("q_num_heads", "kv_num_heads"), node.attribute[0].i)
            node.CopyFrom(make_node("Attention", node.input, node.output, node.name, **heads))
    next(own for own in model.opset_import if not own.domain).version = _OPSET_OF_ATTENTION


def _scale(
    graph: onnx.GraphProto,
    name: str,
    products: list[onnx.NodeProto],
    weights: dict[str, onnx.TensorProto],
    of_input: Array,
    of_weights: Array,
) -> None:
    """Turn each `x @ w` into `(x * of_input) @ (w * of_weights)`, channel by channel."""
    inputs = [name, _constant(graph, of_input.astype(np.float32), f"{name}/scales")]
    _insert(graph, list(graph.node).index(products[0]), "Mul", inputs, f"{name}/scaled")
    for product in products:
        weight, product.input[0] = weights[product.input[1]], f"{name}/scaled"
        weight.CopyFrom(from_array((to_array(weight) * of_weights[:, None]).astype(np.float32), weight.name))


def _bypass(
    graph: onnx.GraphProto,
    name: str,
    products: list[onnx.NodeProto],
    weights: dict[str, onnx.TensorProto],
    channels: Array,
) -> None:
    """Add `x[channels] @ w[channels]` to each `x @ w`, from which those channels are then masked."""
    inputs = [name, _constant(graph, channels, f"{name}/channels")]
    _insert(graph, list(graph.node).index(products[0]), "Gather", inputs, f"{name}/outlying", axis=-1)
    for product in products:
        last = _with_bias(graph, product)
        output, after = last.output[0], list(graph.node).index(last) + 1
        last.output[0] = f"{output}/of_usual"
        rows = _constant(graph, to_array(weights[product.input[1]])[channels], f"{output}/rows")
        _insert(graph, after, "MatMul", [f"{name}/outlying", rows], f"{output}/of_outlying")
        _insert(graph, after + 1, "Add", [f"{output}/of_usual", f"{output}/of_outlying"], output)


def _constant(graph: onnx.GraphProto, values: Array, name: str) -> str:
    graph.initializer.append(from_array(values, name))
    return name


def _insert(
    graph: onnx.GraphProto, position: int, operation: str, inputs: list[str], output: str, **attributes: Any
) -> None:
    graph.node.insert(position, make_node(operation, inputs, [output], f"{output}/node", **attributes))


def _with_bias(graph: onnx.GraphProto, product: onnx.NodeProto) -> onnx.NodeProto:
    """The node that adds the product's bias, else the product. Side by side, the two run as one."""
    readers: list[onnx.NodeProto] = [node for node in graph.node if product.output[0] in node.input]
    if [reader.op_type for reader in readers] != ["Add"]:
        return product
    return readers[0] if any(own.name in readers[0].input for own in graph.initializer) else product
