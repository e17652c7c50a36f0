"""Projects that share a remote stay apart, and clones of one project meet."""

import pytest

from tests.sandbox import Repo
from tests.sync.team import Hub, Mate, record, sync_all

pytestmark = pytest.mark.slow


@pytest.fixture
def notes(ana, tmp_path):
    """A remote for memories only, to which ana has sent one."""
    ana.git("init", "-q", "--bare", tmp_path / "notes.git")
    ana.git("remote", "add", "notes", tmp_path / "notes.git")
    ana.note("From ana")
    ana.sync("notes")
    return Hub(tmp_path / "notes.git")


def member(hub, notes, name, *options, store=None):
    mate = Mate.join(hub, name, *options, store=store)
    mate.git("remote", "add", "notes", notes.path)
    mate.note(f"From {name}")
    return mate


def unrelated(folder, name):
    seed = Repo.create(folder / "seed")
    seed.git("commit", "-q", "--amend", "-m", "Another beginning")
    return Hub(seed.clone(folder / f"{name}.git", "--bare").path)


def fork(hub, name):
    return Hub(hub.clone(hub.path.parent / f"{name}.git", "--bare").path)


def meet(one, other):
    for mate in (other, one):
        mate.sync("notes")
    theirs, ours = f"From {other.path.name}", f"From {one.path.name}"
    assert (theirs in one.sees()) == (ours in other.sees())
    return theirs in one.sees()


def advance(mate):
    mate.commit("more.txt")
    mate.git("push", "-q")


def test_another_project_stays_apart_even_with_the_same_name(ana, notes, tmp_path):
    cat = member(unrelated(tmp_path / "elsewhere", "shop"), notes, "cat")
    assert not meet(ana, cat)
    result = cat.sync("notes")
    assert (result.other_projects, result.skipped) == ([ana.ref], [])


def test_a_shallow_clone_of_another_project_stays_apart(ana, notes, tmp_path):
    blog = unrelated(tmp_path / "elsewhere", "blog")
    advance(Mate.join(blog, "dan"))
    assert not meet(ana, member(blog, notes, "cat", "--depth=1"))


def test_a_fork_with_another_name_meets(hub, ana, notes):
    cat = member(fork(hub, "cats-store"), notes, "cat")
    advance(cat)
    assert meet(ana, cat)


def test_a_shallow_clone_meets_and_learns_enough_to_meet_a_fork(hub, ana, notes):
    dan = member(fork(hub, "dans-store"), notes, "dan")
    advance(dan)
    advance(ana)
    cat = member(hub, notes, "cat", "--depth=1")
    assert meet(ana, cat)
    assert meet(cat, dan)


def test_a_project_whose_history_was_rewritten_keeps_its_memories(hub, ana):
    ana.note("From ana")
    ana.sync()
    ana.git("commit", "-q", "--amend", "-m", "Without the large files")
    ana.git("push", "-qf")
    cat = Mate.join(hub, "cat")
    cat.sync()
    assert "From ana" in cat.sees()


def test_two_projects_of_one_store_stay_apart_though_they_began_alike(hub, ana, notes):
    blog = member(fork(hub, "blog"), notes, "cat", store=ana.path.with_suffix(".store"))
    assert not meet(ana, blog)


def test_a_name_parts_projects_that_began_alike_and_joins_ones_that_did_not(hub, ana, notes):
    cat = member(fork(hub, "blog"), notes, "cat")
    cat.git("config", "mem.syncName", "blog")
    assert not meet(ana, cat)
    ana.git("config", "mem.syncName", "blog")
    ana.sync("notes")
    assert meet(ana, cat)


def test_a_ref_that_names_no_project_goes_by_its_commits_on_a_shared_remote(ana, notes, tmp_path):
    cat = member(unrelated(tmp_path / "elsewhere", "blog"), notes, "cat")
    cat.sync("notes")
    notes.publish(record("From the first release", commit=ana.git("rev-parse", "HEAD")))
    for mate in (ana, cat):
        mate.sync("notes")
    assert "From the first release" in ana.sees()
    assert "From the first release" not in cat.sees()


def test_a_sync_with_nothing_new_moves_no_ref(hub, ana, ben):
    ana.note("From ana")
    sync_all(ana, ben)
    before = hub.git("rev-parse", ana.ref)
    ana.git("commit", "-q", "--allow-empty", "-m", "Unpushed")
    ana.sync()
    assert hub.git("rev-parse", ana.ref) == before
