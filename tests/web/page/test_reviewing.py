import pytest

from tests.capture.agent import no_worker  # noqa: F401
from tests.review.teaching import SAID, TITLE, Teacher

pytestmark = pytest.mark.full


def test_each_item_is_settled_with_one_key_or_one_click(repo, serve, load, page, expect):
    repo.add("Use yarn to install <b>packages</b>", "--pin")
    repo.add("Use pnpm to install <b>packages</b>", "-m", "The lock file is pnpm's.")
    repo.add("Line seven must stay a number", "-f", "app.txt", "--pin")
    repo.commit("app.txt", "".join(f"row {n}\n" for n in range(100, 140)), "Renumber")
    with Teacher(repo) as teacher:
        teacher.lesson(user_said="we never mock the database here")
    load(serve(repo.path).url)
    page.keyboard.press("v")
    items = page.locator("#review .item")
    expect(items).to_have_count(3)
    expect(items.first).to_contain_text("Use yarn to install <b>packages</b>")
    expect(items.last).to_contain_text(SAID)
    page.keyboard.press("j")
    page.keyboard.press("2")
    expect(items).to_have_count(2)
    expect(items.first).to_be_focused()
    page.keyboard.press("a")
    expect(items).to_have_count(1)
    items.get_by_role("button", name="Pin").click()
    expect(page.locator("#review")).to_contain_text("Nothing waits for review")
    assert [pin["title"] for pin in repo.json("pin")] == ["Line seven must stay a number", TITLE]
