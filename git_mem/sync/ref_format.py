"""Format 1 of a writer's ref: a chain of commits, whose flat tree gains a file of records each."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_mem.errors import GitError, InputError
from git_mem.git import history, objects
from git_mem.git.object_cache import ObjectCache, TreeEntry
from git_mem.store.validation import digest
from git_mem.text import one_line
from git_mem.workspace import Workspace

NAMESPACE = "refs/git-mem/"
FORMAT = 1
MOST_BYTES = 8 * 2**20  # of any object; the largest memory needs 6 MiB
MOST_LINES = 50_000
_USUAL_BYTES = 2**19
_REF = re.compile(rf"{NAMESPACE}v([1-9][0-9]{{0,5}})/[0-9A-Za-z_-]{{1,64}}")
_SUFFIX = ".jsonl"


class RawRecord(NamedTuple):
    file: str
    number: int
    content: bytes

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.number}"


def own_ref(workspace: Workspace) -> str:
    """Each pair of a clone and a store is a writer, so that a copy of either is a new one."""
    writer = digest(repr((workspace.clone.uid, workspace.store.home)))[:16]
    return f"{NAMESPACE}v{FORMAT}/{writer}"


def objection_to(ref: str) -> str | None:
    """Why a ref in the namespace is not to be fetched, if it is not."""
    match = _REF.fullmatch(ref)
    if not match:
        return "not named as a writer's ref is"
    if int(match[1]) > FORMAT:
        return f"it has format {match[1]}, and this git mem reads {FORMAT}; upgrade git mem"
    return None


def headers(cache: ObjectCache, tips: Iterable[str]) -> dict[str, tuple[str, int]]:
    """What `listing` has to know of each of these, from one call of git."""
    try:
        return objects.headers(cache, [name for tip in tips for name in _to_check(tip)])
    except GitError:
        return {}  # `listing` finds out whose fault it is


def _to_check(tip: str) -> dict[str, str]:
    return {tip: "commit", f"{tip}^{{tree}}": "tree"}


def listing(cache: ObjectCache, tip: str, known: Mapping[str, tuple[str, int]]) -> list[TreeEntry]:
    """What a ref's tree lists. Raises InputError if it cannot be a writer's."""
    try:
        for name, wanted in _to_check(tip).items():
            kind, size = known.get(name) or objects.headers(cache, [name]).get(name, ("", 0))
            if kind != wanted:
                raise InputError(f"it has no {wanted}")
            if size > MOST_BYTES:
                raise InputError(f"its {wanted} is larger than {MOST_BYTES // 2**20} MiB")
        entries = cache.entries(tip)
    except GitError as error:
        raise InputError(str(error)) from None
    if entries and not any(entry.name.endswith(_SUFFIX) for entry in entries):
        raise InputError("it holds no records")
    return entries


def author(cache: ObjectCache, tip: str) -> str:
    """Who last wrote to a ref, by their own account."""
    (commit,) = history.in_range(cache, [tip], ["--no-walk"])
    return one_line(commit.author, 60)


def objection_to_file(entry: TreeEntry) -> str | None:
    if not (entry.mode.startswith("100") and entry.name.endswith(_SUFFIX)):
        return "not a file of records"
    if entry.size > MOST_BYTES:
        return f"larger than {MOST_BYTES // 2**20} MiB"
    return None


def record_files(cache: ObjectCache, tip: str) -> list[TreeEntry]:
    return [entry for entry in cache.entries(tip) if not objection_to_file(entry)]


def read(cache: ObjectCache, files: Sequence[TreeEntry]) -> Iterator[tuple[TreeEntry, bytes]]:
    """The content of files that met no objection, with only a few in memory at once."""
    group: list[TreeEntry] = []
    size = 0
    for number, entry in enumerate(files, 1):
        group.append(entry)
        size += entry.size
        if size >= MOST_BYTES or number == len(files):
            contents = objects.contents(cache, [each.oid for each in group])
            for file, content in zip(group, contents, strict=True):
                yield file, content or b""
            group = []
            size = 0


def lines(entry: TreeEntry, content: bytes) -> list[RawRecord]:
    """Raises InputError for a file with too many."""
    if content.count(b"\n") > MOST_LINES:
        raise InputError(f"more than {MOST_LINES:,} lines")
    numbered = enumerate(io.BytesIO(content), 1)
    return [RawRecord(entry.name, n, row) for n, row in numbered if row.strip()]


def batches(cache: ObjectCache, tip: str) -> Iterator[list[RawRecord]]:
    """The lines of each of a ref's files that can be read."""
    for entry, content in read(cache, record_files(cache, tip)):
        with suppress(InputError):
            yield lines(entry, content)


def write(
    workspace: Workspace,
    cache: ObjectCache,
    rows: Iterable[bytes],
    parent: str | None,
    trailers: str,
) -> str:
    """Commit the lines `rows` on top of `parent`'s. Returns the new tip."""
    entries = record_files(cache, parent) if parent else []
    taken = {entry.name for entry in entries}
    numbered = (f"{number:08}{_SUFFIX}" for number in itertools.count(len(entries) + 1))
    names = (name for name in numbered if name not in taken)
    for content in _in_files(rows):
        entries.append(cache.write_file(next(names), content))
    email = workspace.settings.get("user.email") or "git-mem@invalid"
    message = f"Share memories\n\n{trailers}"
    return cache.commit(entries, parent, message, workspace.author or "git mem", email)


def _in_files(rows: Iterable[bytes]) -> Iterator[bytes]:
    content = bytearray()
    for row in rows:
        if content and len(content) + len(row) > _USUAL_BYTES:
            yield bytes(content)
            content.clear()
        content += row
    if content:
        yield bytes(content)
