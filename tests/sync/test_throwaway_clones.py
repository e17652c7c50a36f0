"""A cloud agent's or a CI job's memories outlive its clone."""

import shutil

import pytest

from tests.sandbox import Repo
from tests.sync.branching import change_line, host, pull, push_branch, trunk_only  # noqa: F401
from tests.sync.team import Mate
from tests.test_manual import examples

# ruff: noqa: F811
pytestmark = pytest.mark.slow

WORK = """echo fixed >fix.txt; git add fix.txt; git commit -qm 'Fix it'
git mem add 'Found in the cloud'
git mem log >../seen.txt"""


@pytest.mark.usefixtures("real_processes")
@pytest.mark.parametrize("start", ["main", "gzip"])
def test_the_documented_recipe_works_in_a_bare_bones_clone(hub, host, ana, tmp_path, start):
    cy = trunk_only(hub)
    push_branch(ana)
    ana.sync(branch=True)
    host.move_on()
    job = Repo(tmp_path / "job")
    hub.git("clone", "-q", "--depth=1", f"--branch={start}", hub.path.as_uri(), job.path)
    job.git("switch", "-q", "--detach")
    job.git("branch", "-qD", start)
    before, after = [script for script in examples("sharing.md", "sh") if "$BRANCH" in script]
    branch = "agent/fix" if start == "main" else start
    nobody = tmp_path / "nobody"
    nobody.write_text("[user]\nuseConfigOnly = true\n")
    variables = {"BRANCH": branch, "GIT_CONFIG_GLOBAL": str(nobody)}
    variables["GIT_MEM_HOME"] = str(job.path / ".git" / "store")
    assert job.run("git", "var", "GIT_AUTHOR_IDENT", env=variables, check=False).returncode
    job.run("sh", "-ec", f"{before}\n{WORK}\n{after}", env=variables)
    assert ("Padding" in (tmp_path / "seen.txt").read_text()) == (start == "gzip")
    shutil.rmtree(job.path, ignore_errors=True)

    cy.sync()
    assert "Found in the cloud" not in cy.sees()
    host.land("squash", branch)
    pull(cy)
    assert cy.memory("Found in the cloud").author == "Cloud agent"
    assert "Found in the cloud" in cy.sees()


def test_a_clone_with_no_trunk_shares_its_own_commits_work(hub, host, ana, capsys):
    cy = trunk_only(hub)
    push_branch(ana)
    job = Mate.join(hub, "job", "--depth=1", "--branch=gzip")
    change_line(job, 12, "fixed")
    job.note("Found in the cloud")
    job.git("push", "-q")
    job.sync(branch=True), cy.sync()
    assert "lacks the commit where gzip left the trunk" in capsys.readouterr().err
    assert "Found in the cloud" not in cy.sees()
    assert "Allow padding" not in hub.history()  # it seems to add every file
    host.land("squash")
    pull(cy)
    assert "Found in the cloud" in cy.sees()


def test_a_note_from_a_clone_of_one_commit_lands_where_the_branch_is_known(hub, host, ana):
    push_branch(ana)
    job = Mate.join(hub, "job", "--depth=1", "--branch=gzip")
    job.note("Found in the cloud")
    job.sync(branch=True), ana.sync()
    assert "Found in the cloud" in ana.sees()
    host.land("squash")
    pull(ana)
    assert "Found in the cloud" in ana.sees()
