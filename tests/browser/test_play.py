import json
from itertools import permutations

import pytest

import nestling
from nestling.tree import Label, Span, assemble

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra").expect

TEXT = "way to the party"
BRACKETS = "[IN:GO way to [SL:PLACE [IN:EVENT the [SL:SORT party ] ] ] ]"
BEST = ".nl-tree > .nl-root"


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_by_keyboard_alone_a_sentence_is_drawn_and_copied(play, model):
    expect(play.locator("#text")).to_be_focused()
    play.keyboard.type(TEXT)
    expect(play.locator("#brackets")).to_have_text(BRACKETS)
    expect(play.locator(f"{BEST} .nl-label")).to_have_text(["IN:GO", "SL:PLACE", "IN:EVENT", "SL:SORT"])
    tree = nestling.load(model).parse(TEXT, alternatives=2)
    expect(play.locator(f"{BEST} .nl-confidence").first).to_have_text(f"{tree.confidence:.0%}")
    others = play.locator(".nl-others .nl-root > .nl-node > .nl-box > .nl-head > .nl-label")
    expect(others).to_have_text([f"IN:{other.label}" for other in tree.alternatives])

    for key in ("Tab", "Enter"):
        play.keyboard.press(key)
    assert clipboard(play) == BRACKETS
    for key in ("Tab", "Tab", "Space"):
        play.keyboard.press(key)
    assert json.loads(clipboard(play)) == tree.to_dict()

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


def test_the_page_asks_for_the_token(page, guarded_url, token):
    page.goto(f"{guarded_url}#text={TEXT}")
    for answer, problem in (("guess", "needs its token"), (token, "refused that token")):
        expect(page.get_by_role("alert")).to_contain_text(problem)
        page.get_by_label("Token").fill(answer)
        page.keyboard.press("Enter")
    expect(page.locator("#brackets")).to_have_text(BRACKETS)
    expect(page.locator("#unlock")).to_be_hidden()
    expect(page.locator("#text")).to_be_focused()


def test_a_refusal_replaces_the_tree_and_costs_no_alternatives(play):
    play.fill("#text", TEXT)
    expect(play.locator("#result")).to_be_visible()
    play.fill("#text", "oslo " * 300)
    expect(play.get_by_role("alert")).to_contain_text("too long")
    expect(play.locator("#result")).to_be_hidden()
    play.fill("#text", "hi")
    expect(play.locator("#brackets")).to_have_text("[IN:HELLO hi ]")
    expect(play.locator(".nl-others .nl-root")).to_have_count(2)
    expect(play.locator("#problem")).to_be_empty()


def test_a_model_with_no_alternatives_is_asked_again_without(play):
    asked = []

    def refuse_alternatives(route):
        asked.append(route.request.post_data_json.get("alternatives", 0))
        route.fulfill(status=422, json={"detail": "no alternatives"}) if asked[-1] else route.continue_()

    play.route("**/parse", refuse_alternatives)
    for text, brackets in ((TEXT, BRACKETS), ("hi", "[IN:HELLO hi ]")):
        play.fill("#text", text)
        expect(play.locator("#brackets")).to_have_text(brackets)
    assert asked == [2, 0, 0]


def test_a_late_answer_does_not_replace_a_newer_one(play):
    # This fetch cannot be aborted, like one whose answer is already on its way.
    play.evaluate("""() => {
      window.held = [];
      window.fetch = (_, { body }) => new Promise((resolve) => held.push(() => {
        const tree = { text: JSON.parse(body).text, label: null, kind: null, start: 0, children: [] };
        resolve({ ok: true, status: 200, text: async () => JSON.stringify(tree) });
      }));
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


def test_a_long_number_keeps_its_digits(play):
    tree = assemble("a", Label("intent", "PAY"), [Span(Label("slot", "CARD"), 0, 1, None, 2**64 + 1)])
    play.route("**/parse", lambda route: route.fulfill(json=tree.to_dict()))
    play.fill("#text", "a")
    expect(play.locator(".nl-value")).to_have_text("= 18446744073709551617")
    assert json.loads(play.inner_text("#json")) == tree.to_dict()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_fits_a_phone_and_follows_its_colours(play, scheme):
    play.set_viewport_size({"width": 320, "height": 640})
    play.emulate_media(color_scheme=scheme)
    play.fill("#text", f"way to the fair near oslo {'w' * 90}")
    expect(play.locator("#result")).to_be_visible()
    assert play.evaluate("document.documentElement.scrollWidth") <= 320
    ink, desk = play.eval_on_selector(
        "body", r"b => ['color', 'backgroundColor'].map(name => +getComputedStyle(b)[name].match(/\d+/))"
    )
    assert (desk - ink if scheme == "light" else ink - desk) > 180
