"""An encoder is loaded whole and run as its library runs it, or is refused before the first update."""

import importlib.metadata
import json
import shutil
import sys
from pathlib import Path

import httpx2
import huggingface_hub
import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file, save_file

import nestling
from nestling.settings import Settings
from nestling.training.export import preflight
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.trainer import Trainer
from nestling.training.networks.base import PADDING
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.training.networks.warm_start import WarmStart

GOLD = tiny.trees(tiny.ASSISTANT)
OTHER_TYPES = ["mpnet", "deberta-v2", "modernbert"]
BIAS = "encoder.layer.1.output.dense.bias"


@pytest.fixture
def folder(encoder, tmp_path):
    return shutil.copytree(encoder(), tmp_path / "encoder")


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Gives the message of a training that must stop before its loop."""
    monkeypatch.setattr(Trainer, "__init__", lambda *_: pytest.fail("training began"))

    def refusal(encoder, **options):
        with pytest.raises(nestling.NestlingError) as refused:
            nestling.train(GOLD, output=tmp_path / "model", encoder=encoder, quiet=True, **options)
        assert "\n" not in str(refused.value)
        return str(refused.value)

    return refusal


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a hub that is a function: nothing reaches the network."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)

    def answer(request):
        status, code = (401, "GatedRepo") if "gated" in request.url.path else (404, "RevisionNotFound")
        return httpx2.Response(status, headers={"X-Error-Code": code})

    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(answer)))
    yield tmp_path / "cache"
    huggingface_hub.set_client_factory(huggingface_hub.utils._http.default_client_factory)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_weights(folder, change):
    path = folder / "model.safetensors"
    save_file(change({name: weight.clone() for name, weight in load_file(path).items()}), path)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "distilbert", *OTHER_TYPES])
def test_the_states_are_the_librarys(model_type, encoder):
    ours = PretrainedEncoder.fetch(Settings(encoder=str(encoder(model_type)))).eval()
    theirs = transformers.AutoModel.from_pretrained(encoder(model_type)).eval()
    texts = [[0, 9, 7, 12, 8, 2], [0, 11, 2]]
    states = ours(torch.tensor([text + [PADDING] * (6 - len(text)) for text in texts]))
    for text, own in zip(texts, states, strict=True):
        torch.testing.assert_close(own[: len(text)], theirs(torch.tensor([text]))[0][0])


@pytest.mark.parametrize("model_type", OTHER_TYPES)
def test_an_encoder_that_its_library_runs_learns_and_exports(model_type, encoder, tmp_path):
    config = tiny.small(training={"updates": 100})
    parser = nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(model_type), config=config)
    assert nestling.evaluate(parser, GOLD).exact_match >= 0.8
    assert parser.parse("hi " * 200).label


def test_an_encoder_that_exports_only_for_one_length_is_refused(encoder, refusal, monkeypatch):
    forward = transformers.MPNetModel.forward

    def frozen(model, inputs_embeds, **rest):
        return forward(model, inputs_embeds=inputs_embeds * int(inputs_embeds.shape[1]), **rest)

    monkeypatch.setattr(transformers.MPNetModel, "forward", frozen)
    assert "does not export to ONNX" in refusal(encoder("mpnet"))


def test_rine_names_the_encoders_whose_attention_it_can_read(encoder, refusal):
    assert "needs an encoder of type bert, roberta" in refusal(encoder("mpnet"), model="rine")


@pytest.mark.parametrize(
    ("file", "changes", "message"),
    [
        ("config.json", {"vocab_size": 20_000_000}, "has 640 million weights, and an ONNX file holds 500"),
        ("config.json", {"num_hidden_layers": 3}, "16 of its tensors, such as encoder.layer.2."),
        ("config.json", {"intermediate_size": 48}, "do not have the shape that config.json gives"),
        ("config.json", {"position_embedding_type": "alibi"}, "has positions of type 'alibi'"),
        ("config.json", {"hidden_act": "xielu"}, "'xielu'"),
        ("config.json", {"vocab_size": 40}, "has embeddings for 40 subwords, and a tokenizer of"),
        ("tokenizer_config.json", {"tokenizer_class": "ByT5Tokenizer"}, "written in Python, ByT5Tokenizer"),
        ("tokenizer_config.json", {"cls_token": None}, "a tokenizer with no cls_token"),
    ],
)
def test_an_encoder_that_could_not_become_a_model_is_refused(file, changes, message, folder, refusal):
    edit(folder / file, **changes)
    assert message in refusal(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: {f"wrapped.{name}": own for name, own in weights.items()}, "missing from its file"),
        (lambda weights: weights | {BIAS: weights[BIAS] * torch.nan}, f"such as {BIAS}, are not finite"),
    ],
)
def test_weights_that_do_not_load_are_refused(change, message, folder, refusal):
    edit_weights(folder, change)
    assert message in refusal(folder)


def test_a_vocabulary_that_lacks_its_unknown_token_is_refused(folder, refusal):
    stored = json.loads((folder / "tokenizer.json").read_text())["model"]
    edit(folder / "tokenizer.json", model=stored | {"unk_token": "[GONE]"})
    assert "Missing [UNK] token" in refusal(folder)


def test_a_network_too_large_to_export_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(preflight, "_MOST_WEIGHTS", 1000)
    assert "the network has" in refusal("lstm", config=tiny.SMALL)


def test_a_broken_runtime_is_found_before_a_teacher_is_trained(folder, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime.quantization", None)
    assert "the export needs ONNX Runtime" in refusal(folder, unlabelled=["any jazz"])


def test_an_output_that_cannot_be_written_is_refused(folder, refusal, tmp_path):
    (tmp_path / "model").symlink_to(tmp_path / "gone")
    assert "a link that leads nowhere" in refusal(folder)


def test_a_classifier_as_the_encoder_gives_a_model_with_onnxruntime_under_another_name(
    folder, tmp_path, monkeypatch, caplog
):
    """It has no pooler, a head that we do not use, and more than ten numbered labels."""
    config = transformers.AutoConfig.from_pretrained(folder, num_labels=12)
    transformers.AutoModelForTokenClassification.from_config(config).save_pretrained(folder)
    find = importlib.metadata.Distribution.from_name
    monkeypatch.setattr(
        importlib.metadata.Distribution, "from_name", lambda name: find(name.replace("onnxruntime", "gone"))
    )
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
    config = tiny.small(training={"updates": 1})
    parser = nestling.train(GOLD, output=tmp_path / "model", encoder=folder, config=config, device="cpu")
    assert parser.parse("hi").label in {tree.label for tree in GOLD}
    libraries = json.loads((tmp_path / "model" / "nestling.json").read_text())["training"]["libraries"]
    assert libraries["onnxruntime"] == sys.modules["onnxruntime"].__version__
    assert "its disk has 0 MB free" in caplog.text


def test_a_revision_picks_its_own_weights(folder, hub, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    stored = hub / "models--acme--small"
    (stored / "refs").mkdir(parents=True)
    for digit, name in enumerate(("main", "v1")):
        (stored / "refs" / name).write_text(str(digit) * 40)
        snapshot = shutil.copytree(folder, stored / "snapshots" / (str(digit) * 40))
        edit_weights(snapshot, lambda weights, digit=digit: weights | {BIAS: weights[BIAS] + digit})
    names = ("acme/small", "acme/small@v1", "acme/small@" + "1" * 40)
    models = [PretrainedEncoder.fetch(Settings(encoder=name)).model for name in names]
    assert [model.state_dict()[BIAS][0] for model in models] == [0, 1, 1]


def test_a_folder_may_have_an_at_sign_and_has_no_revisions(folder, refusal):
    assert "is a folder, which has no revisions" in refusal(f"{folder}@v1")
    assert PretrainedEncoder.fetch(Settings(encoder=str(folder.rename(f"{folder}@v1")))).width == 32


@pytest.mark.parametrize("name", ["./missing", "acme/small:7@main", "acme/small:seven"])
def test_a_malformed_name_is_told_the_form(name, refusal):
    assert "is no folder, and no name of the form NAME[@REVISION]" in refusal(name)


def test_the_lstm_has_its_own_setting_for_layers(refusal):
    assert "set lstm.layers" in refusal("lstm:2")


def test_an_encoder_is_cut_to_its_lowest_layers_and_trains_on_as_that(folder, tmp_path):
    given = {"output": tmp_path / "model", "config": tiny.SMALL, "quiet": True}
    gold = tiny.trees(tiny.ASSISTANT)
    nestling.train(gold, encoder=f"{folder}:1", **given)
    assert nestling.evaluate(nestling.train(gold, init=tmp_path / "model", **given), gold).exact_match == 1
    (weights,) = (tmp_path / "model").glob("weights-*")
    assert {key.split(".")[4] for key in load_file(weights) if ".layer." in key} == {"0"}


@pytest.mark.parametrize("layers", [0, 3])
def test_an_encoder_cannot_be_cut_to_layers_that_it_lacks(layers, folder, refusal):
    assert "has 2 layers; after the colon, give a number from 1 to 2" in refusal(f"{folder}:{layers}")


@pytest.mark.parametrize(
    ("name", "remedy"), [("acme/gated", "set HF_TOKEN"), ("acme/small@v9", "it has no such revision")]
)
def test_the_hubs_refusals_get_their_own_remedies(name, remedy, hub, refusal):
    assert remedy in refusal(name)


def test_a_device_that_is_not_there_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "cannot train on 'cuda' here; choose cpu" in refusal("lstm", device="cuda")


def test_apples_gpu_is_used_only_when_asked_for_and_is_then_named(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    ProcessGroup()  # accelerate settles its own device once
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert ProcessGroup().device.type == "cpu"
    with pytest.raises(nestling.DataError, match="nothing to learn"):
        nestling.train(GOLD[-2:], output=tmp_path / "model", encoder="lstm", device="mps")
    assert "Using the device mps" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_earlier_models_weights_are_not_mapped_since_windows_could_not_replace_them(model, tmp_path):
    earlier = WarmStart.open(shutil.copytree(model, tmp_path / "earlier"))
    assert earlier.weights and str(tmp_path) not in Path("/proc/self/maps").read_text()
