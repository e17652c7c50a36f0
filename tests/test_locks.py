import pytest

from git_mem import locks
from git_mem.errors import StoreBusyError
from git_mem.locks import Lock, PassingLock


def test_waiting_ends_with_a_message_that_says_what_for(tmp_path):
    path = str(tmp_path / "locks" / "sync.lock")
    other = Lock(path, "syncing", seconds=0.05)
    with Lock(path, "syncing"), pytest.raises(StoreBusyError, match="is still syncing"):
        other.acquire()
    assert not other.is_held()


def test_its_holder_may_enter_again_and_keeps_it_until_the_outer_block_ends(tmp_path):
    path = str(tmp_path / "lock")
    lock = Lock(path, "working")
    with lock:
        with lock:
            pass
        assert Lock(path, "working").is_held()


def test_a_passing_lock_leaves_no_file(tmp_path):
    path = str(tmp_path / "a.lock")
    with PassingLock(path, "working"):
        assert PassingLock(path, "working").is_held()
    assert list(tmp_path.glob("*.lock")) == []


def test_a_passing_lock_that_is_removed_as_it_is_taken_still_has_one_holder(tmp_path, monkeypatch):
    path = str(tmp_path / "a.lock")
    first, second = PassingLock(path, "working"), PassingLock(path, "working")
    first.acquire()

    def let_go_first(descriptor):
        monkeypatch.undo()
        first.release()
        locks._lock_without_waiting(descriptor)

    monkeypatch.setattr(locks, "_lock_without_waiting", let_go_first)
    with second:
        assert not first.try_acquire()
