from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from git_mem import markdown
from git_mem.text import one_line

_reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_lightly = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
_MARKS = "a1 _*#<>&;[]()!|~-+=.\\\n"


@_lightly
@given(st.text(_MARKS, min_size=1).filter(str.strip))
@example("<script>x</script> ![a](b) &amp;")
@example("1. one")
@example("# #")
@example("#")
def test_text_renders_as_it_reads(text):
    for layout in ("{}", "- {}", "## {}"):
        (block,) = [t for t in _reader.parse(layout.format(markdown.inline(text))) if t.children]
        assert {token.type for token in block.children} == {"text"}
        assert "".join(token.content for token in block.children) == one_line(text)


@_lightly
@given(st.text("`\\<b> *"))
def test_backticks_never_let_markup_through(text):
    tokens = [child for t in _reader.parse(markdown.inline(text)) for child in t.children or []]
    assert {token.type for token in tokens} <= {"text", "code_inline"}


def test_code_and_identifiers_stay_readable():
    assert markdown.inline("Fix `a<b>` in snake_case") == "Fix `a<b>` in snake_case"
    assert _reader.renderInline(markdown.code("`a`")) == "<code>`a`</code>"


@_lightly
@given(st.lists(st.sampled_from(["`", "``", "\\", "<b>", "![a](b)", " ", "\n"])).map("".join))
def test_a_models_markdown_holds_no_html_or_images(text):
    html = _reader.render(markdown.inert(text))
    assert "<b>" not in html and "<img" not in html
