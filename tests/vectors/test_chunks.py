from hypothesis import given, settings
from hypothesis import strategies as st

from git_mem.model import Draft
from git_mem.vectors import chunks

prose = st.lists(
    st.sampled_from(["word ", "End. ", "\n", "用户" * 90, "。", "x" * 700]), max_size=40
)


@settings(deadline=None, database=None)
@given(prose.map("".join))
def test_chunks_are_small_and_between_them_hold_all_of_the_text(narrative):
    parts = [text.partition("\n") for text in chunks.of(Draft(title="T", narrative=narrative))]
    assert {heading for heading, _, _ in parts} == {"T"}
    assert all(len(passage.encode()) <= chunks.CHUNK_BYTES for _, _, passage in parts)
    assert "".join("".join(p for _, _, p in parts).split()) == "".join(narrative.split())


def test_the_end_of_a_long_title_is_embedded():
    assert "walrus" in chunks.of(Draft(title="word " * 300 + "walrus"))[-1]
