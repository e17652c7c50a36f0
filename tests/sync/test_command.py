"""`git mem sync` as people run it, on a terminal and off one."""

import base64
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.sync.team import record
from tests.terminal import on_a_terminal

SYNC = ["mem", "sync"]


class Guarded(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'ana:made-up').decode()}":
            super().do_GET()
        else:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="shop"')
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def guarded_url(hub):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Guarded, directory=hub.path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_first_push_shows_what_leaves_and_asks_on_a_terminal(hub, ana):
    ana.note("First note")
    assert "First note" in on_a_terminal(ana, SYNC, ("[y/N]", "n\n"), status=1)
    assert hub.writers() == []

    on_a_terminal(ana, SYNC, ("[y/N]", "y\n"))
    ana.note("Second note")
    assert "[y/N]" not in on_a_terminal(ana, SYNC)
    assert "Second note" in hub.history()


def test_off_a_terminal_it_needs_yes_and_json_stays_json(hub, ana):
    ana.note("First note")
    hub.publish(record("theirs \x1b[2J", uid="theirs", author="Ben"), b"junk")
    assert "First note" in ana.mem("sync", "--dry-run")

    done = ana.run("git", "mem", "sync", "--json", "--yes")
    report = json.loads(done.stdout)
    assert report["sent"] == report["received"] == {"memories": 1, "changes": 0, "forgotten": 0}
    assert "First note" in done.stderr
    assert "skipped refs/git-mem/v1/other, 00000001.jsonl, line 2" in done.stderr
    assert "by Ben" in (log := ana.mem("log"))
    assert "\x1b" not in log


def test_a_password_is_asked_for_on_a_terminal_and_never_off_one(
    monkeypatch, hub, ana, guarded_url
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    hub.publish(record("guarded"))
    hub.git("update-server-info")
    ana.git("remote", "add", "guarded", guarded_url)
    ana.git("config", "mem.remote", "guarded")

    assert "cannot reach the remote guarded" in ana.refusal("sync", "--pull-only")
    login = [("Username", "ana\n"), ("Password", "made-up\n")]
    on_a_terminal(ana, [*SYNC, "--pull-only"], *login, *login)  # to list the refs, and to fetch
    assert ana.sees() == ["guarded"]


def test_an_unknown_remote_is_refused_with_the_known_ones(ana):
    assert "there is no remote nowhere; choose from origin" in ana.refusal("sync", "nowhere")


def test_a_first_push_off_a_terminal_is_refused_for_each_remote(hub, ana, tmp_path):
    ana.note("First note")
    assert "pass --yes" in ana.call("sync", stdin="y\n", check=False).stderr
    assert hub.writers() == []

    ana.mem("sync", "--yes")
    ana.note("Second note")
    assert "Sent 1 memory" in ana.mem("sync")
    ana.git("remote", "add", "other", hub.clone(tmp_path / "other.git", "--bare").path)
    assert "first push to other" in ana.call("sync", "other", check=False).stderr
