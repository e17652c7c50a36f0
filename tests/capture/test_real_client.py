import pytest

from tests.capture.real_client import call, converse
from tests.sandbox import Repo

FIX = "Fixed the zebra crash"


@pytest.mark.full
def test_a_fix_made_in_a_worktree_reaches_the_trunks_agents_with_its_squash(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.commit("zebra.py", "STRIPES = 1\n")
    repo.init("--agent", "claude")
    file = str(repo.path / ".claude/worktrees/stripes/zebra.py")
    work = [
        call("Read", file_path=file),
        call("Edit", file_path=file, old_string="= 1", new_string="= 2"),
        call("Bash", command=f"git commit -qam '{FIX}'"),
    ]

    closing = f"{FIX}: the stripe count was off by one."
    converse(repo, "It crashes. Fix it.", work, closing, ["--worktree", "stripes"])
    (before,) = converse(repo, "Hello")
    assert "<git-mem-context>" in before
    assert FIX not in before

    repo.squash("worktree-stripes")
    search = call("mcp__git-mem__search", query="zebra stripe count")
    opening, after_search = converse(repo, "What do we know?", [search])
    assert FIX in opening
    assert after_search.count(FIX) > opening.count(FIX)

    (memory,) = (m for m in repo.json("log") if m["source"] == "claude")
    assert (memory["branch"], memory["files_modified"]) == ("worktree-stripes", ["zebra.py"])
    assert repo.json("import", "--from", "transcripts")["imported"] == 0
