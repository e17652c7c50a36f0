from git_mem.git import gitdir
from tests.sandbox import Repo


def test_the_stamp_changes_whenever_a_ref_does_and_not_otherwise(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    stamps = [gitdir.ref_stamp(str(repo.path / ".git"))]
    for command in (
        ("branch", "team/deep/a"),
        ("commit", "-q", "--allow-empty", "-m", "More"),
        ("branch", "-f", "team/deep/a"),
        ("update-ref", "refs/remotes/origin/main", "HEAD"),
        ("pack-refs", "--all"),
        ("branch", "-D", "team/deep/a"),
        ("status",),
    ):
        repo.git(*command)
        stamps.append(gitdir.ref_stamp(str(repo.path / ".git")))
    assert len(set(stamps)) == len(stamps) - 1
    assert stamps[-1] == stamps[-2]
