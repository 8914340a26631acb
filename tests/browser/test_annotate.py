import json
import re
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
import tiny
import uvicorn

import nestling
from nestling.annotation.app import make_app
from nestling.annotation.recipe import Recipe
from nestling.annotation.workspace import Workspace
from nestling.calls.from_tools import calls_of
from nestling.reading import scan
from nestling.runtime.parser import model_of
from nestling.scoring import check
from nestling.tree import NO_INTENT, Label, Span, assemble

expect = pytest.importorskip("playwright.sync_api").expect

TREES = tiny.trees(tiny.ASSISTANT)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "examples.jsonl"


@pytest.fixture
def start(page, path):
    """Opens the page, on a server in this process."""
    with ExitStack() as stack:

        def start(model=None, messages=(), trees=(), **training):
            write(path, trees)
            recipe = Recipe(path, path.with_name("new"), model, **training)
            app = make_app(stack.enter_context(closing(Workspace(recipe, messages))), "secret")
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/annotate?token=secret")
            settle(page)

        yield start


def write(path, trees):
    path.write_text("".join(json.dumps(tree.to_dict()) + "\n" for tree in trees))


def saved(path):
    return [str(tree) for tree in scan(path)]


def settle(page):
    page.evaluate("""async () => {
        const busy = "main:not([aria-busy]), [aria-busy=true]";
        while (document.querySelector(busy)) await new Promise((go) => setTimeout(go, 2));
    }""")


def press(page, keys):
    """Keys apart by spaces. What stands behind a quote is typed."""
    for key in keys.replace("→", "ArrowRight").replace("←", "ArrowLeft").replace("↓", "ArrowDown").split():
        page.keyboard.type(key[1:]) if key[0] == "'" else page.keyboard.press(key)
        settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def word(page, text):
    return page.locator(".word:visible").get_by_text(text, exact=True).first


def box(page, label):
    return page.locator(".canvas:visible .nl-label").get_by_text(label, exact=True).last


def drag(page, source, target):
    source.hover()
    page.mouse.down()
    target.hover()
    page.mouse.up()


def shown(page):
    return " ".join(page.locator(".word:visible").all_text_contents())


def test_from_nothing_by_keyboard_alone(start, page, path):
    start()
    page.keyboard.type("way to the big party now")
    press(page, "Enter Enter")  # a tree with nothing in it is not saved
    assert saved(path) == []
    press(page, "'GO Enter → → → Shift+→ Shift+→ Shift+→ 'PLACE Enter ↓ Shift+← Space 'IN:EVENT Enter")
    press(page, "→ End ← 'SORT Enter ← End 'WHEN Enter ArrowUp 'TIME Enter ↓ ↓ ↓ Alt+← Enter Enter")
    assert saved(path) == ["[IN:GO way to [SL:PLACE [IN:EVENT the [SL:SORT big party ] ] ] [SL:TIME now ] ]"]

    press(page, "Escape u ↓ Delete ↓ Shift+Space 'SL:GOAL Enter ↓ ↓ Delete u Control+Enter")
    assert saved(path) == ["[IN:GO way to [SL:GOAL [IN:EVENT the [SL:SORT big party ] ] ] [SL:TIME now ] ]"]


def test_a_log_by_mouse_alone(start, page, path):
    start(messages=["go to the jazz fair today", "who are you", "not this"], trees=TREES)
    click(page, "No intent")
    click(page, "IN:GO", "option")
    drag(page, word(page, "fair"), word(page, "jazz"))
    assert page.get_by_role("option").all_text_contents()[:2] == ["SL:PLACE", "SL:TIME"]  # those seen in GO
    click(page, "SL:TIME", "option")
    box(page, "SL:TIME").click()
    drag(page, page.locator(".handle.first"), word(page, "the"))
    click(page, "SL:PLACE", "option")
    box(page, "SL:PLACE").click()
    click(page, "Nest inside")
    click(page, "IN:EVENT", "option")
    word(page, "jazz").click()
    expect(page.get_by_role("option").first).to_contain_text("SL:SORT")
    click(page, "SL:SORT", "option")
    word(page, "today").click()
    expect(page.get_by_role("option").first).to_contain_text("SL:TIME")  # as the file has that word
    click(page, "SL:PLACE", "option")
    box(page, "SL:PLACE").click()
    click(page, "Delete")
    for name in ("Accept", "Skip", "Undo", "Out of scope", "Skip", "Show the 1 skipped"):
        click(page, name)
    assert shown(page) == "not this"
    assert saved(path)[len(TREES) :] == [
        "[IN:GO go to [SL:PLACE [IN:EVENT the [SL:SORT jazz ] fair ] ] today ]",
        "[IN:None who are you ]",
    ]


def test_the_models_tree_and_its_alternatives(start, page, path, model):
    start(model, ["drive to oslo today"])
    tree = nestling.load(model).parse("drive to oslo today", alternatives=3)
    press(page, "Enter")
    assert saved(path) == [tiny.ASSISTANT[1]]
    press(page, "Escape u 2 Enter")
    assert saved(path) == [str(tree.alternatives[1])]
    press(
        page, "Escape u u → → Shift+→ 'pl Enter → End Shift+← 'ti Enter Enter"
    )  # a label again moves its edges
    assert saved(path) == ["[IN:GO drive [SL:PLACE to ] [SL:TIME oslo today ] ]"]


def test_calls_follow_the_tree(start, page, path, tools_model):
    start(tools_model, ["the labs on in red"])
    calls = page.locator(".nl-call:visible")
    expect(calls).to_have_text(['set_light(room="labs", on=true, colour="red")'])
    click(page, "colour = ")
    click(page, "dark_blue", "option")
    press(page, "= 'false Enter → 'room Enter")  # a second room takes the place of the first
    expect(calls).to_have_text(['set_light(room="the", on=false, colour="dark_blue")'])
    press(page, "→ 'brand_new")
    expect(page.get_by_role("option")).to_have_count(0)
    press(page, "Escape u → Home 'stop Enter")
    expect(calls).to_have_text(["stop_music()", 'set_light(room="labs", on=false, colour="dark_blue")'])
    press(page, "Enter")
    dataset = nestling.read(path, tools=tiny.TOOLS)
    stop, light = calls_of(next(iter(dataset)), {tool.name: tool for tool in dataset.tools}).calls
    assert stop.name == "stop_music" and light.arguments == {
        "room": "labs",
        "on": False,
        "colour": "dark_blue",
    }


def test_two_calls_of_one_function_are_told_apart_by_their_words(start, page, tools_model):
    start(tools_model, ["fair on and labs off"])
    page.locator(".fields > div", has_text="labs").get_by_role("button", name="on = ").click()
    press(page, "'true Enter")
    expect(page.locator(".nl-call:visible")).to_contain_text(['"fair", on=true', '"labs", on=true'])


def test_words_in_a_call_are_offered_its_parameters_first(start, page, tools_model):
    text, call = "fair on and labs off", Label("intent", "set_light")
    spans = [Span(call, 0, 7), Span(Label("slot", "room"), 0, 4), Span(call, 12, 20)]
    start(tools_model, trees=[assemble(text, NO_INTENT, spans)])
    press(page, "Escape e ↓ Enter → →")
    expect(page.get_by_role("option").first).to_have_text("SL:colourin set_light")


# Presses buttons and takes options at random, and accepts what comes of them, until no message is left.
MONKEY = """async (seed) => {
    const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
    const find = (selector) => [...document.querySelectorAll(selector)].filter((own) => own.offsetParent);
    while (find(".word").length) {
        for (let step = 0; step < 20; step++) {
            const commands = find(".keys button").filter((own) => !/message|examples/.test(own.textContent));
            pick(pick([commands, commands, [...find("[role=option]"), commands[0]]])).click();
        }
        find(".actions .primary")[0].click();
        while (find("main[aria-busy=true]").length) await new Promise((go) => setTimeout(go, 1));
    }
}"""


@pytest.mark.parametrize("fixture", ["model", "tools_model"])
def test_any_edits_give_a_valid_tree(start, page, path, request, fixture):
    folder = request.getfixturevalue(fixture)
    start(folder, [f"{text} and {other.text}" for text, other in zip(tiny.CALLS, TREES[:4], strict=False)])
    page.evaluate(MONKEY, 7)
    expect(page.locator("#notices")).to_be_empty()
    tools = model_of(nestling.load(folder)).pipeline.schema.tools
    dataset = nestling.read(path, tools=tools)
    assert len(dataset) == 4 and not dataset.findings
    assert not [own for own in check(dataset) if "tools do not have" in own.message]
    for node in (node for tree in dataset for node in tree.walk() if tools and node.label):
        names = [*node.choices, *(child.label for child in node.children)]
        assert len(names) == len(set(names)) and (node.label != "colour" or node.value)


def test_a_slot_takes_words_from_another_where_slots_never_nest(start, page, path):
    start(messages=["to rome today"], trees=tiny.trees(["[IN:GO [SL:PLACE oslo ] [SL:TIME now ] ]"]))
    press(page, "→ → Shift+→ 'pl Enter ← 'ti Enter Enter Enter ↓ Enter Enter")  # it asks for the intent
    assert saved(path)[1] == "[IN:GO to [SL:PLACE rome ] [SL:TIME today ] ]"


def test_intents_are_added_to_a_text_and_taken_away(start, page, path):
    start(messages=["hello there"], trees=tiny.trees(["[IN:GO+STOP go and stop ]", "[IN:HELLO hi ]"]))
    press(page, "i 'he Enter i 'st Enter i 'go Enter i 'st Enter Enter")
    assert saved(path)[2] == "[IN:GO+HELLO hello there ]"


def test_other_scripts_are_selected_by_the_word(start, page, path):
    start(messages=["👩‍👩‍👧 send 🇳🇴 to <b>𝒮am", "明天去北京开会", "ذكرني بالاجتماع غدا صباحا"])
    drag(page, word(page, "🇳🇴"), word(page, "𝒮am"))
    press(page, "'<i>x Enter Enter")
    expect(page.locator("#told")).to_contain_text("Choose an intent first, or press Ctrl+Enter")
    press(page, "Control+Enter")  # and then it is not asked for again
    drag(page, word(page, "北"), word(page, "京"))
    page.keyboard.type("城市")
    press(page, "Enter Enter ← ← ← Shift+← 'TIME Enter Enter")  # to the left is onwards
    found = [(tree.children[0].label, tree.children[0].text) for tree in nestling.read(path)]
    assert found == [("<i>x", "🇳🇴 to <b>𝒮am"), ("城市", "北京"), ("TIME", "غدا صباحا")]


def test_the_files_examples_are_found_and_edited(start, page, path):
    start(trees=TREES)
    press(page, "Escape e")
    expect(page.get_by_role("button", name="Back to labelling")).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "/ 'jazz Enter Enter")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "↓ 'time Enter Enter")
    assert saved(path)[6] == "[IN:EVENT any [SL:TIME jazz ] [SL:SORT dinner ] ]"
    for name in ("Show all", "IN:HELLO 2", "Line 9", "Delete example"):
        click(page, name)
    expect(page.locator(".row")).to_have_count(1)
    assert tiny.ASSISTANT[8] not in saved(path)
    press(page, "u u")
    assert list(nestling.read(path)) == TREES


def test_an_edit_keeps_every_digit_of_a_value(start, page, path):
    start(
        trees=[
            assemble("pay it", Label("intent", "GO"), [Span(Label("slot", "CARD"), 4, 6, None, 2**64 + 1)])
        ]
    )
    press(page, "Escape e ↓ Enter i 'PAY Enter Enter")
    (tree,) = nestling.read(path)
    assert (tree.label, tree.children[0].value) == ("PAY", 2**64 + 1)


def test_a_tall_tree_is_whole_and_makes_room_for_a_list(start, page, tools_model):
    page.set_viewport_size({"width": 400, "height": 500})
    start(tools_model, [" and ".join(list(tiny.CALLS)[:7])])
    assert page.locator(".canvas:visible").evaluate("own => own.scrollHeight - own.clientHeight") == 0
    press(page, "←")
    for part in (page.locator(".word.selected"), page.get_by_role("option").first):
        expect(part).to_be_in_viewport()


def test_retraining_on_fewer_examples_is_asked_about(start, page, model):
    start(model, trees=TREES[:2])
    click(page, "Retrain")
    expect(page.get_by_role("alert")).to_contain_text("learnt from 10 examples, and the file has 2")
    click(page, "Cancel")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_two_tabs_and_an_editor_lose_nothing(start, page, path):
    start(messages=["first one", "second one"], trees=TREES[:1])
    other = page.context.new_page()
    other.goto(page.url)
    settle(other)
    press(page, "i 'ONE Enter")
    press(other, "i 'TWO Enter Enter")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("IN:TWO")
    assert saved(path)[1:] == ["[IN:TWO first one ]"]
    click(page, "Replace it with mine")
    write(path, TREES[:2])  # as an editor saves what it opened earlier
    press(page, "o")
    page.get_by_role("button", name="Put back").click()
    expect(page.get_by_role("alert")).to_be_empty()
    assert saved(path) == [*tiny.ASSISTANT[:2], "[IN:None second one ]", "[IN:ONE first one ]"]


def test_what_was_shown_as_saved_survives_a_kill(page, path, tmp_path):
    (log := tmp_path / "log.txt").write_text("first one\nsecond one\n")
    command = [sys.executable, "-m", "nestling", "annotate", path, "--input", log, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            page.goto(re.search(r"http://127\.0\.0\.1:\S+token=\S{32}", process.stderr.readline())[0])
            settle(page)
            page.keyboard.press("o")
            expect(page.locator("#told")).to_contain_text("Saved")
        finally:
            process.kill()
    settle(page)
    press(page, "o")
    expect(page.get_by_role("alert")).to_contain_text("has stopped")
    assert saved(path) == ["[IN:None first one ]"]


def test_a_first_model_is_trained_and_then_used(start, page, path, encoder, tmp_path):
    (config := tmp_path / "brief.toml").write_text("[training]\nupdates = 3")
    start(messages=["drive to rome", "any jazz"], trees=TREES, encoder=str(encoder()), config=config)
    for name in ("Train", "Stop", "Train"):
        click(page, name)
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "o")  # labelling goes on meanwhile
    expect(page.get_by_role("alert")).to_contain_text("Now using")
    press(page, "s")
    page.keyboard.type("way to oslo")
    press(page, "Enter")
    expect(
        box(page, f"IN:{nestling.load(tmp_path / 'new').parse('way to oslo').label}").first
    ).to_be_visible()
    assert sorted(own.name for own in tmp_path.iterdir()) == ["brief.toml", "examples.jsonl", "new"]
