import pytest

from git_mem.instructions.holding import Instructions
from git_mem.model import LESSON, NOTE, Memory

RULE = "Always use yarn to install packages"


def holds(document, title=RULE, body="", kind=NOTE):
    fields = dict.fromkeys(Memory._required) | {"title": title, "narrative": body, "kind": kind}
    return Instructions([document]).hold(Memory(**fields))


@pytest.mark.parametrize(
    "document",
    [
        "Use yarn to install packages",
        "# Tools\nBe brief. You must use `yarn` to\r\ninstall the packages! Thanks.",
        "Rules:\n\n1. **Tools:** use **yarn** to install packages.\n2. Be brief.",
        "## Don't\n- Guess\n## Do\n- IMPORTANT: use yarn to install packages",
    ],
)
def test_a_rule_is_held_in_any_markup(document):
    assert holds(document)


@pytest.mark.parametrize(
    "document",
    [
        "Never use yarn to install packages.",
        "Use pnpm to install packages.",
        "In legacy/, use yarn to install packages.",
        "Use yarn to install packages\nonly on Windows.",
        "<!-- Use yarn to install packages. -->",
        "~~Use yarn to install packages.~~",
        "```\nUse yarn to install packages.\n```",
        "## Common mistakes\n\n- Use yarn to install packages",
        "Do not:\n\n- Use yarn to install packages",
        "Bad: use yarn to install packages",
        "| #1 | Use yarn to install packages |",
    ],
)
def test_its_words_alone_do_not_hold_it(document):
    assert not holds(document)


def test_signs_and_order_count_in_any_language():
    assert not holds("Keep depth > 3.", "Keep depth < 3")
    assert not holds("Write it in C.", "Write it in C++")
    assert not holds("Use yarn, not pnpm.", "Use pnpm, not yarn")
    assert holds("価格は整数で保存する。丁寧に。", "価格は整数で保存する")


def test_a_note_is_held_only_with_all_its_text_and_a_lesson_by_its_title():
    body = "Lock files differ.\n```\nyarn --frozen\n```"
    assert not holds(f"{RULE}. Lock files differ.\n```\nyarn\n```", body=body)
    assert holds(f"{RULE}. {body}", body=body) and holds(RULE, body=body, kind=LESSON)
