import json
from dataclasses import replace
from itertools import permutations

import pytest

import nestling
from nestling.tree import Label, Span, assemble

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra").expect

TEXT = "way to the party"
BRACKETS = "[IN:GO way to [SL:PLACE [IN:EVENT the [SL:SORT party ] ] ] ]"
BEST = "#drawing"


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_by_keyboard_alone_a_sentence_is_drawn_and_copied(play, model):
    expect(play.locator("#text")).to_be_focused()
    play.keyboard.type(TEXT)
    expect(play.locator("#brackets")).to_have_text(BRACKETS)
    expect(play.locator(f"{BEST} .nl-label")).to_have_text(["IN:GO", "SL:PLACE", "IN:EVENT", "SL:SORT"])
    tree = nestling.load(model).parse(TEXT, alternatives=2)
    expect(play.locator(f"{BEST} .nl-confidence").first).to_have_text(f"{tree.confidence:.0%}")
    expect(play.locator("#legend")).to_contain_text("the chance that the whole tree is right")

    for key in ("Tab", "Enter"):
        play.keyboard.press(key)
    assert clipboard(play) == BRACKETS
    for key in ("Tab", "Tab", "Space"):
        play.keyboard.press(key)
    assert json.loads(clipboard(play)) == tree.to_dict()
    for key in ("Tab", "Tab", "Space"):
        play.keyboard.press(key)
    assert json.loads(clipboard(play)) == nestling.load(model).call(TEXT).to_dict()

    play.fill("#text", "")
    expect(play.locator("#result")).to_be_hidden()


def test_copying_works_where_the_browser_withholds_its_clipboard_api(page, url):
    page.goto(f"{url}#text={TEXT}")
    page.evaluate("delete Clipboard.prototype.writeText")
    page.get_by_label("Copy the bracket form").click()
    assert clipboard(page) == BRACKETS


def test_markup_emoji_and_right_to_left_text_come_back_as_typed(play, model):
    texts = map(" ".join, permutations(["😀", "drive to oslo", "<script>alert(1)</script>", "שלום", "today"]))
    tree = next(tree for tree in nestling.load(model).parse_many(texts) if tree.children)
    play.fill("#text", tree.text)
    expect(play.locator("#brackets")).to_have_text(tree.to_top())
    play.eval_on_selector_all(".nl-head, i", "labels => labels.forEach(label => label.remove())")
    assert play.locator(f"{BEST} .nl-words").all_text_contents() == [node.text for node in tree.walk()]


def test_the_empty_page_introduces_the_model_and_offers_an_example(play):
    expect(play.locator("#name")).to_have_text("model")
    expect(play.locator("#intents li")).to_have_text(["IN:EVENT", "IN:GO", "IN:HELLO"])
    expect(play.locator("#slots li")).to_have_text(["SL:PLACE", "SL:SORT", "SL:TIME"])
    example = play.locator("#examples button").first
    text = example.inner_text()
    example.click()
    expect(play.locator("#brackets")).to_contain_text(text)
    expect(play.locator("#introduction")).to_be_hidden()
    play.evaluate("history.back()")  # in Firefox, `go_back` misses a move to an address with no fragment
    expect(play.locator("#introduction")).to_be_visible()


def test_enter_ends_a_sentence_to_which_back_and_reload_return(play):
    play.keyboard.type("hi\n")
    play.keyboard.type(TEXT)
    expect(play.locator("#brackets")).to_have_text(BRACKETS)
    for move, text, brackets in (
        (play.go_back, "hi", "[IN:HELLO hi ]"),
        (play.go_forward, TEXT, BRACKETS),
        (play.reload, TEXT, BRACKETS),
        (lambda: play.evaluate("location.hash = 'text=rome'"), "rome", "[IN:GO [SL:PLACE rome ] ]"),
    ):
        move()
        expect(play.locator("#brackets")).to_have_text(brackets)
        expect(play.locator("#text")).to_have_value(text)
    play.fill("#text", "a")
    play.keyboard.press("Shift+Enter")
    expect(play.locator("#text")).to_have_value("a\n")


def test_the_token_is_judged_at_once_and_opens_a_model_of_tools(page, guarded_url, token):
    page.goto(guarded_url)
    for answer, problem in (("guess", "needs its token"), ("again", "refused"), (token, "refused")):
        expect(page.get_by_role("alert")).to_contain_text(problem)
        expect(page.locator("#introduction")).to_be_hidden()
        page.keyboard.insert_text(answer)  # which replaces the one that was refused
        page.keyboard.press("Enter")
    expect(page.locator("#tools li").first).to_have_text("set_light(room, on, colour?)Switch a light.")
    expect(page.locator("#unlock")).to_be_hidden()
    expect(page.locator("#text")).to_be_focused()

    page.fill("#text", "wake me at 6 pm two times")
    expect(page.locator("#calls")).to_have_text('set_alarm(time="18:00", repeats=2)')
    expect(page.locator("#drawing .nl-value")).to_have_text(['= "18:00"', "= 2"])
    page.fill("#text", "good morning")
    expect(page.locator("#calls")).to_have_text("No calls")


def test_only_alternatives_that_have_a_chance_take_room(play):
    best, *others = (
        assemble("a", Label("intent", name), [], confidence)
        for name, confidence in (("GO", 0.9), ("ASK", 0.005), ("HELLO", 0.0049))
    )
    tree = replace(best, alternatives=tuple(others))
    play.route("**/parse", lambda route: route.fulfill(json=tree.to_dict()))
    play.fill("#text", "a")
    expect(play.locator("#alternatives .nl-head")).to_have_text(["IN:ASK 1%"])


def test_a_refusal_replaces_the_tree_and_costs_no_alternatives(play):
    play.fill("#text", TEXT)
    expect(play.locator("#result")).to_be_visible()
    play.fill("#text", "oslo " * 300)
    expect(play.get_by_role("alert")).to_contain_text("too long")
    expect(play.get_by_role("alert")).not_to_contain_text("encoder")
    expect(play.locator("#result")).to_be_hidden()
    play.fill("#text", "hi")
    expect(play.locator("#brackets")).to_have_text("[IN:HELLO hi ]")
    assert len(json.loads(play.inner_text("#json"))["alternatives"]) == 2
    expect(play.locator("#problem")).to_be_empty()


def test_a_model_with_no_alternatives_is_asked_again_without(play):
    play.evaluate("""() => {
      const ask = fetch, refusal = () => Response.json({ detail: "no alternatives" }, { status: 422 });
      window.asked = [];
      window.fetch = async (path, options) => {
        if (path !== "parse") return ask(path, options);
        asked.push(JSON.parse(options.body).alternatives ?? 0);
        return asked.at(-1) ? refusal() : ask(path, options);
      };
    }""")
    for text, brackets in ((TEXT, BRACKETS), ("hi", "[IN:HELLO hi ]")):
        play.fill("#text", text)
        expect(play.locator("#brackets")).to_have_text(brackets)
    assert play.evaluate("asked") == [2, 0, 0]


def test_a_late_answer_does_not_replace_a_newer_one(play):
    expect(play.locator("#introduction")).to_be_visible()
    # This fetch cannot be aborted, like one whose answer is already on its way.
    play.evaluate("""() => {
      window.held = [];
      window.fetch = (path, { body }) => new Promise((resolve) => {
        const answer = (json) => resolve({ ok: true, status: 200, text: async () => JSON.stringify(json) });
        const tree = { text: JSON.parse(body).text, label: null, kind: null, start: 0, children: [] };
        path === "parse" ? held.push(() => answer(tree)) : answer({ calls: [] });
      });
    }""")
    for count, text in enumerate(("old", "new"), 1):
        play.fill("#text", text)
        play.wait_for_function(f"() => held.length === {count}")
    for number in (1, 0):
        play.evaluate(f"held[{number}]()")
    assert play.inner_text("#brackets") == "new"


def test_a_server_that_is_gone_or_behind_a_failing_proxy(play):
    play.route("**/parse", lambda route: route.abort())
    play.fill("#text", "a")
    expect(play.get_by_role("alert")).to_have_text("The server did not answer.")
    play.route("**/parse", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    play.fill("#text", "b")
    expect(play.get_by_role("alert")).to_contain_text("answered 502")
    play.unroute("**/parse")
    expect(play.locator("#result")).to_be_visible()  # with nothing more typed
    expect(play.locator("#problem")).to_be_empty()
    expect(play.locator("#retrying")).to_be_hidden()


def test_a_server_that_hangs_is_reported_and_then_asked_again(page, url):
    page.clock.install()
    page.route("**/parse", lambda route: None, times=1)
    with page.expect_request("**/parse"):
        page.goto(f"{url}#text=hi")
    page.clock.fast_forward(3000)
    expect(page.get_by_role("alert")).to_contain_text("slow to answer")
    page.clock.fast_forward(20_000)
    expect(page.locator("#brackets")).to_have_text("[IN:HELLO hi ]")


def test_a_long_number_keeps_its_digits(play):
    tree = assemble("a", Label("intent", "PAY"), [Span(Label("slot", "CARD"), 0, 1, None, 2**64 + 1)])
    play.route("**/parse", lambda route: route.fulfill(json=tree.to_dict()))
    play.fill("#text", "a")
    expect(play.locator(".nl-value")).to_have_text("= 18446744073709551617")
    assert json.loads(play.inner_text("#json")) == tree.to_dict()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_fits_a_phone_and_follows_its_colours(play, scheme, engine):
    if (engine, scheme) == ("firefox", "dark"):
        pytest.skip("Playwright cannot set the colour scheme of Mozilla's build")
    play.set_viewport_size({"width": 320, "height": 640})
    play.emulate_media(color_scheme=scheme)
    play.fill("#text", f"way to the fair near oslo {'w' * 90}")
    expect(play.locator("#result")).to_be_visible()
    assert play.evaluate("document.documentElement.scrollWidth") <= 320
    ink, desk = play.eval_on_selector(
        "body", r"b => ['color', 'backgroundColor'].map(name => +getComputedStyle(b)[name].match(/\d+/))"
    )
    assert (desk - ink if scheme == "light" else ink - desk) > 180
