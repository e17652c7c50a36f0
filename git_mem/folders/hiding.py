"""What git is shown of a context file: never a generated line that it has not got already. Pure."""

import re

from git_mem.folders import blocks
from git_mem.text import encoding as encoding_of

# The lines that `block_text` writes. Nobody types those in _TELLING.
_TELLING = (
    r"\| *#\d+ *\| *\d\d:\d\d *\|.*\| *~\d+ *\|",
    rf"{re.escape(blocks.SIGNATURE)} For the detail, run `git mem show ID`\.",
)
_FRAME = (
    rf"</?{blocks.TAG}>",
    "@AGENTS\\.md",
    "## Recently learned here",
    r"### \d{4}-\d\d-\d\d",
    r"\| *ID *\| *UTC *\| *Type *\| *Title *\| *Tokens *\|",
    r"\|(?: *-+ *\|){5}",
)
_END = r"[ \t]*(?:\r?\n|\Z)"
_LINE = rf"[ \t]*(?:{'|'.join(_TELLING + _FRAME)}){_END}"
_RUN = rf"(?m)^{_LINE}(?:(?:[ \t]*\r?\n)*{_LINE})*"


def shown_to_git(data: bytes, staged: bytes) -> bytes:
    """`staged` is the index's version. A file that is only a block is shown as empty."""
    try:
        if not blocks.holds(staged):
            return blocks.remove(data) or b""
        # A branch has committed a block, and hiding that would make the file look modified.
        committed = blocks.body(staged)
        if not blocks.holds(data) or blocks.body(data) == committed:
            return data
        return blocks.write(data, committed)
    except blocks.BlockError:
        return _without_remains(data, staged)


def _without_remains(data: bytes, staged: bytes) -> bytes:
    """Where the tags do not say which lines are ours, their shape still does."""
    encoding = encoding_of(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = data.decode(encoding, errors)
    known = staged.decode(encoding, errors).replace("\r", "")

    def unless_ours(run: re.Match[str]) -> str:
        is_ours = re.search("|".join(_TELLING), run[0])
        return "" if is_ours and run[0].replace("\r", "") not in known else run[0]

    cleaned = re.sub(_RUN, unless_ours, text)
    return data if cleaned == text else cleaned.encode(encoding, errors)
