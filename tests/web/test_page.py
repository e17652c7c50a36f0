"""The page, in headless Chromium, against the real server."""

import os
import shutil

import pytest

from git_mem import dates
from git_mem.web import browser as launcher
from tests.sandbox import pointer
from tests.web.serving import PATIENCE

pytestmark = pytest.mark.full

MARKUP = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 1000)
    return expect


@pytest.fixture
def page():
    """Fails the test if the page throws, breaks its policy, or asks another host for anything."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    problems, addresses = [], []
    # Chromium puts a socket in TMPDIR, and a test's own folder has too long a path for one.
    env = os.environ | {"TMPDIR": "/tmp"}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET, env=env).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
    assert [text for text in problems if not text.startswith("Failed to load resource")] == []
    assert all(url.startswith(("http://127.0.0.1:", "file:", "data:")) for url in addresses)


@pytest.fixture
def visit(serve, page, expect):
    def open_page(folder):
        server = serve(folder)
        page.goto(server.url)
        expect(page.locator("#live")).to_have_text("Live")
        return server

    return open_page


def card(page, title):
    return page.get_by_role("article").filter(has_text=title)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_search_open_a_card_and_see_it_adopted_live(repo, page, visit, expect):
    repo.add("Round tax per invoice")
    tree = repo.feature("expiry")
    tree.add("Sessions never expire", "-m", "The clock was read once, at start-up.")
    visit(repo.path)
    expect(card(page, "Round tax")).to_be_visible()

    page.get_by_role("searchbox").fill("sessions")
    expect(page.get_by_role("article")).to_have_count(1)
    found, detail = card(page, "Sessions never expire"), page.get_by_role("complementary")
    found.click()
    expect(detail).to_contain_text("The clock was read once")
    expect(detail.locator(".timeline")).to_contain_text("Round tax per invoice")
    expect(found).not_to_contain_text("merged")

    repo.git("merge", "-q", "--no-ff", "-m", "Merge expiry", "expiry")
    badge = found.get_by_text("merged → shop")
    expect(badge).to_be_visible()
    expect(found).to_contain_text("shop/expiry")
    expect(detail).to_contain_text("Landed on main")
    badge.hover()
    evidence = badge.get_attribute("title")
    assert repo.git("rev-parse", "HEAD")[:7] in evidence and "ancestry" in evidence


def test_a_merge_that_was_only_fetched_shows_live(hosted, page, visit, expect, tmp_path):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    visit(tmp_path)
    expect(card(page, "note-a")).to_contain_text("on branch")
    forge.git("fetch", "-q")
    forge.squash("origin/a")
    forge.git("push", "-q")
    shop.git("fetch", "-q")
    expect(card(page, "note-a")).to_contain_text("merged → shop")


def test_markup_in_any_field_is_shown_as_text(repo, page, visit, expect):
    texts = dict.fromkeys(("title", "subtitle", "narrative", "author"), MARKUP)
    lists = {name: ["<i>x"] for name in ("facts", "concepts", "files_modified")}
    repo.load(texts | lists | {"type": "<i>", "project": "shop/<i>"})
    visit(repo.path)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("complementary").get_by_role("heading").first).to_have_text(MARKUP)
    assert page.locator(".columns :is(script, img, i)").count() == 0
    page.get_by_role("link", name="Branches").click()
    expect(page.locator(".line .branch")).to_have_text("<i>")
    assert page.title() == "shop · git mem"


def test_a_received_memory_is_shown_with_its_author(repo, page, visit, expect):
    repo.load({"title": "Theirs", "author": "Dev", "received_from": "origin"})
    visit(repo.path)
    expect(card(page, "Theirs").locator(".author")).to_have_text("Dev")
    page.get_by_role("link", name="Theirs").click()
    expect(page.locator(".timeline .byline")).to_have_text("by Dev")


def test_branches_are_drawn_and_buttons_rule_on_the_line_shown(repo, page, visit, expect):
    repo.git("worktree", "remove", repo.feature("fix").path)
    repo.git("branch", "-D", "fix")
    again = repo.worktree("fix")
    again.commit("other.txt")
    again.add("second life")
    repo.feature("squashed")
    repo.squash("squashed")
    visit(repo.path)
    page.get_by_role("link", name="Branches").click()

    def drawn(state):
        return page.get_by_role("listitem").filter(has=page.get_by_role("img", name=state))

    expect(drawn("open")).to_contain_text("Not on main yet")
    expect(drawn("landed")).to_contain_text("squash " + repo.git("rev-parse", "HEAD")[:7])
    button(drawn("abandoned"), "Adopt").click()
    expect(drawn("landed")).to_have_count(2)
    assert (pointer("note-fix"), pointer("second life")) == ("shop", None)

    button(drawn("landed").filter(has_text="squashed"), "Undo adoption").click()
    expect(drawn("open").filter(has_text="squashed")).to_contain_text("you undid")
    assert pointer("note-squashed") is None

    drawn("landed").get_by_role("link").click()
    expect(card(page, "note-fix")).to_be_visible()
    expect(card(page, "second life")).to_have_count(0)


def test_the_keyboard_searches_opens_archives_and_keeps_its_place(repo, page, visit, expect):
    repo.load({"title": "Older tax rule"}, {"title": "Newer tax rule"}, {"title": "Unrelated"})
    visit(repo.path)
    keys, detail = page.keyboard, page.get_by_role("complementary")
    keys.type("/tax")
    expect(page.get_by_role("article")).to_have_count(2)
    for key in ("ArrowDown", "j"):
        keys.press(key)
    second = page.get_by_role("article").nth(1).get_by_role("link")
    title = second.inner_text()
    keys.press("Enter")
    expect(detail).to_be_focused()
    keys.press("Escape")
    expect(second).to_be_focused()

    repo.add("Another tax rule")
    expect(page.get_by_role("article")).to_have_count(3)
    keys.press("Enter")
    expect(detail.get_by_role("heading").first).to_have_text(title)
    for key in ("Tab", "Enter"):
        keys.press(key)
    expect(button(detail, "Restore")).to_be_focused()
    expect(card(page, title)).to_have_count(0)
    keys.press("Enter")
    expect(card(page, title)).to_be_visible()


def test_filters_paging_and_projects_survive_back_and_reload(repo, page, visit, expect):
    repo.load(
        {"title": "Old bug", "type": "bugfix", "created_at": dates.days_ago(9)},
        {"title": "A post", "project": "blog"},
        *({"title": f"Note {n}", "files_read": [f"src/{n}.py"]} for n in range(44)),
    )
    visit(repo.path)
    cards = page.get_by_role("article")
    button(page, "Show more").click()
    expect(cards).to_have_count(45)
    for narrow in (
        page.get_by_role("button", name="bugfix"),
        page.locator(".bar [data-type=bugfix]"),
    ):
        narrow.click()
        expect(cards).to_contain_text(["Old bug"])
        expect(cards).to_have_count(1)
        page.go_back()
        expect(cards).to_have_count(45)

    button(page, "Filters").click()
    page.get_by_label("File or folder").fill("src/7.py")
    expect(cards).to_have_count(1)
    page.get_by_label("Project").select_option("blog")
    button(page, "clear the search and filters").click()
    page.reload()
    expect(card(page, "A post")).to_be_visible()
    expect(page.get_by_label("Project")).to_have_value("blog")


def test_a_narrow_window_needs_no_sideways_scrolling(repo, page, visit, expect):
    long = "x" * 150
    repo.load({"title": long, "files_read": [long], "project": f"shop/{long}"})
    page.set_viewport_size({"width": 340, "height": 700})
    visit(repo.path)
    overflows = (
        "[...document.querySelectorAll('html, aside')].some(e => e.scrollWidth > e.clientWidth)"
    )
    for link, then in ((long, ".timeline"), ("Branches", ".line"), ("Memories", ".card")):
        page.get_by_role("link", name=link).click()
        expect(page.locator(then)).to_be_visible()
        assert not page.evaluate(overflows), then


def test_the_theme_follows_the_system_until_it_is_switched(page, visit, expect, tmp_path):
    body, dark, light = page.locator("body"), "rgb(17, 18, 23)", "rgb(246, 246, 248)"
    page.emulate_media(color_scheme="dark")
    visit(tmp_path)
    expect(body).to_have_css("background-color", dark)
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_an_empty_store_and_a_stopped_server_say_what_to_do(page, visit, expect, tmp_path):
    server = visit(tmp_path)
    expect(page.locator("#feed")).to_contain_text("git mem add")
    page.keyboard.press("b")
    expect(page.locator("#branches")).to_contain_text("No branch has memories yet")
    server.process.terminate()
    expect(page.get_by_role("alert")).to_contain_text("Run git mem serve")


def test_the_file_that_open_gives_the_browser_leads_to_the_page(
    page, serve, expect, tmp_path, monkeypatch
):
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    with launcher.opened(str(tmp_path), serve(tmp_path).url):
        page.goto(next(tmp_path.glob("viewer-*.html")).as_uri(), wait_until="commit")
        expect(page.locator("#live")).to_have_text("Live")


def test_a_memory_is_pinned_by_button_or_key_and_then_leads_the_feed(repo, page, visit, expect):
    repo.load({"title": "Money is cents", "created_at": "2020-01-01", "pinned_by": "Ben"})
    repo.add("Round tax per invoice")
    visit(repo.path)
    expect(page.get_by_role("article").first).to_contain_text("pinned by Ben")

    card(page, "Money is cents").click()
    button(page, "Make it my rule").click()
    expect(card(page, "Money is cents").get_by_text("pinned", exact=True)).to_be_visible()
    assert "standing rules" in repo.mem("context")

    page.keyboard.press("p")
    expect(button(page, "Pin")).to_be_visible()
    expect(page.get_by_role("article").first).to_contain_text("Round tax")
    assert repo.json("pin") == []
