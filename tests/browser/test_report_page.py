from itertools import pairwise

import pytest

from nestling.dataset import Example, Place
from nestling.drawing import report_html
from nestling.scoring import Change
from nestling.tree import NO_INTENT, Label, Span, assemble

GO, ASK = Label("intent", "GO"), Label("intent", "ASK")
PLACE, TIME = Label("slot", "PLACE"), Label("slot", "TIME")


def tree(root, *slots):
    return assemble("to oslo", root, [Span(slot, 3, 7) for slot in slots])


PAIRS = [
    (tree(GO, PLACE), tree(GO, PLACE)),
    (tree(GO, PLACE), tree(ASK, PLACE)),
    (tree(GO, PLACE), tree(GO, TIME)),
    (tree(ASK), tree(ASK, TIME)),
    (tree(ASK, PLACE), None),
]


@pytest.fixture
def show(page, tmp_path):
    def show(pairs, title="Report", file="gold", old=None):
        gold = [Example(wanted, Place(file, line)) for line, (wanted, _) in enumerate(pairs, 1)]
        path = tmp_path / "report.html"
        new = [got for _, got in pairs]
        change = old and Change.between(gold, old, new)
        path.write_text(report_html(gold, new, title, change, [title]), "utf-8")
        page.goto(path.as_uri())

    return show


def listed(page):
    return page.locator("article:not([hidden]) .place").all_text_contents()


def cells(table):
    return table.evaluate("table => [...table.rows].map(row => [...row.cells].map(c => c.textContent))")


def test_scores_and_matrices(page, show):
    show(PAIRS)
    assert page.locator("dd").all_inner_texts() == ["20.0%", "60.0%", "58.8%", "4 of 5"]
    assert ["SL:PLACE", "100.0%", "50.0%", "66.7%", "4", "2"] in cells(page.locator(".figures").last)
    assert list(map(cells, page.locator(".matrix").all())) == [
        [["", "IN:ASK", "IN:GO", "(none)"], ["IN:ASK", "1", "", "1"], ["IN:GO", "1", "2", ""]],
        [["", "SL:PLACE", "SL:TIME", "(none)"], ["SL:PLACE", "2", "1", "1"], ["(none)", "", "1", ""]],
    ]


def test_each_miss_has_wanted_above_got_with_the_wrong_nodes_marked(page, show):
    page.set_viewport_size({"width": 320, "height": 640})
    show(PAIRS)
    assert listed(page) == ["gold:2", "gold:3", "gold:4", "gold:5"]
    miss = page.locator("article").nth(1)
    miss.scroll_into_view_if_needed()
    wanted, got = miss.locator(".nl-wrong .nl-label").all()
    assert (wanted.text_content(), got.text_content()) == ("SL:PLACE", "SL:TIME")
    assert wanted.bounding_box()["y"] < got.bounding_box()["y"]
    assert "No valid tree" in page.locator("article").last.text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_misses_are_filtered_by_label_and_by_cell(page, show):
    show(PAIRS)
    page.get_by_label("Wrong label").select_option(label="SL:TIME (2)")
    assert (listed(page), page.inner_text("output")) == (["gold:3", "gold:4"], "2 of 4")
    page.get_by_title("wanted IN:GO, got IN:ASK").press("Enter")
    assert listed(page) == ["gold:2"]
    page.get_by_title("wanted SL:PLACE, got (none)").click()
    assert listed(page) == ["gold:5"]
    page.get_by_label("Wrong label").select_option(label="Any")
    assert page.locator("article:visible").count() == 4


def test_a_cell_counts_the_misses_that_it_lists(page, show):
    twice = [assemble("to oslo", GO, [Span(slot, 0, 2), Span(slot, 3, 7)]) for slot in (PLACE, TIME)]
    show([*PAIRS, twice])
    buttons = page.locator(".matrix button").all()
    assert [button.inner_text() for button in buttons] == ["1", "1", "2", "1", "1"]
    for button in buttons:
        button.press("Enter")
        assert len(listed(page)) == int(button.inner_text())


def test_the_filter_holds_for_what_was_broken_and_fixed(page, show):
    old = [tree(GO, Label("slot", "OLD")), *(wanted for wanted, _ in PAIRS[1:3]), None, None]
    show(PAIRS, old=old)
    assert page.locator("summary").all_inner_texts() == ["Broken: 2", "Fixed: 1", "All misses: 4"]
    page.select_option("#label", label="SL:TIME (2)")
    assert page.locator("output").all_inner_texts() == ["1 of 2", "0 of 1", "2 of 4"]
    assert listed(page) == ["gold:3", "gold:3", "gold:4"]
    page.select_option("#label", label="SL:OLD (0, 1 fixed)")
    assert listed(page) == ["gold:1"]


def test_a_table_is_sorted_by_name_or_figure_with_dashes_last(page, show):
    show([*PAIRS, *[PAIRS[0]] * 8])
    table = page.locator(".figures").last
    before = cells(table)

    def column(heading):
        table.get_by_role("button", name=heading).click()
        return [row[before[0].index(heading)] for row in cells(table)[1:]]

    assert column("Label") == ["IN:ASK", "IN:GO", "SL:PLACE", "SL:TIME"]
    assert column("recall") == ["50.0%", "83.3%", "90.9%", "-"]
    assert column("recall") == ["90.9%", "83.3%", "50.0%", "-"]
    assert column("gold") == ["0", "2", "11", "12"]
    assert column("gold") == ["12", "11", "2", "0"]
    column("gold")
    assert cells(table) == before


def test_names_stay_in_sight_as_a_table_scrolls(page, show):
    page.set_viewport_size({"width": 320, "height": 480})
    intents = [Label("intent", f"A_RATHER_LONG_NAME_FOR_AN_INTENT_{n}") for n in range(30)]
    show([(tree(wanted), tree(got)) for wanted, got in pairwise(intents)])
    in_sight = """table => {
      const frame = table.parentElement;
      frame.scrollIntoView();
      frame.scrollTo(9999, 9999);
      const [top, bottom] = [table.rows[0], [...table.rows].at(-1)];
      return [frame.scrollLeft > 0, ...[top.lastChild, bottom.firstChild, bottom.lastChild].map((cell) => {
        const { x, y, width, height } = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      })];
    }"""
    for table in (page.locator(".figures").last, page.locator(".matrix")):
        assert table.evaluate(in_sight) == [True] * 4


def test_users_names_stay_text(page, show):
    name = '"></title></select><script>throw 1</script>'
    show([(tree(Label("intent", name)), tree(GO, Label("slot", "S", name)))], name, f"{name}\udcff")
    assert (page.title(), listed(page)) == (name, [f"{name}\ufffd:1"])
    assert (page.locator("script").count(), page.text_content(".model")) == (1, f"Model {name}")
    assert f"IN:{name} (1)" in page.locator("option").all_text_contents()


def test_entities_alone_and_no_misses(page, show):
    show([(tree(NO_INTENT, PLACE), tree(NO_INTENT, PLACE))])
    assert page.locator("dt").all_inner_texts() == ["Entity F1", "Exact match", "Misses"]
    assert (page.locator(".matrix").count(), listed(page)) == (1, [])


def test_thousands_of_misses_over_hundreds_of_labels(page, show):
    intents = [Label("intent", f"I{n:03}") for n in range(300)]
    show([(tree(intents[n % 300], PLACE), tree(intents[(n + 1) % 300], PLACE)) for n in range(3000)])
    _, *rows = cells(page.locator(".matrix").first)
    assert len(rows) == 41
    assert sum(int(cell.replace(",", "") or 0) for row in rows for cell in row[1:]) == 3000
    assert not page.locator(".nl-tree").last.evaluate("e => e.checkVisibility({contentVisibilityAuto: true})")
    page.select_option("#label", label="IN:I299 (20)")
    assert listed(page)[-2:] == ["gold:2999", "gold:3000"]
    assert page.inner_text("output") == "20 of 3,000"
