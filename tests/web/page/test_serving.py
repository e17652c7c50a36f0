"""The page with a server of its own: merges, models, and starting and stopping."""

import sys

import pytest

from tests.web.page.parts import button, card, detail, titles

pytestmark = pytest.mark.full


def test_a_merge_shows_live_whether_it_was_made_here_or_only_fetched(
    hosted, serve, load, page, expect, tmp_path
):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    shop.feature("b")
    load(serve(tmp_path).url)
    expect(card(page, "note-a")).to_contain_text("on branch")
    forge.git("fetch", "-q")
    forge.squash("origin/a")
    forge.git("push", "-q")
    shop.git("fetch", "-q")
    expect(card(page, "note-a")).to_contain_text("merged → shop")

    card(page, "note-b").click()
    expect(detail(page)).to_contain_text("Yet to be seen on main")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge b", "b")
    expect(detail(page)).to_contain_text("Landed on main")
    expect(card(page, "note-b")).to_contain_text("shop/b")
    evidence = card(page, "note-b").get_by_text("merged → shop").get_attribute("title")
    assert shop.git("rev-parse", "HEAD")[:7] in evidence and "ancestry" in evidence


def test_open_leads_to_a_page_that_searches_by_meaning(repo, serve, page, expect, monkeypatch):
    repo.load({"title": "Login tokens expire too early"}, {"title": "Invoices are rounded"})
    repo.git("config", "mem.semantic", "true")
    repo.mem("index")
    launcher = repo.write("../browser", f"#!{sys.executable}\nimport sys\nprint(sys.argv[1])\n")
    launcher.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(launcher))
    server = serve(repo.path, "--open")
    page.goto(server.process.stdout.readline().strip(), wait_until="commit")
    expect(titles(page)).to_have_count(2)

    page.get_by_role("searchbox").fill("people get signed out")
    expect(titles(page)).to_have_text(["Login tokens expire too early"])
    button(page, "Filters").click()
    page.get_by_label("Search by").select_option("keyword")
    expect(page.locator("#feed")).to_contain_text("Nothing matches")


def test_an_empty_store_a_stopped_server_and_an_expired_link_say_what_to_do(
    serve, load, page, expect, tmp_path
):
    server = serve(tmp_path)
    load(server.url)
    expect(page.locator("#feed")).to_contain_text("git mem add")
    page.keyboard.press("b")
    expect(page.locator("#branches")).to_contain_text("No branch has memories yet")
    server.process.terminate()
    expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
    server.process.wait()

    serve(tmp_path, "--port", str(server.port))
    page.keyboard.press("m")
    expect(page.get_by_role("alert")).to_contain_text("This link has expired")
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("This link has expired")
    expect(page.locator("main")).to_contain_text("git mem serve --open")
