import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_mem.neighbours import splices

BASE = [f"line {n}" for n in range(1, 21)]


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def changed(start, end, *new, base=BASE):
    return [*base[:start], *new, *base[end:]]


def meet(ours, theirs, our_base=BASE):
    return splices.meeting(
        splices.between(text(our_base), text(ours)),
        splices.between(text(BASE), text(theirs)),
        splices.between(text(BASE), text(our_base)),
    )


@given(*[st.lists(st.sampled_from("abcdefgh "), max_size=25)] * 2)
def test_the_splices_turn_the_old_lines_into_the_new(old, new):
    made = list(old)
    for splice in reversed(splices.between(text(old), text(new))):
        made[splice.start : splice.end] = new[splice.new_start : splice.new_end]
    assert made == new


@pytest.mark.parametrize("start", range(6, 14))
@pytest.mark.parametrize("length", [0, 2])
def test_changes_meet_exactly_when_git_would_report_a_conflict(tmp_path, start, length):
    ours, theirs = changed(9, 11, "ours"), changed(start, start + length, "theirs")
    for name, lines in (("ours", ours), ("base", BASE), ("theirs", theirs)):
        (tmp_path / name).write_bytes(text(lines))
    merged = subprocess.run(["git", "merge-file", "-q", "ours", "base", "theirs"], cwd=tmp_path)
    assert bool(meet(ours, theirs)) == bool(merged.returncode)


def test_their_lines_are_followed_through_what_has_changed_since_they_forked():
    newer = changed(0, 0, *"abcdef")
    theirs = changed(9, 10, "theirs")
    assert not meet(changed(9, 10, "ours", base=newer), theirs, newer)
    ((our, _),) = meet(changed(15, 16, "ours", base=newer), theirs, newer)
    assert our.lines == (16, 16)


def test_a_change_that_we_have_already_meets_nothing():
    theirs = changed(9, 10, "theirs")
    assert not meet(changed(9, 10, "ours"), theirs, theirs)


def test_line_endings_are_no_change():
    assert splices.between(b"a\nb\n", b"a\r\nb\r\n") == []


LONG = [f"line {n}" for n in range(1000)]


@given(st.lists(st.tuples(st.integers(0, 49), st.integers(0, 3), st.integers(1, 3)), max_size=6))
def test_distant_changes_in_a_long_file_are_each_found(edits):
    by_place = {20 * place: (removed, added) for place, removed, added in edits}
    new = LONG
    for start, (removed, added) in sorted(by_place.items(), reverse=True):
        new = changed(start, start + removed, *["new"] * added, base=new)
    found = splices.between(text(LONG), text(new))
    assert {s.start: (s.end - s.start, s.new_end - s.new_start) for s in found} == by_place


def test_a_passage_that_moved_from_the_middle_leaves_the_rest_unchanged():
    moved = ["first", *LONG[1:100], *LONG[490:530], *LONG[100:490], *LONG[530:-1], "last"]
    found = splices.between(text(LONG), text(moved))
    assert [(s.start, s.end) for s in found] == [(0, 1), (100, 100), (490, 530), (999, 1000)]
