"""Memories as Markdown notes: one document, or a folder with a note for each."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from git_mem import files, markdown
from git_mem.corpus.values import Corpus
from git_mem.errors import InputError
from git_mem.model import Memory

_PROPERTIES = ("ref", "uid", "type", "created_at", "project", "commit", "author", "concepts")


def document(corpus: Corpus, memories: Sequence[Memory]) -> str:
    blocks = [f"# {markdown.inline(corpus.name)}", markdown.inline(corpus.description)]
    for memory in memories:
        facts = (
            f"`{memory.ref}`",
            markdown.inline(memory.type),
            memory.created_at[:10],
            markdown.inline(memory.project),
        )
        blocks += [f"## {markdown.inline(memory.title)}", " · ".join(facts), *_body(memory)]
    return _joined(blocks)


def write(memories: Sequence[Memory], folder: Path, *, force: bool) -> list[Path]:
    """A note that differs from ours may have been edited, so only `force` replaces it."""
    notes = {folder / _file_name(memory): _note(memory).encode() for memory in memories}
    for path, text in notes.items():
        if not force and path.exists() and path.read_bytes() != text:
            raise InputError(f"{path} exists and differs; choose another folder, or pass --force")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in notes.items():
        files.replace(str(path), text)
    return list(notes)


def _file_name(memory: Memory) -> str:
    words = "-".join(re.findall(r"[^\W_]+", memory.title.lower()))[:50]
    return f"{memory.ref.lstrip('#')}-{words}".rstrip("-") + ".md"


def _note(memory: Memory) -> str:
    record = memory.as_json()
    # JSON values are valid YAML, whatever they hold.
    rows = [f"{name}: {json.dumps(record[name])}" for name in _PROPERTIES if record[name]]
    front = "\n".join(["---", *rows, "---"])
    return _joined([front, f"# {markdown.inline(memory.title)}", *_body(memory)])


def _body(memory: Memory) -> list[str]:
    blocks = [
        markdown.inline(memory.subtitle),
        markdown.paragraphs(memory.narrative),
        "\n".join(f"- {markdown.inline(fact)}" for fact in memory.facts),
    ]
    labelled = {
        "Request": memory.request,
        "Investigated": memory.investigated,
        "Learned": memory.learned,
        "Completed": memory.completed,
        "Next steps": memory.next_steps,
        "Stale": memory.stale_reason,
    }
    for label, text in labelled.items():
        if text:
            blocks.append(f"**{label}:** {markdown.paragraphs(text)}")
    if memory.files:
        paths = ", ".join(markdown.code(path) for path in memory.files)
        blocks.append(f"**Files:** {paths}")
    return blocks


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(block for block in blocks if block) + "\n"
