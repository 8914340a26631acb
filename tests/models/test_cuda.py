"""Training on a GPU. Where there is one, all the other tests train on it too."""

import pytest
import tiny
import torch

import nestling

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
GOLD = tiny.trees(tiny.ASSISTANT)


def dtypes_in_training(layer_type, folder, encoder, model, **training):
    """Of the outputs of such layers, while a model learns its examples by heart."""
    dtypes = set()

    def note(layer, _, output):
        if isinstance(layer, layer_type) and layer.training:
            own = output[0] if isinstance(output, tuple) else output
            dtypes.add((own.device.type, own.dtype))

    config = tiny.small(model=model, training={"bf16": True, **training})
    with torch.nn.modules.module.register_module_forward_hook(note):
        parser = nestling.train(GOLD, output=folder / "model", encoder=encoder, config=config, quiet=True)
    assert [parser.parse(tree.text) for tree in GOLD] == GOLD
    return dtypes


@pytest.mark.parametrize("model", ["span", "rine", "seq2seq"])
def test_each_family_trains_in_bf16_and_parses_on_the_cpu(model, encoder, tmp_path):
    assert dtypes_in_training(torch.nn.Linear, tmp_path, encoder(), model) == {("cuda", torch.bfloat16)}


def test_the_lstm_stays_in_float32(tmp_path):
    rates = {"learning_rate": 2e-2, "head_learning_rate": 2e-2}
    assert dtypes_in_training(torch.nn.LSTM, tmp_path, "lstm", "span", **rates) == {("cuda", torch.float32)}
