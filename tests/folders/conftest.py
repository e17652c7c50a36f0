import pytest

from git_mem.workspace import Workspace
from tests.folders.tree import MINE, Tree
from tests.sandbox import empty_store


@pytest.fixture
def plain(tmp_path):
    """A repository without git mem. `src` has a tracked CLAUDE.md, and `lib` has none."""
    tree = Tree.create(tmp_path / "shop")
    tree.track({"src/CLAUDE.md": MINE, "src/a.py": "a\n", "lib/b.py": "b\n"})
    return tree


@pytest.fixture
def tree(plain):
    """The same in mode `on`, with no hooks."""
    empty_store()
    Workspace.enrol(str(plain.path))
    return plain.turn("on")


@pytest.fixture
def hooked(plain):
    """The same with hooks, and the memory `first` in the block of `src`."""
    empty_store()
    plain.init("--folders")
    plain.note("first")
    return plain
