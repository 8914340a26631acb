import json
import shutil
import socket
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import tiny
from fastapi.testclient import TestClient

import nestling
from nestling.annotation.app import make_app
from nestling.annotation.lines import tree_from
from nestling.annotation.ordering import in_order
from nestling.annotation.recipe import Recipe, retrain
from nestling.annotation.workspace import Workspace
from nestling.runtime.parser import model_of
from nestling.tree import Label, Span, assemble

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"
TREES = tiny.trees(tiny.ASSISTANT)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "examples.jsonl"


@pytest.fixture
def start(path):
    with ExitStack() as stack:

        def start(model=None, messages=()):
            recipe = Recipe(path, path.with_name("new"), model)
            app = make_app(stack.enter_context(closing(Workspace(recipe, messages))), "secret")
            return TestClient(app, "http://127.0.0.1:7000/api/", headers={"Authorization": "Bearer secret"})

        yield start


def write(path, trees):
    path.write_text("".join(json.dumps(tree.to_dict()) + "\n" for tree in trees))


def test_messages_come_least_sure_first_and_once(start, path, model):
    write(path, TREES[:2])
    messages = ["Drive to Oslo, today!", "hi", "any jazz near rome", "HI!", "way to dinner", "oslo " * 300]
    client, shown = start(model, messages), []
    while card := client.get("next").json():
        shown.append(card["tree"]["text"])
        client.post("save", json={"tree": card["tree"]})
    assert shown == list(in_order(nestling.load(model), messages, [tree.text for tree in TREES[:2]]))
    assert sorted(shown) == ["any jazz near rome", "hi", "way to dinner"]
    assert client.get("status").json()["too_long"] == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer secre"}, 401),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:7001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com:7000"}, 403),
        ({"Host": "127.0.0.1.example.com", "Origin": "http://127.0.0.1.example.com"}, 403),
        ({"Content-Length": str(2**23)}, 413),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ],
)
def test_only_the_page_is_answered(start, path, headers, status):
    client = start()
    assert client.post("save", json={"tree": TREES[0].to_dict()}, headers=headers).status_code == status
    assert client.get("examples", headers=headers).status_code == status
    assert client.get("http://127.0.0.1:7000/annotate", headers=headers).status_code == status
    assert bool(path.read_text()) == (status == 200)


def test_an_old_address_is_answered_with_a_sentence(start):
    page = start().get("http://127.0.0.1:7000/annotate?token=old", headers={"Authorization": ""})
    assert page.text.startswith("the token is missing or old")


@pytest.mark.parametrize(
    "tree",
    [
        [],
        {},
        {"text": " ", "label": "A"},
        {"text": "a\ud800", "label": "A"},
        {"text": "a b", "label": "two\nlines"},
        {"text": "a b", "children": [{"label": "X", "start": 0, "end": 9}]},
        {"text": "abc", "children": [{"label": "X", "start": 0, "end": 2}, {"label": "Y", "text": "bc"}]},
    ],
)
def test_what_is_no_tree_is_not_saved(start, path, tree):
    answer = start().post(
        "save", content=json.dumps({"tree": tree}), headers={"Content-Type": "application/json"}
    )
    assert answer.status_code == 422 and answer.json()["detail"] and not path.read_text()


@pytest.mark.parametrize(
    "manifest",
    sorted(SAMPLES.parents[1].glob("released/format-1/*/nestling.json")),
    ids=lambda own: own.parent.name,
)
def test_a_model_of_any_kind_suggests(start, manifest):
    card = start(manifest.parent, ["drive to oslo today"]).get("next").json()
    parsed = nestling.load(manifest.parent).parse("drive to oslo today")
    assert str(tree_from(card["tree"])) == str(parsed)
    assert (card["vocabulary"]["out_of_scope"]["kind"] is None) == (parsed.kind is None)


def test_examples_that_an_editor_saved_over_can_be_put_back(start, path):
    client = start()
    for tree in TREES[:3]:
        client.post("save", json={"tree": tree.to_dict()})
    write(path, [TREES[0], TREES[5]])
    assert client.get("status").json()["lost"] == 2
    client.post("lost", json={"put_back": True})
    assert list(nestling.read(path)) == [TREES[0], TREES[5], TREES[1], TREES[2]]
    write(path, TREES[:2])
    client.post("lost", json={"put_back": False})
    assert client.get("status").json()["lost"] == 0 and list(nestling.read(path)) == TREES[:2]


def test_a_correction_that_an_editor_saved_over_can_be_put_back(start, path):
    write(path, TREES[:2])
    client, corrected = start(), assemble(TREES[1].text, Label("intent", "OTHER"), ())
    last = client.get("examples").json()["rows"][0]["id"]
    client.post("save", json={"tree": corrected.to_dict(), "replaces": last})
    write(path, TREES[:3])
    client.post("lost", json={"put_back": True})
    assert list(nestling.read(path)) == [TREES[0], corrected, TREES[2]]


def test_the_file_is_searched_counted_and_checked(start, path):
    write(path, [*TREES, assemble("hi", Label("intent", "GO"), ())])
    path.write_text(path.read_text() + '{"text": "torn\n')
    client = start()

    def lines(**search):
        return [row["line"] for row in client.get("examples", params=search).json()["rows"]]

    assert lines(words="OSLO drive") == [2] and lines(label="SL:TIME") == [6, 2] == lines(words="time")
    answer = client.get("examples").json()
    assert {own["key"]: own["count"] for own in answer["labels"]}["IN:GO"] == 6
    broken, two_ways = answer["findings"][:2]
    assert (broken["severity"], broken["unlisted"][0]["line"]) == ("error", 12)
    assert "two ways" in two_ways["message"] and lines(finding=two_ways["message"]) == [11]


def test_an_edited_tree_gets_its_values_and_calls(start, tools_model):
    text = "den dark blue and wake me at 5 pm"
    spans = [("intent", "set_light", 0, 13), ("slot", "room", 0, 3), ("slot", "colour", 4, 13)]
    spans += [("intent", "set_alarm", 18, 33), ("slot", "time", 29, 33)]
    tree = assemble(text, Label(None, None), [Span(Label(*own[:2]), *own[2:]) for own in spans])
    assert start(tools_model).post("calls", json={"tree": tree.to_dict()}).json()["calls"] == [
        {"name": "set_light", "arguments": {"room": "den", "colour": "dark_blue"}, "missing": ["on"]},
        {"name": "set_alarm", "arguments": {"time": "17:00", "repeats": 1}},
    ]


def test_retraining_keeps_the_tools_and_leaves_the_given_model(path, tools_model, tmp_path):
    write(path, nestling.read(tiny.save_calls(tmp_path / "calls.jsonl"), tools=tiny.TOOLS))
    (config := tmp_path / "brief.toml").write_text("[training]\nupdates = 2")
    before = (tools_model / "nestling.json").read_bytes()
    assert "12 examples" in retrain(Recipe(path, tmp_path / "new", tools_model, config=config))
    old, new = (model_of(nestling.load(folder)) for folder in (tools_model, tmp_path / "new"))
    assert new.pipeline.schema.tools == old.pipeline.schema.tools
    assert new.pipeline.gazetteer.value("colour", "dark blue") == "dark_blue"
    assert new.manifest.training["from_earlier_model"]
    assert (tools_model / "nestling.json").read_bytes() == before


@pytest.mark.parametrize(
    "name", ["rasa.yml", "calls.jsonl", "doccano.jsonl", "trees.txt", "luis.json", "seq"]
)
def test_another_format_is_left_alone_and_its_conversion_named(run, tmp_path, name):
    path = tmp_path / name
    (shutil.copytree if (SAMPLES / name).is_dir() else shutil.copy)(SAMPLES / name, path)
    status, _, said = run("annotate", path)
    assert status == 1 and (path.is_dir() or path.read_bytes() == (SAMPLES / name).read_bytes())
    _, *command = said.splitlines()[-1].replace("TOOLS", str(SAMPLES / "tools.json")).split()
    assert run(*command)[0] == 0
    with closing(Workspace(Recipe(Path(command[-1]), tmp_path / "new"))) as workspace:
        assert workspace.status()["examples"] > 0
    assert not Path(run("annotate", path)[2].split()[-1]).exists()  # the advice never replaces a file


def test_a_log_in_the_files_place_is_sent_to_input(run, tmp_path):
    (log := tmp_path / "log.txt").write_text("drive to oslo\nany jazz tonight?\n")
    status, _, said = run("annotate", log)
    assert status == 1 and said.endswith(f"annotate {tmp_path / 'examples.jsonl'} --input {log}\n")


def test_stopping_leaves_another_trainings_checkpoint(start, tmp_path):
    (theirs := tmp_path / "new.checkpoint").mkdir()
    client = start()
    for route, state in (("retrain", "running"), ("stop-training", "idle")):
        client.post(route)
        assert client.get("status").json()["training"]["state"] == state
    assert theirs.is_dir()


def test_a_wrong_start_says_why_and_makes_no_file(run, path, tmp_path):
    (tmp_path / "empty.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            ((path, "--model", tmp_path / "none"), "not a model"),
            ((path, "--input", tmp_path / "none"), "cannot read"),
            ((path, "--input", tmp_path / "empty.txt"), "no messages"),
            ((path, "--port", taken.getsockname()[1]), "another --port"),
            ((path, "-o", tmp_path), "no part of a model"),
            ((tmp_path / "nlu.yml",), "nlu.jsonl"),
            ((tmp_path / "none" / "a.jsonl",), "cannot write"),
        ]:
            status, _, said = run("annotate", *arguments)
            assert status == 1 and cause in said
    assert [own.name for own in tmp_path.iterdir()] == ["empty.txt"]
