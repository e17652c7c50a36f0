"""What agents were told, lessons, and marks on changed memories."""

import pytest

from tests.capture.agent import flush, no_worker  # noqa: F401
from tests.handover.working import TASK, Worker
from tests.recall.conftest import Listener
from tests.review.teaching import SAID, TITLE, Teacher
from tests.web.page.parts import button, card, detail, link

pytestmark = pytest.mark.full

GOTCHA = "Lines are <b>counted</b> from one"
ERROR = "OSError: the quokka socket refused every connection"


def note(repo):
    return repo.add(GOTCHA, "-m", "Not from zero.", "-f", "app.txt", "--concept", "gotcha")


def words(within):
    return "\n".join(within.locator(".told pre").all_text_contents())


def test_each_conversation_has_its_own_account(repo, view, page, expect):
    note(repo)
    repo.add("Start the quokka first", "-m", ERROR)
    view("view=recalled")
    Listener(repo, "other").prompt("Tidy the changelog")
    Listener(repo, "other").read("app.txt")
    repo.git("switch", "-qc", "numbering")
    agent = Listener(repo, "mine", "codex")
    agent.start()
    agent.prompt("Renumber the rows <private>for Ana's exam</private>")
    at_the_read = agent.read("app.txt")
    expect(page.locator("#recalled .card")).to_have_count(2)
    expect(card(page, "Tidy the changelog").locator(".labels")).to_have_text("Claude Codeshopmain")
    card(page, "Renumber the rows").click()
    expect(page.locator(".account .labels")).to_have_text("Codexshopnumbering")

    read = page.locator("[data-moment=read]")
    expect(read.locator(".path")).to_have_text("app.txt")
    expect(read).to_contain_text("Told because it is a gotcha or decision of the file.")
    assert words(read) == at_the_read
    after_it = agent.fail("make serve", f"Exit code 1\n{ERROR}")
    failure = page.locator("[data-moment=failure]")
    expect(failure.locator(".failure")).to_have_text(f"$ make serve\n{ERROR}")
    assert words(failure) == after_it
    expect(page.locator(".prompt")).to_contain_text(["Renumber the rows"])
    assert "exam" not in page.content()
    assert page.locator(".told b").count() == 0


def test_one_click_corrects_a_memory_or_stops_it_from_being_told(repo, view, page, expect):
    note(repo)
    view("view=recalled")
    Listener(repo).read("app.txt")
    card(page, "Claude Code").click()
    button(page, "Correct").click()
    page.get_by_label("Narrative").fill("As editors do.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".row")).to_contain_text("corrected since")
    expect(page.locator(".row")).to_contain_text("Not from zero.")
    assert "As editors do." in Listener(repo, "second").read("app.txt")

    button(page, "Stop telling").click()
    expect(button(page, "Tell again")).to_be_focused()
    assert Listener(repo, "third").read("app.txt") == ""
    button(page, "Undo").click()
    expect(button(page, "Stop telling")).to_be_visible()
    assert GOTCHA in Listener(repo, "fourth").read("app.txt")


def test_memories_in_a_start_up_text_can_be_opened(repo, view, page, expect):
    ref = note(repo)["ref"]
    view("view=recalled")
    page.get_by_text("What an agent starts with now").click()
    link(page, ref).click()
    expect(detail(page).locator("h2")).to_have_text(GOTCHA)
    page.keyboard.press("Escape")
    expect(link(page, ref)).to_be_focused()

    told = Listener(repo).start()
    card(page, "Claude Code").click()
    page.get_by_text("The start-up text").click()
    link(page, ref).click()
    expect(detail(page).locator("h2")).to_have_text(GOTCHA)
    assert words(page).split() == told.split()
    repo.mem("forget", "--yes", ref)
    expect(page.locator(".told")).to_contain_text("[forgotten]")
    expect(page.locator("body")).not_to_contain_text("counted")


def test_a_lesson_shows_its_sources_and_is_counted_for_review(repo, view, page, expect):
    with Teacher(repo) as teacher:
        teacher.lesson(user_said="we never mock the database here")
    view()
    expect(link(page, "Review 1")).to_be_visible()
    page.keyboard.press("l")
    lesson = page.locator("#lessons .card")
    expect(lesson.locator(".sources")).to_contain_text(SAID)
    link(lesson, TITLE).click()
    detail(page).locator(".sources a").click()
    expect(detail(page)).to_contain_text("The fixture of suite 0 starts a server")

    page.keyboard.press("v")
    page.get_by_role("button", name="Reject").click()
    expect(link(page, "Review")).to_be_visible()
    button(page, "Undo").click()
    expect(link(page, "Review 1")).to_be_visible()


def test_a_card_says_what_has_changed_its_code(repo, view, page, expect):
    repo.add("Line seven must stay a number", "-f", "app.txt", "--pin")
    view()
    repo.commit("app.txt", "".join(f"row {n}\n" for n in range(100, 140)), "Renumber")
    commit = repo.git("rev-parse", "HEAD")[:7]
    expect(card(page, "Line seven").locator(".stale")).to_contain_text(commit)


def test_an_overlap_shows_under_branches_and_in_the_account_of_who_was_told(
    repo, view, page, expect, tmp_path
):
    first = Listener(repo.worktree("amount"), "first")
    first.prompt("Rename the total field")
    first.replace("\n5\n", "\namount\n")
    first.repo.commit("notes.txt", message="Call the total amount")
    first.stop("The total field is now called amount.")
    flush(first.repo)
    view("view=branches", folder=tmp_path)
    second = Listener(repo.worktree("cents"), "second")
    second.prompt("Keep the sum in cents")
    told = second.replace("\n5\n", "\ncents\n")
    sides = page.locator(".overlap .sides > *")
    expect(sides).to_contain_text(["Rename the total field", "not committed"])
    expect(page.locator(".overlap h3")).to_have_text("app.txt")

    page.keyboard.press("r")
    card(page.locator("#recalled"), "Keep the sum in cents").click()
    expect(page.locator("[data-moment=edit] h4")).to_contain_text("Overlap · another open branch")
    assert words(page) == told
    page.locator(".row a").first.click()
    expect(detail(page)).to_contain_text("now called amount")


def test_a_hand_over_shows_until_it_is_taken_up_and_in_the_next_account(repo, view, page, expect):
    repo.git("switch", "-qc", "export")
    first = Worker(repo).begin_work()
    first.fails("pytest tests/test_export.py")
    first.hit_the_limit()
    view("view=branches")
    left = page.locator(".hand-over")
    for text in (TASK, "cut off by a usage limit", "Update the export docs", "last chunk is lost"):
        expect(left).to_contain_text(text)

    second = Worker(repo, "next", "codex")
    second.start()
    page.keyboard.press("r")
    card(page.locator("#recalled"), "Codex").click()
    expect(page.locator(".occasion")).to_contain_text("- Update the export docs")
    expect(page.locator(".occasion h4")).to_contain_text("Hand-over · work was under way")


def test_news_shows_in_the_account_with_why_it_was_told(repo, view, page, expect):
    note(repo)
    agent = Listener(repo)
    agent.start()
    agent.prompt("Renumber the rows")
    ref = repo.add("Keep the rows short", "--pin")["id"]
    told = [agent.read("app.txt")]
    repo.mem("archive", ref)
    told += [agent.read("README"), agent.prompt("No, that is wrong, count from the other end")]
    view("view=recalled")
    card(page, "Renumber the rows").click()
    labels = ["New pin · pinned", "Recall", "Withdrawn pin · a rule", "Nudge · it may"]
    expect(page.locator(".occasion h4")).to_contain_text(labels)
    assert words(page) == "\n".join(told)


def test_what_follows_a_private_prompt_is_not_put_under_the_one_before(repo, view, page, expect):
    note(repo)
    repo.add("Start the quokka first", "-m", ERROR)
    agent = Listener(repo)
    agent.prompt("Renumber the rows")
    agent.read("app.txt")
    agent.prompt("<private>Serve Ana's exam</private>")
    agent.fail("make serve", f"Exit code 1\n{ERROR}")
    agent.send("SessionStart", source="resume")
    view("view=recalled")
    card(page, "Renumber the rows").click()
    order = ["Renumber the rows", "On reading", "It is not kept.", "After a failure", "On resuming"]
    expect(page.locator(".prompt, .occasion h3")).to_have_text(order)


def test_markup_in_a_conversation_is_shown_as_text(repo, view, page, expect):
    markup = "<img src=x><i>x</i>"
    repo.git("switch", "-qc", "<i>")
    first = Worker(repo, markup).begin_work(f"Move the export to {markup} and stream it")
    first.plan((markup, "pending"))
    repo.add("Start the quokka first", "-m", f"{ERROR} {markup}")
    first.fails(f"pytest '{markup}'", f"{ERROR} {markup}")
    first.hit_the_limit()
    view("view=branches")
    expect(page.locator(".hand-over")).to_contain_text(markup)
    page.keyboard.press("r")
    card(page.locator("#recalled"), markup).click()
    for part in (".account", ".prompt", ".failure", "[data-moment=failure] .row"):
        expect(page.locator(part)).to_contain_text(markup)
    assert page.locator(".columns :is(img, i)").count() == 0
