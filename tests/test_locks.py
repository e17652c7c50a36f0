import pytest

from git_mem.errors import StoreBusyError
from git_mem.locks import Lock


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
