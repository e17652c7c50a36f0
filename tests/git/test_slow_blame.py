import pytest

from git_mem.git import blame
from git_mem.git.repository import Repository

pytestmark = pytest.mark.slow


def test_a_blame_that_runs_out_of_time_keeps_the_latest_commits(repo):
    repo.set_line(2, "old")
    repo.set_line(3, "STALL")
    repo.set_line(3, "newer")
    repo.set_line(4, "newest")
    (repo.path / ".git/info/attributes").write_text("app.txt diff=slow\n")
    repo.git("config", "diff.slow.textconv", 'f() { grep -q STALL "$1" && sleep 3; cat "$1"; }; f')

    found = blame.authors(Repository.discover(str(repo.path)), "app.txt", [(1, 5)], "2000-01-01", 2)

    assert {line: author.subject for line, author in found.items()} == {4: "Set line 4 to newest"}
