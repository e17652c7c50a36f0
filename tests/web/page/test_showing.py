"""What the page says of memories and branches, and the changes that it makes to them."""

import time

import pytest

from tests.capture.agent import no_worker  # noqa: F401
from tests.recall.conftest import Listener
from tests.sandbox import pointer
from tests.web.page.parts import button, card, chips, detail, link, titles
from tests.web.page.shop import MERGED_AT

pytestmark = pytest.mark.full

MARKUP = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


def row(page, branch):
    return page.locator(".line").filter(has=link(page, branch))


def test_branches_and_their_cards_look_as_they_stand(page, visit, expect):
    standings = {
        "open": ("open", ["on branch"]),
        "squashed": ("landed", ["merged → shop"]),
        "partly": ("partly landed", ["partly landed"]),
        "elsewhere": ("landed elsewhere", ["landed in develop"]),
        "undone": ("undone", ["adoption undone"]),
        "abandoned": ("abandoned", ["abandoned", "dead end"]),
    }
    visit()
    for branch, (_, badges) in standings.items():
        expect(card(page, f"note-{branch}").locator(".badge")).to_have_text(badges)
    link(page, "Branches").click()
    for branch, (look, _) in standings.items():
        expect(row(page, branch).get_by_role("img")).to_have_accessible_name(look)
    expect(row(page, "squashed").locator("time")).to_have_attribute("datetime", MERGED_AT)

    link(page, "partly").click()
    expect(chips(page)).to_contain_text(["partly"])
    expect(titles(page)).to_have_count(3)
    visit("branches=dead&no_commits=true")
    expect(titles(page)).to_have_text(["note-abandoned"])


def test_a_slow_ruling_shows_that_it_is_working_and_is_made_once(page, visit, expect):
    visit("view=branches")
    held = []

    def hold(route):
        held.append(route)
        page.evaluate("document.body.dataset.held = true")

    page.route("**/adopt?*", hold)
    adopt = button(row(page, "abandoned"), "Adopt")
    for _ in range(2):
        adopt.press("Enter")
    expect(adopt).to_have_attribute("aria-busy", "true")
    expect(page.locator("#toast")).to_have_text("Adopting the memories of abandoned…")
    expect(page.locator("body[data-held]")).to_be_attached()
    (request,) = held
    request.continue_()
    expect(page.locator("#toast")).to_contain_text("Adopted 3 memories")
    undo = button(row(page, "abandoned"), "Undo adoption")
    expect(undo).to_be_focused()
    assert pointer("note-abandoned") == "shop"
    undo.click()
    expect(page.locator("#toast")).to_have_text("Withdrew 3 memories from abandoned.")
    assert pointer("note-abandoned") is None


def test_relative_times_advance(page, visit, expect):
    page.clock.install(time=time.time())
    visit("view=branches")
    page.clock.fast_forward("03:10:00")
    expect(row(page, "open")).to_contain_text("begun 3 hours ago")


def test_archived_memories_have_their_own_list(shop, page, visit, expect):
    visit("q=floats")
    link(page, "look in the archive").click()
    expect(titles(page)).to_have_text(["Prices are floats"])
    page.get_by_role("searchbox").fill("")
    expect(page.locator("figcaption b")).to_have_text("1 memory")
    card(page, "Prices are floats").click()
    button(page, "Restore").click()
    expect(page.locator("#feed")).to_contain_text("Nothing is archived")
    assert "Prices are floats" in shop.titles()


def test_a_memory_is_pinned_by_button_or_key_and_then_leads_the_feed(shop, page, visit, expect):
    visit()
    expect(page.get_by_role("article").first).to_contain_text("pinned by Ben")
    card(page, "Money is cents").click()
    button(page, "Make it my rule").click()
    expect(card(page, "Money is cents").get_by_text("pinned", exact=True)).to_be_visible()
    assert "standing rules" in shop.mem("context")

    page.keyboard.press("p")
    expect(button(page, "Pin")).to_be_visible()
    expect(titles(page).first).to_have_text("note-open")
    assert shop.json("pin") == []


def test_an_edit_outlasts_esc_a_refusal_and_someone_elses_edit(shop, page, visit, expect):
    visit("open=2")
    button(page, "Edit").click()
    editor = page.get_by_role("dialog")
    editor.get_by_label("Title", exact=True).fill("Round tax per order")
    editor.get_by_label("Files modified").fill("../outside")
    shop.mem("edit", 2, "-m", "Said elsewhere")
    expect(page.locator("#detail")).to_contain_text("Said elsewhere")
    for key in ("Escape", "e"):
        page.keyboard.press(key)
    button(editor, "Save").click()
    expect(editor.get_by_role("alert")).to_contain_text("outside the repository")

    editor.get_by_label("Files modified").fill("app.txt\nREADME\n")
    page.keyboard.press("Control+Enter")
    expect(detail(page).locator("h2")).to_have_text("Round tax per order")
    expect(button(page, "Edit")).to_be_focused()
    (saved,) = shop.json("show", 2)
    assert (saved["narrative"], saved["files_modified"]) == (
        "Said elsewhere",
        ["app.txt", "README"],
    )
    page.get_by_text("Before the edit").first.click()
    expect(detail(page).get_by_text("Round tax per invoice")).to_be_visible()


def test_what_is_recalled_to_an_agent_shows_live(shop, page, visit, expect, monkeypatch):
    visit("view=recalled")
    page.get_by_text("What an agent starts with now").click()
    expect(page.locator("#recalled")).to_contain_text("No agent was told anything")
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'mem.recallTimeout=60000'")
    assert "Sessions never expire" in Listener(shop).read("app.txt")
    expect(card(page, "Claude Code")).to_contain_text("just now")
    expect(page.locator(".start-up .told")).to_contain_text("Money is cents")
    card(page, "Claude Code").click()
    link(page, "#1").click()
    expect(detail(page)).to_contain_text("Recalled just now")


def test_received_and_personal_memories_say_so(shop, page, visit, expect):
    shop.add("I prefer tabs", "--global")
    visit()
    expect(card(page, "I prefer tabs").locator(".badge")).to_have_text(["personal"])
    card(page, "I prefer tabs").click()
    expect(detail(page).locator("h2")).to_have_text("I prefer tabs")
    expect(card(page, "Sessions never expire").locator(".author")).to_have_text("Ana")
    card(page, "Sessions never expire").click()
    expect(page.locator(".timeline .byline")).to_have_text("by Ana")


def test_markup_in_any_field_is_shown_as_text(shop, page, visit, expect):
    texts = dict.fromkeys(("title", "subtitle", "narrative", "author"), MARKUP)
    lists = {name: ["<i>x"] for name in ("facts", "concepts", "files_modified")}
    shop.load(texts | lists | {"type": "<i>", "project": "shop/<i>"})
    visit("q=script&concept=<i>x")
    link(page, MARKUP).click()
    expect(detail(page).locator("h2")).to_have_text(MARKUP)
    button(page, "Edit").click()
    expect(page.get_by_label("Narrative")).to_have_value(MARKUP)
    assert page.locator(":is(.columns, dialog) :is(script, img, i)").count() == 0
    button(page, "Cancel").click()
    link(page, "Branches").click()
    expect(link(page, "<i>")).to_be_visible()
    assert page.title() == "shop · git mem"
