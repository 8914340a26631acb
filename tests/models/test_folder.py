import json
import os
import shutil
import subprocess
import sys

import pytest
import tiny

import nestling
from nestling.runtime import folder as model_folder
from nestling.runtime import model as runtime_model
from nestling.runtime.manifest import digest_of
from nestling.settings import Settings
from nestling.training.loop.checkpoint import Checkpoint

TEXT = "way to the party"
TREE = tiny.ASSISTANT[0]
QUICK = tiny.small(training={"updates": 2})


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "model")


def test_parsing_and_scoring_import_no_training_library(model):
    program = f"""
import sys, nestling
parser = nestling.load(sys.argv[1])
assert nestling.evaluate(parser, [parser.parse({TEXT!r})]).exact_match == 1
print(sorted({{"torch", "transformers", "accelerate", "onnx", "safetensors", "pydantic"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True) == "[]\n"


def test_importing_changes_nothing_in_the_environment():
    program = """
import os, pkgutil, importlib, nestling
before = dict(os.environ)
for module in pkgutil.walk_packages(nestling.__path__, "nestling."):
    if not module.name.startswith("nestling.training."):
        importlib.import_module(module.name)
assert dict(os.environ) == before
"""
    ours = ("ORT_DISABLE_TELEMETRY", "GOMP_SPINCOUNT", "ONEDNN_PRIMITIVE_CACHE_CAPACITY")
    clean = {name: value for name, value in os.environ.items() if name not in ours}
    subprocess.run([sys.executable, "-c", program], env=clean, check=True)


def test_a_deployment_may_leave_out_the_training_weights(copy):
    next(copy.glob("*.safetensors")).unlink()
    assert nestling.load(copy).parse(TEXT).to_top() == TREE


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("*.onnx", lambda content: content[:-10], r"scores-\w+\.onnx is cut short or was changed"),
        ("tokenizer-*", None, r"tokenizer-\w+\.json is missing"),
        ("nestling.json", None, "holds no nestling.json"),
        ("nestling.json", lambda content: content[:100], "manifest is cut short"),
        ("nestling.json", lambda content: content.replace(b"HELLO", b"HOWDY"), "manifest was edited"),
        (
            "nestling.json",
            lambda content: json.dumps({"format_version": 99}).encode(),
            "format 99, .* reads formats up to 2",
        ),
    ],
)
def test_a_damaged_model_names_the_cause(pattern, change, message, copy):
    path = next(copy.glob(pattern))
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(nestling.ModelError, match=message):
        nestling.load(copy)


def test_a_setting_from_a_later_release_of_the_same_format_is_named_and_passed_over(copy, caplog):
    stored = json.loads((copy / "nestling.json").read_text())
    del stored["digest"]
    stored["settings"] |= {"later": {"knob": 1}, "training": {"knob": 1}}
    (copy / "nestling.json").write_text(json.dumps({**stored, "digest": digest_of(stored)}))
    assert nestling.load(copy).parse("hi").label == "HELLO"
    assert "passed over (later.knob, training.knob)" in caplog.text


def test_a_new_model_replaces_all_of_an_old_one(copy, encoder):
    nestling.train(tiny.trees(tiny.ENTITIES), output=copy, encoder=encoder(), config=QUICK)
    assert nestling.load(copy).parse(TEXT).label is None
    assert len(list(copy.iterdir())) == 4
    assert [path.name for path in copy.parent.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["notes.txt", "nestling.json", "log-2026010112000000.json"])
def test_a_folder_that_holds_anything_else_is_refused(name, copy):
    (copy / name).write_text("mine")
    with pytest.raises(nestling.ModelError, match=f"holds '{name}'"):
        nestling.train(tiny.trees(tiny.ENTITIES), output=copy)


def test_two_trainings_cannot_write_one_model(copy, encoder):
    with (
        Checkpoint(copy, "", Settings(), {}).held(),
        pytest.raises(nestling.ModelError, match="another training"),
    ):
        nestling.train(tiny.trees(tiny.ENTITIES), output=copy, encoder=encoder(), config=QUICK)


def test_a_failed_write_leaves_the_old_model_and_can_be_resumed(copy, encoder, monkeypatch, capsys):
    def no_room(self):
        raise OSError("no room")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no room"):
        patch.setattr(model_folder.Manifest, "to_json", no_room)
        nestling.train(tiny.trees(tiny.ENTITIES), output=copy, encoder=encoder(), config=QUICK)
    assert nestling.load(copy).parse(TEXT).to_top() == TREE
    parser = nestling.train(
        tiny.trees(tiny.ENTITIES), output=copy, encoder=encoder(), config=QUICK, resume=True
    )
    assert parser.parse(TEXT).label is None
    assert "Resuming after update 2" in capsys.readouterr().err


def test_a_model_replaced_while_it_is_opened_gives_the_new_one(copy, model, encoder, monkeypatch):
    stale = model_folder.read_manifest(model)
    nestling.train(tiny.trees(tiny.ENTITIES), output=copy, encoder=encoder(), config=QUICK)
    manifests = [model_folder.read_manifest(copy), stale]
    monkeypatch.setattr(runtime_model, "read_manifest", lambda folder: manifests.pop())
    assert nestling.load(copy).parse(TEXT).label is None


def test_parse_many_is_lazy(model):
    def endless():
        while True:
            yield TEXT

    assert next(nestling.load(model).parse_many(endless())).to_top() == TREE
