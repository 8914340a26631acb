import pytest

from nestling.dataset import Example, Place
from nestling.drawing import report_html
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
    def show(pairs, title="Report", file="gold"):
        gold = [Example(wanted, Place(file, line)) for line, (wanted, _) in enumerate(pairs, 1)]
        path = tmp_path / "report.html"
        path.write_text(report_html(gold, [got for _, got in pairs], title), "utf-8")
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


def test_users_names_stay_text(page, show):
    name = '"></title></select><script>throw 1</script>'
    show([(tree(Label("intent", name)), tree(GO, Label("slot", "S", name)))], name, f"{name}\udcff")
    assert (page.title(), listed(page)) == (name, [f"{name}\ufffd:1"])
    assert page.locator("script").count() == 1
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
