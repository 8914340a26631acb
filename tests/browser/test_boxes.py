"""The drawing itself: two renderers, one markup, and every word where it was typed."""

import json
from dataclasses import replace

import pytest

from nestling.calls.answers import Call
from nestling.drawing import tree_html
from nestling.markup import calls_markup, tree_markup
from nestling.tree import NO_INTENT, Label, Span, assemble

GO, PLACE = Label("intent", "GO"), Label("slot", "PLACE")
SCRIPT = "<script>alert(1)</script>"


def over(text, *words, root=GO):
    return assemble(text, root, [Span(PLACE, text.index(w), text.index(w) + len(w)) for w in words])


VALUES = ['"é"\n', 0, False, 2.0, -0.25, [], {"from": [1, None, "1.0"], "to": {"a": True}}]
TREES = [
    over("", root=NO_INTENT),
    over("😀👩\u200d👧 to 𝒪slo's 🇳🇴 fair", "𝒪slo's 🇳🇴", "🇳🇴", "fair"),
    over("to\r\n\0\ud800 a\x1cb\x85c\ufeffd\u2003[e]\\ &amp; f", "[e]\\", "f", root=NO_INTENT),
    over("סע אל New York ב 9 עם iPhone חדש", "New York", "9", "iPhone חדש"),
    over("\U0001e900 call 3 שרה 7", "3", "שרה", "7"),
    assemble(
        SCRIPT, Label("intent", SCRIPT), [Span(Label("slot", '"😀 |[', SCRIPT, "a\\b"), 0, 8, 0, SCRIPT)]
    ),
    assemble("a", GO, [Span(PLACE, 0, 1, 0.125 * n, value) for n, value in enumerate(VALUES)], 1.0),
    assemble("a", NO_INTENT, [Span(PLACE, 0, 1, choices={SCRIPT: [2.0, "é"]})], choices={"on": False}),
    assemble("a", NO_INTENT, [Span(Label("slot", f"L{n}"), 0, 1) for n in range(99)], 0.5),
    replace(over("to oslo", "oslo"), alternatives=(over("to oslo", root=Label("intent", "ASK")),)),
]

# The characters outside the labels, each with the middle of its place on the screen.
CHARACTERS = """root => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), found = [];
  for (let node; node = walker.nextNode(); ) {
    if (node.parentElement.closest(".nl-head, i")) continue;
    let start = 0;
    for (const character of node.data) {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, start += character.length);
      const box = range.getBoundingClientRect();
      found.push([character, box.x + box.width / 2]);
    }
  }
  return found;
}"""


def test_the_page_and_python_write_the_same_markup_and_brackets(play):
    compare = """async ([json, markup]) => {
      const { drawTree } = await import("./play/drawing/tree.js");
      const { toBrackets } = await import("./play/brackets.js");
      const parsed = Object.assign(document.createElement("div"), { innerHTML: markup });
      const tree = JSON.parse(json);
      return [drawTree(tree).outerHTML, parsed.innerHTML, JSON.stringify(toBrackets(tree))];
    }"""
    for tree in TREES:
        drawn, written, brackets = play.evaluate(compare, [json.dumps(tree.to_dict()), tree_markup(tree)])
        assert drawn == written
        assert json.loads(brackets) == tree.to_top()


def test_the_page_and_python_write_the_same_calls(play):
    compare = """async ([calls, markup]) => {
      const { drawCalls } = await import("./play/drawing/calls.js");
      const parsed = Object.assign(document.createElement("div"), { innerHTML: markup });
      return [drawCalls(calls).outerHTML, parsed.innerHTML];
    }"""
    for calls in ([], [Call("stop", {}), Call(SCRIPT, {SCRIPT: SCRIPT, "all": VALUES}, ("a", SCRIPT))]):
        drawn, written = play.evaluate(compare, [[call.to_dict() for call in calls], calls_markup(calls)])
        assert drawn == written


def test_a_page_that_edits_is_told_where_each_box_and_stretch_of_text_lies(play):
    draw = """async (tree) => {
      const { drawTree } = await import("./play/drawing/tree.js");
      const texts = [], boxes = [];
      const drawText = (text, start) => (texts.push([start, text]), [text]);
      const onNode = (drawn, node) => boxes.push([node.start, drawn.querySelector(".nl-label").textContent]);
      drawTree(tree, { drawText, onNode });
      return [texts.filter(([, text]) => text), boxes];
    }"""
    texts, boxes = play.evaluate(draw, over("😀 去𠮷野家 🇳🇴 now", "𠮷野家 🇳🇴", "🇳🇴").to_dict())
    assert texts == [[0, "😀 去"], [3, "𠮷野家 "], [7, "🇳🇴"], [9, " now"]]
    assert sorted(boxes) == [[0, "IN:GO"], [3, "SL:PLACE"], [7, "SL:PLACE"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("سافر إلى القاهرة غدا", ["القاهرة", "غدا"]),
        ("call שרה כהן today", ["שרה", "כהן", "today"]),
        ("call שרה 7 today", ["שרה", "7"]),
        ("סע אל New York 5 מחר", ["New", "York", "5", "מחר"]),
        ("קנה iPhone חדש היום", ["iPhone חדש", "iPhone"]),
    ],
)
def test_boxes_leave_words_in_the_order_in_which_plain_text_shows_them(page, text, words):
    page.set_content(f'<p dir="auto">{text}</p>{tree_html(over(text, *words))}')

    def left_to_right(selector):
        characters = page.eval_on_selector(selector, CHARACTERS)
        return [character for character, _ in sorted(characters, key=lambda c: c[1]) if character != " "]

    assert left_to_right(".nl-root") == left_to_right("p") != list(text.replace(" ", ""))


def test_a_notebook_shows_markup_and_emoji_as_typed_with_each_box_on_its_words(page):
    text = f"😀😀 {SCRIPT}  &lt; oslo"
    page.set_content(tree_html(over(text, SCRIPT, "oslo", root=Label("intent", "<img src=x>"))))
    assert "".join(character for character, _ in page.eval_on_selector(".nl-root", CHARACTERS)) == text
    assert page.locator(".nl-slot .nl-words").all_inner_texts() == [SCRIPT, "oslo"]
    assert page.locator(".nl-label").first.inner_text() == "IN:<img src=x>"
    assert page.locator("script, img").count() == 0


def test_without_its_styles_the_drawing_reads_as_brackets(page):
    page.set_content(tree_markup(assemble("to oslo", GO, [Span(PLACE, 3, 7, 0.314, {"id": 2.0})])))
    assert page.inner_text("body") == "[IN:GO to [SL:PLACE 31% = {id: 2} oslo]]"


def test_long_words_labels_and_values_fit_a_phone(page):
    text = "to " + "w" * 200
    page.set_viewport_size({"width": 320, "height": 640})
    spans = [Span(Label("slot", "L" * 80), 3, len(text), 0.9, "v" * 200)] * 6
    page.set_content(tree_html(assemble(text, GO, spans)))
    assert page.eval_on_selector(".nl-root", "root => root.scrollWidth") <= 320
