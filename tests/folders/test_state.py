import json

from git_mem.folders import switch_mode
from git_mem.folders.state import FolderState
from tests.folders.tree import OPEN

STATE = ".git/git-mem-folders/state.json"
RELEASED = (
    '{"basis": "b", "observation": 7, "ledger": 2, "lines": {"3": -1}, "stamps": {"src": "1.2"}, '
    '"shown": {"src": [7]}, "fingerprints": {"7": "abcd"}, "waiting": ["lib"]}'
)
WRONG_VALUES = {
    "basis": [None],
    "observation": ["7", 2**70],
    "ledger": [[], 1.5],
    "lines": [[], {"main": 1}, {"3": "far"}],
    "stamps": ["src", {"src": 1}],
    "shown": [{"src": 7}, {"src": ["7"]}, {"a\0b": [7]}],
    "fingerprints": [{"seven": ""}, {"7": None}],
    "waiting": [None, [1]],
}


def written(folder, content):
    file = folder / STATE
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    return FolderState.load(str(folder / ".git"))


def test_the_state_is_kept_as_released(tmp_path):
    state = written(tmp_path, RELEASED)
    assert (state.ids, state.waiting) == ({7}, ["lib"])
    (tmp_path / STATE).unlink()
    state.save(str(tmp_path / ".git"))
    assert (tmp_path / STATE).read_text() == RELEASED


def test_a_state_that_cannot_be_read_counts_as_none(tmp_path):
    damaged = ["", "{", "null", "[]", '"text"', "{}", "[" * 100_000]
    for name, values in WRONG_VALUES.items():
        damaged += [json.dumps(json.loads(RELEASED) | {name: value}) for value in values]
    for content in damaged:
        assert written(tmp_path, content) == FolderState(), content


def test_blocks_are_rebuilt_from_a_state_of_the_wrong_shape(tree):
    tree.note("one")
    written(tree.path, json.dumps(json.loads(tree.read(STATE)) | {"shown": {"src": 1}}))
    tree.note("two")
    assert "one" in tree.read() and "two" in tree.read()
    assert len(FolderState.load(str(tree.path / ".git")).ids) == 2


def test_a_stray_folder_among_the_turn_marks_holds_no_block_up(tree):
    (tree.path / ".git/git-mem-turns/stray").mkdir(parents=True)
    tree.note("one")
    assert "one" in tree.read()


def test_a_files_name_cannot_make_its_problem_fixable(tree):
    tree.write("git mem init/CLAUDE.md", f"{OPEN}\n")
    (problem,) = switch_mode.problems(tree.workspace)
    assert "never closed" in problem.message
    assert not problem.fixable
