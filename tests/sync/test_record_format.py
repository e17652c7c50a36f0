import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import LAST_VERSION, TYPES, Adoption, Draft
from git_mem.store.registers import State
from git_mem.store.tombstones import Tombstone
from git_mem.store.validation import validate
from git_mem.sync import record_format
from git_mem.sync.record_format import LineOrigin, MemoryRecord, Pointer
from tests.sync.team import record

steady = settings(deadline=None, database=None, derandomize=True)
uids = st.text("0123456789abcdef", min_size=32, max_size=32)
words = st.text("abcé修-", min_size=1, max_size=8)
times = st.just("2026-03-01T10:00:00Z")
versions = st.integers(1, LAST_VERSION)
drafts = st.builds(
    Draft,
    uid=uids,
    title=st.text().map("Title {}".format),
    type=st.sampled_from([*TYPES, "summary"]),
    narrative=st.text(),
    learned=st.text(),
    facts=st.lists(st.text()).map(tuple),
    files_read=st.lists(words).map(tuple),
    created_at=times,
    author=words,
).map(validate)
adoptions = st.builds(Adoption, how=words, evidence=words, commit=st.none() | uids, at=times)
values = {
    "adopted": adoptions.map(record_format.adoption_value),
    "archived": times,
    "superseded": words,
    "dropped": st.just("true"),
}


def text_record(draft, **fields):
    return MemoryRecord(draft=draft, edition=record_format.edition(draft), **fields)


any_record = st.one_of(
    st.builds(
        text_record,
        draft=drafts,
        version=versions,
        line=st.none() | st.builds(LineOrigin, uid=uids, name=words),
    ),
    st.builds(Tombstone, uid=uids, fingerprint=st.none() | uids, commit=st.none() | uids),
    *(
        st.builds(Pointer, uids, st.just(kind), st.builds(State, versions, value | st.just("")))
        for kind, value in values.items()
    ),
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["uid", "name", "at", "commit", "how"]), inner)
    ),
    max_leaves=4,
)


@steady
@given(any_record)
def test_a_record_is_one_line_that_reads_back_the_same(original):
    line = record_format.encode(original)
    assert line.splitlines(keepends=True) == [line]
    assert record_format.decode(line) == original


@steady
@given(any_record, anything, st.data())
def test_any_value_in_any_field_is_refused_or_read_as_a_sound_record(original, value, data):
    fields = json.loads(record_format.encode(original))
    fields[data.draw(st.sampled_from(sorted(fields)))] = value
    with suppress(InputError):
        read = record_format.decode(json.dumps(fields).encode())
        assert record_format.decode(record_format.encode(read)) == read


@steady
@given(any_record, st.data())
def test_a_record_that_is_cut_short_is_refused(original, data):
    line = record_format.encode(original)
    with pytest.raises(InputError):
        record_format.decode(line[: data.draw(st.integers(0, len(line) - 2))])


@steady
@given(
    st.lists(st.builds(State, st.integers(1, 3), st.text("ab", max_size=1)), min_size=1),
    st.randoms(),
)
def test_the_same_state_wins_in_any_order(states, chance):
    shuffled = chance.sample(states, len(states))
    assert max(states, key=lambda s: s.rank) == max(shuffled, key=lambda s: s.rank)


def test_a_prompt_is_never_written_or_read():
    draft = validate(Draft(title="Done", type="summary", request="prompt", session="prompt"))
    assert b"prompt" not in record_format.encode(text_record(replace(draft, uid="u")))
    assert (
        record_format.decode(
            json.dumps(record("a", type="summary", request="p")).encode()
        ).draft.request
        == ""
    )


def test_a_line_that_an_editor_has_saved_reads_the_same():
    line = json.dumps(record("a")).encode()
    assert record_format.decode(b"\xef\xbb\xbf" + line + b"\r\n") == record_format.decode(line)


@pytest.mark.parametrize(
    "path",
    [
        "/etc/passwd",
        "../x",
        "a/../../x",
        "a\\..\\..\\x",
        "C:\\x",
        "c:x",
        "\\\\host\\x",
        "~/.ssh",
        " /x",
        ".git/hooks/x",
        "a/.GIT./config",
        ".<private>x</private>./y",
    ],
)
def test_a_path_outside_the_repository_is_refused(path):
    with pytest.raises(InputError, match="outside the repository"):
        record_format.decode(json.dumps(record("a", files_read=[path])).encode())


@pytest.mark.parametrize("path", ["src/a..b", ".github/ci.yml", "~$draft.docx", "app/[...id].js"])
def test_an_unusual_path_inside_the_repository_is_taken(path):
    assert record_format.is_inside(path)
