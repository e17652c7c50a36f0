"""Memories as Markdown notes: one document, or a folder with a note for each."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from git_mem import files, markdown
from git_mem.corpus.storage import Corpus
from git_mem.errors import InputError
from git_mem.model import SUMMARY_FIELDS, Memory

_PROPERTIES = ("ref", "uid", "type", "created_at", "project", "commit", "author", "concepts")


def document(corpus: Corpus, memories: Sequence[Memory]) -> str:
    blocks = [f"# {markdown.inline(corpus.name)}", markdown.inline(corpus.description)]
    for memory in memories:
        facts = (
            markdown.inline(memory.type),
            memory.created_at[:10],
            markdown.inline(memory.project),
        )
        heading = f"## {markdown.inline(memory.title)}"
        blocks += [heading, " · ".join([f"`{memory.ref}`", *facts]), *_body(memory)]
    return _joined(blocks)


def write(memories: Sequence[Memory], folder: Path, *, force: bool) -> list[Path]:
    """A note that differs from ours may have been edited, so only `force` replaces it."""
    notes = {folder / _file_name(memory): _note(memory).encode() for memory in memories}
    edited = [path for path, text in notes.items() if path.exists() and path.read_bytes() != text]
    if edited and not force:
        raise InputError(f"{edited[0]} exists and differs; choose another folder, or pass --force")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in notes.items():
        files.replace(str(path), text)
    return list(notes)


def _file_name(memory: Memory) -> str:
    words = "-".join(re.findall(r"[^\W_]+", memory.title.lower()))[:50]
    return f"{str(memory.ref).lstrip('#')}-{words}".rstrip("-") + ".md"


def _note(memory: Memory) -> str:
    record = memory.as_json()
    # JSON values are valid YAML, whatever they hold.
    rows = [f"{name}: {json.dumps(record[name])}" for name in _PROPERTIES if record[name]]
    front = "\n".join(["---", *rows, "---"])
    return _joined([front, f"# {markdown.inline(memory.title)}", *_body(memory)])


def _body(memory: Memory) -> list[str]:
    labelled = {
        name.replace("_", " ").capitalize(): getattr(memory, name) for name in SUMMARY_FIELDS
    }
    labelled["Stale"] = memory.stale_reason
    paths = ", ".join(markdown.code(path) for path in memory.files)
    return [
        markdown.inline(memory.subtitle),
        markdown.paragraphs(memory.narrative),
        "\n".join(f"- {markdown.inline(fact)}" for fact in memory.facts),
        *(f"**{label}:** {markdown.paragraphs(text)}" for label, text in labelled.items() if text),
        paths and f"**Files:** {paths}",
    ]


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
