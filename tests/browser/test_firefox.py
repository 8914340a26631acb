"""A short tour of the pages in Firefox. `TEST_BROWSER=firefox` runs the other tests there too."""

import pytest
import tiny

import nestling

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra").expect


@pytest.fixture(scope="module")
def engine():
    return "firefox"


def test_a_sentence_is_drawn_with_its_calls_and_back_returns_to_it(play):
    assert "Firefox" in play.evaluate("navigator.userAgent")
    expect(play.locator("#intents li")).to_have_count(3)
    play.locator("#text").press_sequentially("rome\nhi")
    expect(play.locator("#calls")).to_have_text("HELLO()")
    play.evaluate("history.back()")
    expect(play.locator("#drawing .nl-label")).to_have_text(["IN:GO", "SL:PLACE"])
    expect(play.locator("#calls")).to_have_text('GO(PLACE="rome")')


def test_the_report_is_sorted_and_filtered(page, model, tmp_path):
    gold = tiny.trees(["[IN:GO hi ]", "[IN:HELLO what is on ]", "[IN:GO good morning ]"])
    nestling.evaluate(nestling.load(model), gold, report=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    labels = page.locator(".figures").last
    labels.get_by_role("button", name="predicted").click()
    expect(labels.locator("tbody th")).to_have_text(["IN:GO", "IN:EVENT", "IN:HELLO"])
    page.get_by_title("wanted IN:GO, got IN:HELLO").click()
    expect(page.locator("article:visible .place")).to_have_text(["tree:1", "tree:3"])
