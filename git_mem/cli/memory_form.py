"""A memory as text to edit: its title, its other fields, a blank line and its narrative. Pure."""

from git_mem.errors import InputError
from git_mem.model import LIST_FIELDS, SUMMARY_FIELDS, TYPES, FieldValue, Memory

_LABELS = {
    "type": "Type",
    "subtitle": "Subtitle",
    "concepts": "Concept",
    "files_modified": "File",
    "files_read": "Read",
    "facts": "Fact",
    "request": "Request",
    "investigated": "Investigated",
    "learned": "Learned",
    "completed": "Completed",
    "next_steps": "Next steps",
}
_NAMES = {label.lower(): name for name, label in _LABELS.items()}
_HELP = f"""\
# The first line is the title, and the narrative goes below these lines, after a blank one.
# Repeat Concept, File, Read or Fact to give several. A line that begins with | continues a field.
# Types: {", ".join(TYPES)}."""


def write(memory: Memory) -> str:
    rows = [memory.title]
    for name, label in _LABELS.items():
        value = getattr(memory, name)
        items = value if name in LIST_FIELDS else [value]
        if name in SUMMARY_FIELDS and not memory.ref.is_summary:
            continue
        for item in items or [""]:
            first, *more = item.split("\n")
            rows.append(f"{label}: {first}".rstrip())
            rows += [f"| {line}".rstrip() for line in more]
    return "\n".join([*rows, _HELP, "", memory.narrative, ""])


def changes(before: str, after: str) -> dict[str, FieldValue]:
    """The fields that differ between two forms. One with no fields at all leaves them alone."""
    old = _read(before)
    return {name: value for name, value in _read(after).items() if value != old[name]}


def _read(form: str) -> dict[str, FieldValue]:
    title, *rows = form.replace("\r\n", "\n").split("\n")
    end = next((number for number, row in enumerate(rows) if not row.strip()), len(rows))
    if _HELP in "\n".join(rows[end:]):
        raise InputError(f"line {end + 2} is blank, but the narrative goes below the # lines")
    fields: dict[str, FieldValue] = {"title": title, "narrative": "\n".join(rows[end:]).strip()}
    given = _fields(rows[:end])
    if given:
        for name in _LABELS:
            items = tuple(item.strip() for item in given.get(name, ()) if item.strip())
            fields[name] = items if name in LIST_FIELDS else "\n".join(items)
    return fields


def _fields(rows: list[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    items: list[str] = []
    for number, row in enumerate(rows, 2):
        label, colon, value = row.partition(":")
        if row.startswith("#"):
            continue
        if row.startswith("|") and items:
            items[-1] += "\n" + row[1:].removeprefix(" ")
        elif colon and label.lower() in _NAMES:
            items = given.setdefault(_NAMES[label.lower()], [])
            items.append(value)
        else:
            raise InputError(f"line {number} is no field; leave a blank line before the narrative")
    return given
