import pytest

from git_mem import view
from git_mem.context import briefing
from git_mem.folders import refresh
from tests.capture.agent import enrolled, flush, no_worker  # noqa: F401
from tests.recall.conftest import Listener

PAY = """\
import gateway

def charge_with_backoff(order):
    attempts = 3
    return gateway.post("/charges", order.total)

def refund(order):
    return gateway.post("/refunds", order.total)
"""
BODY = "    attempts = 3\n"
FIX = '    key = make_key(order.id, "walrus", salt=order.created)\n'


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """What is told must not depend on how busy the machine is."""
    monkeypatch.setattr(briefing, "_JUDGING_SECONDS", 600)
    monkeypatch.setattr(refresh, "_JUDGING_SECONDS", 600)
    monkeypatch.setattr(view, "_JUDGING_SECONDS", 600)


@pytest.fixture
def pay(tmp_path):
    repo = enrolled(tmp_path / "shop")
    repo.git("config", "mem.recallTimeout", "60000")
    repo.commit("pay.py", PAY, "Add payments")
    return repo


def fix(repo, *, commit=True, session="s1"):
    """A turn that writes the line FIX."""
    agent = Listener(repo, session)
    agent.prompt("Walrus orders are charged twice, fix it")
    agent.replace(BODY, BODY + FIX, "pay.py")
    if commit:
        agent.run("git commit -qam 'Send a key with walrus charges'")
    agent.stop(
        "Walrus orders now send an idempotency key. Its `make_key` call repeats a charge safely."
    )
    flush(repo)


def review(repo):
    """A turn that only reads."""
    agent = Listener(repo)
    agent.prompt("Review how walrus refunds report their failures")
    agent.read("pay.py")
    agent.stop("Walrus refund failures are swallowed by the gateway wrapper, so nobody sees them.")
    flush(repo)


def change(repo, old, new, message=None, name="pay.py"):
    """Returns the commit's short id, if there is a `message` to commit with."""
    text = (repo.path / name).read_text()
    assert old in text
    repo.write(name, text.replace(old, new))
    return message and commit_all(repo, message)


def commit_all(repo, message):
    repo.git("add", "-A")
    repo.git("commit", "-qm", message)
    return repo.git("rev-parse", "--short=7", "HEAD")


def reason(repo, kind="turn"):
    """Why the one memory of this kind is stale, as `log` gives it here."""
    (memory,) = [each for each in repo.json("log") if each["kind"] == kind]
    assert memory["stale"] == bool(memory["stale_reason"])
    return memory["stale_reason"]
