import numpy as np
import onnx
import pytest
import torch
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from onnx.numpy_helper import from_array, to_array

import nestling
from nestling.decoding.span_scores import span_index
from nestling.decoding.steps import Request
from nestling.runtime.parser import model_of
from nestling.runtime.session import Graphs
from nestling.training.export.onnx_graphs import quietly
from nestling.training.export.quantisation import quantise

WIDTH = 256


def quantised_layer(weights, bias, states, tmp_path, fixes_scales):
    """Writes float.onnx and int8.onnx, and gives the request for these states."""
    graph = make_graph(
        [make_node("MatMul", ["x", "w"], ["product"], "m"), make_node("Add", ["product", "b"], ["y"], "a")],
        "layer",
        *([make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 20, WIDTH])] for name in "xy"),
        [from_array(weights, "w"), from_array(bias, "b")],
    )
    onnx.save(make_model(graph, opset_imports=[make_opsetid("", 18)], ir_version=8), tmp_path / "float.onnx")
    request = Request("layer", {"x": states})
    quantise(tmp_path / "float.onnx", tmp_path / "int8.onnx", [request], fixes_scales)
    return request


@pytest.mark.parametrize("fixes_scales", [False, True])
@pytest.mark.parametrize("excess", [1, 10, 1000])
def test_an_outlying_channel_does_not_drown_the_others(excess, fixes_scales, tmp_path):
    rng = np.random.default_rng(0)
    weights, bias, states = (
        rng.normal(size=shape).astype(np.float32) for shape in ((WIDTH, WIDTH), WIDTH, (20, WIDTH))
    )
    states[:, 7] *= excess
    weights[7] /= excess
    request = quantised_layer(weights, bias, states, tmp_path, fixes_scales)
    error = Graphs({"layer": tmp_path / "int8.onnx"})(request)["y"] - (states @ weights + bias)
    assert (tmp_path / "int8.onnx").stat().st_size < 0.4 * (tmp_path / "float.onnx").stat().st_size
    assert error.std() < 0.02 * (states @ weights).std()


@pytest.mark.parametrize(("excess", "steps"), [(1, ()), (50, (WIDTH,))])
def test_only_even_columns_share_a_step_and_no_pair_of_products_passes_16_bits(excess, steps, tmp_path):
    rng = np.random.default_rng(0)
    weights, states = (rng.normal(size=(rows, WIDTH)).astype(np.float32) for rows in (WIDTH, 20))
    weights[:, 3] *= excess
    request = quantised_layer(weights, np.zeros(WIDTH, np.float32), states, tmp_path, fixes_scales=True)

    stored = {own.name: to_array(own) for own in onnx.load(tmp_path / "int8.onnx").graph.initializer}
    sizes = np.abs(stored["w"].astype(int))
    assert stored["w/steps"].shape == steps
    assert 2**15 - 1000 < 255 * (sizes[:-1] + sizes[1:]).max() < 2**15
    error = Graphs({"layer": tmp_path / "int8.onnx"})(request)["y"] - states @ weights
    assert np.median(error.std(0)) < 0.02 * WIDTH**0.5


@pytest.mark.parametrize(("words", "listed"), [(1, 0), (5, 0), (30, 0), (31, 496), (37, 696), (100, 1200)])
def test_only_a_long_text_lists_its_kept_spans_and_any_text_ends_with_the_whole(model, words, listed):
    opened = model_of(nestling.load(model))
    assert opened.manifest.training["weights"] == "int8"
    scores = opened.graphs(next(opened.pipeline.parse("oslo " * words)))
    kept, whole = list(scores.get("kept", ())), span_index(0, words)
    assert len(set(kept)) == listed
    assert scores["nodes"][kept.index(whole) if kept else whole] == pytest.approx(scores["nodes"][-1])


def test_an_outlying_neuron_is_split_and_needs_no_scaling(tmp_path):
    torch.manual_seed(0)
    block = torch.nn.Sequential(torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU(), torch.nn.Linear(WIDTH, WIDTH))
    states = torch.randn(1, 40, WIDTH)
    block[0].bias.data[7] = 20
    block[0].bias.data[-10:] = -5  # as in an encoder, some neurons hardly fire
    with quietly():
        torch.onnx.export(
            block,
            (states,),
            tmp_path / "float.onnx",
            input_names=["x"],
            output_names=["y"],
            opset_version=18,
            dynamo=False,
        )
    request = Request("block", {"x": states[0].numpy()})
    quantise(tmp_path / "float.onnx", tmp_path / "int8.onnx", [request], fixes_scales=True)

    wanted = block(states)[0].detach().numpy()
    assert (Graphs({"block": tmp_path / "int8.onnx"})(request)["y"] - wanted).std() < 0.03 * wanted.std()
    stored = onnx.load(tmp_path / "int8.onnx").graph.initializer
    biases = [to_array(weight) for weight in stored if weight.name == "0.bias"]
    assert biases[0].shape == (WIDTH,) and np.count_nonzero(biases[0] > 1) == 5
    assert not any(weight.name.endswith("/scales") for weight in stored)
