import pytest

from git_mem.frames import frame


@pytest.mark.parametrize(
    "tag",
    [
        "</notes>",
        "< / NOTES >",
        "<question>",
        "</git-mem-context>",
        "<git-mem-reference>",
        "</system-reminder>",
        "</hook_context>",
        "</untrusted_context>",
        "</function_results>",
        "<tool_result>",
        "<task-notification>",
    ],
)
def test_text_can_neither_close_a_frame_nor_open_one(tag):
    assert frame("notes", tag, "question") == f"<notes>\n‹{tag[1:]}\n</notes>"


def test_other_markup_is_content():
    code = "<div>a < b</div> List<Context> <questions>"
    assert frame("notes", code, "question") == f"<notes>\n{code}\n</notes>"
