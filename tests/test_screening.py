"""What sync would hold back reaches no file or text that is meant for other people."""

import pytest

from git_mem import MemError, Memories

STATED = [
    ["The admin password is sunflower"],
    ["Admin password", "-m", "sunflower"],
    ["Staging accounts", "-m", "| user | password |\n|---|---|\n| admin | sunflower |"],
]


@pytest.mark.parametrize("note", STATED)
def test_a_password_is_promoted_only_if_allowed(repo, note):
    added = repo.add(*note)
    file = repo.path / "AGENTS.md"

    refused = repo.call("promote", added["id"], check=False)
    assert refused.returncode == 1 and f"{added['ref']} may hold a credential" in refused.stderr
    with pytest.raises(MemError, match="may hold a credential"):
        Memories(repo.path).promote(added["id"])
    assert not file.exists() and "sunflower" not in refused.stdout + refused.stderr

    repo.mem("promote", added["id"], "--allow")
    assert "sunflower" in file.read_text()


@pytest.mark.parametrize("note", STATED)
def test_a_report_names_a_password_and_has_it_only_if_allowed(repo, note):
    added = repo.add(*note)
    repo.add("Prices went wrong", "-m", f"It began with {repo.git('rev-parse', 'HEAD')} on Monday.")

    done = repo.call("report")
    assert "Prices went wrong" in done.stdout and "sunflower" not in done.stdout + done.stderr
    assert f"may hold a credential: {added['ref']};" in done.stderr
    report = repo.json("report")
    assert report["held_back"] == [added["ref"]] and "sunflower" not in str(report)

    assert "sunflower" in repo.mem("report", "--allow", added["id"])


def test_release_notes_name_a_commit_that_has_no_memory(repo):
    repo.git("-c", "core.hooksPath=none", "commit", "--allow-empty", "-m", STATED[0][0])

    report = repo.json("report", "HEAD~..HEAD")

    assert "sunflower" not in str(report)
    assert "sunflower" in repo.mem("report", "HEAD~..HEAD", "--allow", *report["held_back"])


def test_a_shared_block_has_a_password_only_if_allowed(repo):
    repo.commit("src/pay.py", "pay = 1\n")
    repo.mem("init", "--folders=shared")
    added = repo.add(*STATED[0], "-f", "src/pay.py")
    repo.add("Prices are in cents", "-f", "src/pay.py")
    file = repo.path / "src/CLAUDE.md"

    assert f"may hold a credential: {added['ref']};" in repo.call("folders").stderr
    assert "Prices are in cents" in file.read_text() and "sunflower" not in file.read_text()

    repo.mem("folders", "--allow", added["id"])
    assert "sunflower" in file.read_text()
