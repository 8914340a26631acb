import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nestling.words import has_words, word_spans, words_of


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_text_is_cut_as_any_other_is(text):
    assert words_of(text + " é") == [*words_of(text), "é"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sam's at 12:30pm?!", "Sam ' s at 12 : 30 pm ? !"),
        ("[SEP] <s> a_b", "[ SEP ] < s > a _ b"),
        ("cafe\u0301s Straße Ελλάδα", "cafe\u0301s Straße Ελλάδα"),
        ("कल बारिश।", "कल बारिश ।"),
        ("غدا٣٠؟", "غدا ٣٠ ؟"),
        ("내일 날씨", "내일 날씨"),
        ("去Oslo的3班", "去 Oslo 的 3 班"),
        ("コーヒーを", "コ ー ヒ ー を"),
        ("น้ำ", "น้ ำ"),
        ("co\u00adoperate می\u200cروم", "co\u00adoperate می\u200cروم"),
        ("ok🙂🙂", "ok 🙂 🙂"),
        ("👍🏽👩\u200d👩\u200d👧❤\ufe0f", "👍🏽 👩\u200d👩\u200d👧 ❤\ufe0f"),
        ("🇳🇴🇸🇪", "🇳🇴 🇸🇪"),
        ("a\x00b\tc\u00a0d\u200be\u202ef\ud800g", "a b c d e f g"),
    ],
    ids=ascii,
)
def test_words(text, expected):
    assert words_of(text) == expected.split(" ")


@pytest.mark.parametrize(
    "text", ["", " \t\r\n", "\x00\x1b\x7f", "\ufeff\u200b\u200d\u3000", "\udc80"], ids=ascii
)
def test_blank_and_invisible_texts_have_no_words(text):
    assert words_of(text) == []
    assert not has_words(text)


@given(st.text(st.characters(exclude_categories=["Cn"])))
def test_words_are_in_order_and_leave_out_only_what_is_invisible(text):
    position, between = 0, ""
    for start, end in word_spans(text):
        assert position <= start < end
        between, position = between + text[position:start], end
    for character in between + text[position:]:
        assert unicodedata.category(character) in {"Cc", "Cf", "Cs", "Zs", "Zl", "Zp"}
    assert has_words(text) == bool(words_of(text))


@given(st.text())
def test_spacing_the_words_out_gives_the_same_words(text):
    assert words_of(" ".join(words_of(text))) == words_of(text)


def test_every_gold_boundary_of_top_and_topv2_dev_files_falls_between_words(shared):
    files = [(shared / "data/top/eval.tsv", 0), *((path, 1) for path in shared.glob("data/topv2/*_eval.tsv"))]
    assert len(files) == 9
    for path, text_column in files:
        # The reader repairs such boundaries, so this counts the tree's letters itself.
        for row in path.read_text(encoding="utf-8").splitlines()[text_column:]:
            cells = row.split("\t")
            edges, letters = {0}, 0
            for start, end in word_spans(cells[text_column]):
                letters += end - start
                edges.add(letters)
            letters = 0
            for token in cells[2].split():
                if token == "]" or token.startswith(("[IN:", "[SL:")):
                    assert letters in edges, row
                else:
                    letters += len(token)
