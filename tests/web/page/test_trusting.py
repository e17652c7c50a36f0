"""The page loses nothing, hides nothing and shows nothing out of date. Vectors are on."""

import pytest

from tests.capture.agent import no_worker  # noqa: F401
from tests.sandbox import UNHOOKED, Repo
from tests.web.page.parts import button, card, chips, detail, link, titles

pytestmark = pytest.mark.full

IS_IN_SIGHT = """() => {
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    return top >= document.getElementById("top").offsetHeight && bottom <= innerHeight;
}"""


def on_days(repo, *days):
    repo.load(*({"title": f"On {day}", "created_at": f"{day}T01:00:00Z"} for day in days))


def many(repo):
    files = [f"src/part_{n}.py" for n in range(30)]
    repo.load(*({"title": f"Widget {n}", "files_read": files} for n in range(40)))


def test_the_editor_shows_a_newer_edit_before_it_replaces_it(repo, view, page, expect):
    ref = repo.add("Round tax per invoice")["id"]
    view(f"open={ref}")
    button(page, "Edit").click()
    editor = page.get_by_role("dialog")
    editor.get_by_label("Title", exact=True).fill("Round tax per order")
    for theirs in ("Round tax per line", "Never round tax"):
        repo.mem("edit", ref, "--title", theirs)
        editor.locator("[name=save]:not([aria-busy])").click()
        expect(editor.locator(".theirs")).to_have_text(f"It now says: {theirs}")
        expect(editor.get_by_role("alert")).to_contain_text("someone changed the title")
        assert repo.titles()[0] == theirs
    button(editor, "Replace it with mine").click()
    expect(detail(page).locator("h2")).to_have_text("Round tax per order")


def test_a_pin_that_does_not_fit_says_so(repo, view, page, expect):
    repo.add("Short rule", "--pin")
    ref = repo.add("Long rule", "-m", "Wrap lines early. " * 600)["id"]
    view(f"open={ref}")
    button(page, "Pin").click()
    expect(page.locator("#toast")).to_contain_text(f"Pinned #{ref}, but the pins are longer")
    expect(page.locator("#feed .notice")).to_contain_text("1 of 2 pins had to be cut short")
    expect(card(page, "Long rule").locator(".badge")).to_have_text(["pinned", "cut short"])
    expect(card(page, "Short rule").locator(".badge")).to_have_text(["pinned"])
    button(page, "Unpin").click()
    expect(page.locator("#feed .notice")).to_have_count(0)


def test_the_page_follows_a_switch_that_moves_no_ref(repo, view, page, expect):
    repo.git("worktree", "remove", repo.feature("a").path)
    view("branches=merged&no_commits=true")
    for branch, shown in (("a", ["note-a"]), ("main", []), ("a", ["note-a"])):
        repo.git(*UNHOOKED, "switch", "-q", branch)
        expect(titles(page)).to_have_text(shown)


def test_with_the_server_down_nothing_passes_for_what_was_asked(repo, view, page, expect):
    repo.load({"title": "Login tokens expire too early"}, {"title": "Invoices are rounded"})
    server = view("view=branches")
    page.keyboard.press("m")
    link(page, "Invoices are rounded").click()
    expect(detail(page).locator("h2")).to_have_text("Invoices are rounded")
    server.process.terminate()
    expect(page.locator("#live")).to_have_text("Offline")
    expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
    expect(titles(page)).to_have_count(2)

    titles(page).last.click()
    expect(detail(page).locator("h2")).to_have_text("This cannot be shown")
    page.get_by_role("searchbox").fill("people get signed out")
    expect(titles(page)).to_have_count(0)
    expect(page.locator("#activity")).to_be_hidden()
    link(page, "Branches").click()
    expect(page.locator("#branches")).to_contain_text("This cannot be listed")


def test_the_latest_archived_come_first_and_the_toast_undoes_it(repo, view, page, expect):
    repo.load(
        {"title": "Oldest", "created_at": "2019-01-01"},
        {"title": "Middle", "created_at": "2020-01-01", "archived_at": "2022-01-01"},
        {"title": "Newest", "created_at": "2021-01-01", "archived_at": "2021-06-01"},
    )
    view()
    toast = page.locator("#toast")
    link(page, "Oldest").press("Delete")
    expect(toast).to_contain_text("Archived")
    expect(titles(page)).to_have_count(0)
    page.keyboard.press("u")
    expect(toast).to_contain_text("Restored")
    link(page, "Oldest").press("Delete")
    expect(titles(page)).to_have_count(0)
    link(page, "Archived").click()
    expect(titles(page)).to_have_text(["Oldest", "Middle", "Newest"])
    button(page, "Undo").click()
    expect(titles(page)).to_have_text(["Middle", "Newest"])


def test_tab_leaves_the_list_where_it_is_and_esc_leaves_the_focus_in_sight(
    repo, view, page, expect
):
    many(repo)
    view()
    chosen = titles(page).nth(20)
    chosen.press("Enter")
    expect(detail(page)).to_be_focused()
    place = page.evaluate("scrollY")
    assert place > 1000
    controls = detail(page).locator("a, button").count()
    for key in ["Shift+Tab"] * (controls + 2) + ["Tab"] * (controls + 2):
        page.keyboard.press(key)
        assert (page.evaluate("scrollY"), page.evaluate(IS_IN_SIGHT)) == (place, True)
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Escape")
    expect(chosen).to_be_focused()
    assert page.evaluate(IS_IN_SIGHT)

    place = page.evaluate("scrollY")
    page.evaluate("document.getElementById('project').focus({ preventScroll: true })")
    for _ in range(4):
        page.keyboard.press("Tab")
    assert page.evaluate("scrollY") == place
    for key in "j" * 12 + "k" * 20:
        page.keyboard.press(key)
        assert page.evaluate(IS_IN_SIGHT)


def test_shortcuts_go_on_after_a_menu_or_a_box_is_used(repo, view, page, expect):
    repo.load({"title": "A post", "project": "blog"})
    view()
    project = page.get_by_label("Project")
    project.focus()
    project.select_option("blog")
    expect(titles(page)).to_have_text(["A post"])
    page.keyboard.press("j")
    expect(link(page, "A post")).to_be_focused()
    button(page, "Filters").click()
    for control in (project, page.get_by_label("Search by"), page.get_by_label("Leave out")):
        control.press("b")
        expect(page.locator("#branches")).to_be_visible()
        page.keyboard.press("m")
        expect(page.locator("#memories")).to_be_visible()
    expect(project).to_have_value("blog")


def test_a_date_that_is_erased_in_part_no_longer_filters(repo, view, page, expect):
    on_days(repo, "2021-03-01", "2021-03-10")
    view("since=2021-03-05")
    expect(titles(page)).to_have_count(1)
    button(page, "Filters").click()
    page.get_by_label("From", exact=True).press("Backspace")
    expect(titles(page)).to_have_count(2)
    expect(chips(page)).to_have_count(0)


def test_a_bar_never_widens_the_dates(repo, view, page, expect):
    on_days(repo, "2021-03-01", "2021-03-04", "2021-09-01", "2021-09-03")
    view("since=2021-03-03&until=2021-09-02")
    expect(page.locator("figcaption")).to_contain_text("by week")
    for bar, title in ((0, "On 2021-03-04"), (-1, "On 2021-09-01")):
        page.locator(".bar").nth(bar).click()
        expect(titles(page)).to_have_text([title])
        page.go_back()
        expect(titles(page)).to_have_count(2)


def test_the_file_filter_finds_a_file_by_its_name(repo, view, page, expect):
    repo.load(
        {"title": "Login tokens expire too early", "files_modified": ["shop/web/app.py"]},
        {"title": "Sessions end too soon", "files_modified": ["shop/webapp.py"]},
    )
    view()
    button(page, "Filters").click()
    page.get_by_label("File or folder").fill("app.py")
    expect(titles(page)).to_have_text(["Login tokens expire too early"])
    page.get_by_role("searchbox").fill("people get signed out")
    expect(page.locator("figcaption")).to_have_count(0)
    expect(titles(page)).to_have_text(["Login tokens expire too early"])


def test_a_repository_without_init_says_whose_memories_these_are(
    repo, view, page, expect, tmp_path
):
    repo.add("Of the shop")
    other = Repo.create(tmp_path / "blog")
    view(folder=other.path)
    expect(page.locator("#notice")).to_contain_text(f"not set up in {other.path}")
    expect(page.locator("#notice")).to_contain_text("memories of other projects")
    other.init()
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.get_by_label("Project")).to_have_value("blog")
    expect(titles(page)).to_have_count(0)
