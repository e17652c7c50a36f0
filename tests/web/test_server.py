import os
import signal
import stat
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from git_mem import worker
from git_mem.web.server import default_port
from tests.sandbox import Repo
from tests.web.serving import PATIENCE

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_with_a_stream_open_and_a_request_stuck(repo, serve, stop):
    server = serve(repo.path)
    with (
        worker.holding_worker_lock(os.environ["GIT_MEM_HOME"]),
        server.stream() as events,
        server.asked("POST", "/api/pending-queue/process"),
    ):
        assert server.get(f"/api/health?token={server.token}")["status"] == "ok"
        server.process.send_signal(stop)
        output = server.process.communicate(timeout=PATIENCE)
        assert {name for name, _ in events} <= {"change"}
    assert server.process.returncode == 0
    assert output == ("", "git mem: serving the viewer; press Ctrl-C to stop\n")


def test_a_busy_port_is_named_with_the_remedy(serve, tmp_path):
    port = serve(tmp_path).port
    said = Repo(tmp_path).refusal("serve", "--port", port)
    assert f"port {port} is in use" in said and "--port" in said


def test_each_start_has_its_own_token_on_loopback(serve, tmp_path):
    first, second = serve(tmp_path), serve(tmp_path)
    assert urlsplit(first.url).hostname == "127.0.0.1"
    assert first.token != second.token


def test_each_user_keeps_a_default_port_of_their_own(monkeypatch):
    ports = []
    for home in ("/home/one", "/home/two", "/home/one"):
        monkeypatch.setenv("HOME", home)
        ports.append(default_port())
    assert ports[0] == ports[2] != ports[1]


def test_the_browser_is_not_given_the_token_as_an_argument(serve, tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nprint(*sys.argv[1:])\n")
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    server = serve(tmp_path, "--open")
    arguments = server.process.stdout.readline().strip()
    assert server.token not in arguments
    redirect = Path(url2pathname(urlsplit(arguments).path))
    assert server.url in redirect.read_text()
    assert stat.S_IMODE(redirect.stat().st_mode) == 0o600
    server.process.terminate()
    server.process.wait(PATIENCE)
    assert not redirect.exists()


def test_a_store_that_only_the_repository_names_outlives_it(tmp_path, serve, monkeypatch):
    repo = Repo.create(tmp_path / "shop").init()
    repo.add("Kept")
    monkeypatch.delenv("GIT_MEM_HOME")
    server = serve(repo.path)
    repo.path.rename(tmp_path / "moved")
    assert [memory["title"] for memory in server.get("/api/observations")["items"]] == ["Kept"]
