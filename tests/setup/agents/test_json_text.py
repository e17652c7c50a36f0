import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from git_mem.setup.agents import json_text

_words = st.text('ab/*"\\ \n,{é', max_size=4)
_values = st.recursive(
    st.none() | st.integers(2, 9) | _words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=3),
    max_leaves=8,
)
_objects = st.dictionaries(_words, _values, max_size=4)
_indents = st.sampled_from([None, 2, 4, "\t"])
_lightly = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))


@_lightly
@given(_objects, _objects, _indents, st.sampled_from(["", " // note", " /* , */"]))
def test_any_value_can_be_written_over_any_other(old, new, indent, comment):
    text = json.dumps(old, indent=indent).replace("\n", f"{comment}\n")
    assert json_text.parse(json_text.rewrite(text, new), comments=True) == new


@_lightly
@given(_objects, _values, _indents)
@example({"url": "https://example.com"}, None, None)
def test_adding_and_then_removing_gives_back_the_same_text(old, added, indent):
    text = json.dumps(old, indent=indent)
    assert json_text.rewrite(json_text.rewrite(text, old | {"ours": added}), old) == text


def test_additions_take_the_files_indentation_and_line_ends():
    text = '{\r\n\t"a": 1.50 // why\r\n}'
    assert json_text.rewrite(text, {"a": 1.5, "b": [2]}) == (
        '{\r\n\t"a": 1.50, // why\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'
    )


def test_comments_are_refused_where_the_client_refuses_them():
    with pytest.raises(ValueError, match="line 2"):
        json_text.parse('{\n// no\n"a": 1}', comments=False)


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "mcp": {\n  }\n}\n',
        '{\r\n  "mcp": { }\r\n}\r\n',
        '{"mcp": { }}',
        '{"mcp": {"a": [1,],},}',
        '{\n  "mcp": {\n    "a": ",}", // why, then\n  },\n}\n',
    ],
)
def test_empty_containers_and_last_commas_come_back_as_they_were(text):
    old = json_text.parse(text, comments=True, last_commas=True)
    new = {"mcp": old["mcp"] | {"ours": [1]}, "more": 2}
    changed = json_text.rewrite(text, new)

    assert json_text.parse(changed, comments=True, last_commas=True) == new
    assert json_text.rewrite(changed, old) == text
