"""Moving about: history, scrolling, focus, search and filters."""

import pytest

from tests.web.page.parts import button, card, chips, detail, link, titles
from tests.web.page.shop import WIDGETS

pytestmark = pytest.mark.full

SESSIONS, ROUND, SHIPPING = (
    "Sessions never expire",
    "Round tax per invoice",
    "Tax is due on shipping",
)


def test_back_and_reload_keep_the_place_the_open_card_and_the_search(shop, page, visit, expect):
    visit("q=widget")
    button(page, "Show more").click()
    expect(titles(page)).to_have_count(80)
    title = titles(page).nth(60).inner_text()
    link(page, title).click()
    expect(detail(page)).to_be_focused()
    chosen = card(page, title)
    place = pytest.approx(chosen.bounding_box()["y"], abs=2)

    def is_as_it_was():
        expect(detail(page).locator("h2")).to_have_text(title)
        expect(page.get_by_role("searchbox")).to_have_value("widget")
        return chosen.bounding_box()["y"] == place

    page.reload()
    assert is_as_it_was()
    page.keyboard.press("b")
    expect(page.locator(".line").first).to_be_visible()
    shop.add("Widget")
    page.go_back()
    assert is_as_it_was()


def test_each_deliberate_change_is_one_history_entry_and_a_pause_is_none(page, visit, expect):
    visit()
    start = page.evaluate("history.length")
    box = page.get_by_role("searchbox")
    for text, matches in (("invoice", 1), ("", 40), ("tax", 2)):
        box.fill(text)
        expect(titles(page)).to_have_count(matches)
    for key in ("Enter", "Escape", "Escape", "m", "/"):
        page.keyboard.press(key)
    assert page.evaluate("history.length") == start + 1

    box.fill("widget")
    button(page, "Filters").click()
    page.get_by_label("Search by").select_option("keyword")
    for path, matches in (("src/", 40), ("src/7.py", 1)):
        page.get_by_label("File or folder").fill(path)
        expect(chips(page).first).to_contain_text(path)
        expect(titles(page)).to_have_count(matches)
    assert page.evaluate("history.length") == start + 4
    page.evaluate("history.go(-3)")
    expect(box).to_have_value("tax")
    expect(chips(page)).to_have_count(0)


def test_a_search_for_an_absent_word_says_so_and_labels_its_neighbours(shop, page, visit, expect):
    shop.add("Use whole cents")
    visit("q=why+use+kafka")
    expect(page.locator("#note")).to_contain_text('no memory in view has "kafka"')
    labels = page.get_by_text("neighbour, not a match")
    expect(labels.first).to_be_visible()
    expect(labels).to_have_count(titles(page).count())


def test_a_search_that_is_typed_and_deleted_leaves_no_step_in_the_history(page, visit, expect):
    visit()
    box = page.get_by_role("searchbox")

    def type_and_delete():
        for text, matches in (("invoice", 1), ("", 3)):
            box.fill(text)
            expect(titles(page)).to_have_count(matches)

    page.evaluate("location.hash = 'since=2021-03-01&until=2021-03-05'")
    expect(titles(page)).to_have_count(3)
    start = page.evaluate("history.length")
    type_and_delete()
    link(page, ROUND).click()
    expect(detail(page)).to_be_visible()
    assert page.evaluate("history.length") == start + 1
    page.evaluate("history.back()")
    expect(detail(page)).to_be_hidden()
    type_and_delete()
    page.evaluate("history.back()")
    expect(chips(page)).to_have_count(0)


def test_near_duplicates_are_folded_under_the_best_until_they_are_asked_for(
    shop, page, visit, expect
):
    shop.load(*({"title": f"Ran the formatter, refs #{n}"} for n in (901, 902, 903)))
    visit("q=formatter")
    expect(titles(page)).to_have_count(1)
    button(page, "and 2 like it").press("Enter")
    expect(titles(page)).to_have_count(3)
    expect(titles(page).nth(1)).to_be_focused()
    page.reload()
    expect(titles(page)).to_have_count(3)
    page.get_by_role("searchbox").fill("ran formatter")
    expect(titles(page)).to_have_count(1)


def test_typing_down_and_enter_at_once_open_the_first_result_of_that_text(page, visit, expect):
    visit("q=tax")
    held = []
    # A search for half of the word may come first, and must be answered for the next to be sent.
    whole_word = "**/api/search*query=clock*"
    page.route(whole_word, lambda route: held.append(route))
    with page.expect_request(whole_word):
        page.keyboard.type("/clock")
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    page.unroute(whole_word)
    expect(detail(page).locator("h2")).to_have_text(SESSIONS)
    expect(card(page, SESSIONS).locator("mark")).to_have_text(["clock"])


def test_focus_survives_a_timeline_step_esc_and_archiving(page, visit, expect):
    visit("since=2021-03-01&until=2021-03-05")
    keys, feed = page.keyboard, page.locator("#feed")
    for key in ("j", "j", "Enter"):
        keys.press(key)
    expect(detail(page)).to_be_focused()
    step = link(detail(page), "Widget 259 keeps its own padding")
    step.press("Enter")
    expect(detail(page).locator("h2")).to_contain_text("Widget 259")
    expect(step).to_be_focused()
    keys.press("Escape")
    expect(link(feed, ROUND)).to_be_focused()

    keys.press("Enter")
    button(detail(page), "Archive").press("Enter")
    expect(button(detail(page), "Restore")).to_be_focused()
    keys.press("Escape")
    expect(link(feed, SESSIONS)).to_be_focused()
    keys.press("Delete")
    expect(titles(page)).to_have_text([SHIPPING])
    expect(link(feed, SHIPPING)).to_be_focused()


def test_show_more_leaves_what_is_above_and_passes_the_focus_on(page, visit, expect):
    visit("q=widget+padding+pixels&shown=160")
    for count in (200, 240, WIDGETS):
        above = titles(page).all_inner_texts()
        button(page, "Show more").press("Enter")
        expect(titles(page)).to_have_count(count)
        assert titles(page).all_inner_texts()[: len(above)] == above
        expect(titles(page).nth(len(above))).to_be_focused()
    assert len(set(titles(page).all_inner_texts())) == WIDGETS


def test_every_filter_is_a_chip_whose_removal_keeps_the_focus(page, visit, expect):
    visit("q=clock&type=bugfix&since=2021-03-01&until=2021-03-09")
    button(page, "Filters").click()
    typed = {"File or folder": "app.txt", "Concept": "gotcha", "Source": "import", "Author": "an"}
    for label, text in typed.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Leave out commits").check()
    page.locator("[name=branches]").select_option("merged")
    page.get_by_label("Search by").select_option("keyword")
    shown = ["bugfix", *typed.values(), "commits", "Mar 1, 2021", "Mar 9, 2021", "Merged", "Words"]
    expect(chips(page)).to_contain_text(shown)
    expect(titles(page)).to_have_text([SESSIONS])

    chips(page).first.focus()
    for left in reversed(range(len(shown))):
        expect(chips(page).first).to_be_focused()
        page.keyboard.press("Enter")
        expect(chips(page)).to_have_count(left)
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_refused_filter_shows_no_earlier_results_and_can_be_removed(page, visit, expect):
    visit("q=tax")
    button(page, "Filters").click()
    page.get_by_label("File or folder").fill("../elsewhere")
    expect(page.locator("#feed")).to_contain_text("outside the repository")
    expect(titles(page)).to_have_count(0)
    chips(page).click()
    expect(titles(page)).to_have_count(2)


def test_a_half_typed_date_is_no_error(page, visit, expect):
    page.clock.install()
    visit()
    button(page, "Filters").click()
    field = page.get_by_label("To", exact=True)
    field.focus()
    for digit in "0102202":
        page.keyboard.press(digit)
        page.clock.run_for(500)
        assert "until" not in page.url
    page.keyboard.press("0")
    expect(titles(page)).to_have_text(["Widget 0 keeps its own padding"])
    expect(page.locator("#problem")).to_be_hidden()


def test_an_id_or_a_commit_finds_its_memory(shop, page, visit, expect):
    visit()
    for text, title in (("#2", ROUND), (shop.git("rev-parse", "--short=9", "open"), "Finish open")):
        page.get_by_role("searchbox").fill(text)
        expect(titles(page).first).to_have_text(title)


def test_days_are_the_browsers_and_counts_follow_the_dates(page, visit, expect):
    visit("since=2021-03-02&until=2021-03-03")
    expect(titles(page)).to_have_text([ROUND, SESSIONS])
    expect(page.locator("#feed .group").last).to_have_text("Tuesday, March 2, 2021")
    expect(page.locator("figcaption b")).to_have_text("2 memories")
    expect(page.locator("#types .total")).to_have_text(["1", "1"])
    expect(page.locator(".axis span")).to_have_text(["Mar 2, 2021", "Mar 3, 2021"])
    page.locator(".bar [data-type=bugfix]").click()
    expect(titles(page)).to_have_text([SESSIONS])


def test_the_chart_spans_the_memories_of_the_chosen_project(page, visit, expect):
    visit()
    page.get_by_label("Project").select_option("blog")
    page.reload()
    expect(page.get_by_label("Project")).to_have_value("blog")
    expect(page.locator(".bar")).to_have_count(10)
    expect(page.locator(".axis span")).to_have_text(["Feb 3, 2019", "Feb 8, 2019", "Feb 12, 2019"])


def test_a_narrow_window_needs_no_sideways_scrolling(shop, page, visit, expect):
    long = "x" * 150
    shop.load({"title": long, "files_read": [long], "project": f"shop/{long}"})
    page.set_viewport_size({"width": 320, "height": 640})
    visit(f"file={long}&since=2020-01-01")
    boxes = "[...document.querySelectorAll('html, header, aside, dialog')]"
    for control, then in (
        (button(page, "Filters"), "#more-filters"),
        (link(page, long), ".timeline"),
        (button(page, "Edit"), "dialog"),
        (button(page, "Cancel"), ".timeline"),
        (link(page, "Branches"), ".line"),
        (link(page, "Lessons"), "#lessons .empty"),
        (link(page, "Recalled"), ".start-up"),
        (page.locator(".start-up summary"), ".row"),
    ):
        control.click()
        expect(page.locator(then).first).to_be_visible()
        assert not page.evaluate(f"{boxes}.some(e => e.scrollWidth > e.clientWidth)"), then


def test_the_theme_follows_the_system_until_it_is_switched(page, visit, expect):
    body, dark, light = page.locator("body"), "rgb(17, 18, 23)", "rgb(246, 246, 248)"
    page.emulate_media(color_scheme="dark")
    visit()
    expect(body).to_have_css("background-color", dark)
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(body).to_have_css("background-color", light)
