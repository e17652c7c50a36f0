"""The page is tested in headless Chromium, against the real server."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.sandbox import seal
from tests.web.page import shop as scene
from tests.web.serving import PATIENCE, serving

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# A toast fades after ten seconds, which a busy machine can spend between two steps of a test.
LASTING_TOASTS = """{
    const later = setTimeout;
    window.setTimeout = (then, delay) => (delay === 10000 ? 0 : later(then, delay));
}"""


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 1000)
    return expect


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Not for the session: while Playwright runs, no other test can start an event loop."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    # Chromium puts a socket in TMPDIR, and a test's own folder has too long a path for one.
    env = {"PATH": os.environ["PATH"], "HOME": tmp_path_factory.mktemp("browser"), "TMPDIR": "/tmp"}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, env=env)


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, breaks its policy, or asks another host for anything."""
    problems, addresses = [], []
    # The server is in UTC, which is most of a day behind.
    with browser.new_context(locale="en-US", timezone_id="Pacific/Chatham") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.add_init_script(LASTING_TOASTS)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
    assert [text for text in problems if not text.startswith("Failed to load resource")] == []
    assert all(url.startswith(("http://127.0.0.1:", "file:", "data:")) for url in addresses)


@pytest.fixture
def load(page, expect):
    def load_page(url):
        page.goto(url)
        expect(page.locator("#live")).to_have_text("Live")
        expect(page.locator("main[aria-busy]")).to_have_count(0)

    return load_page


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """The scene's repository, its server, its store, and a copy of that as it was at first."""
    folder = tmp_path_factory.mktemp("page")
    store, original = folder / "store", folder / "original.db"
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(folder, monkeypatch)
        repo = scene.build(folder)
        repo.mem("status")
        _copy(store / "memory.db", original)
        environment = dict(os.environ)
    with serving(repo.path, env=environment) as server:
        yield repo, server, store, original


@pytest.fixture
def shop(shared, monkeypatch):
    """The repository that `visit` shows. A test may change its memories, but not its branches."""
    repo, _, store, original = shared
    _copy(original, store / "memory.db")
    for name in ("conversations", "told"):
        shutil.rmtree(store / name, ignore_errors=True)
    monkeypatch.setenv("GIT_MEM_HOME", str(store))
    return repo


@pytest.fixture
def visit(shop, shared, load):
    return lambda state="": load(f"{shared[1].url}#{state}")


@pytest.fixture
def view(repo, serve, load):
    """Shows `repo` as it is by then, with vectors on, from a server of its own."""
    repo.git("config", "mem.recallTimeout", "60000")

    def show(state="", folder=None):
        repo.git("config", "--global", "mem.semantic", "true")
        repo.mem("index")
        server = serve(folder or repo.path)
        assert server.get("/api/search?q=anything")["mode"] == "hybrid"
        load(f"{server.url}#{state}")
        return server

    return show


def _copy(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)
