"""Why code is as it is: from a line to its commit, and from there to the branch that made it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

from git_mem.api import targets
from git_mem.api.targets import Span
from git_mem.errors import GitError, NotFoundError, NotSetUpError
from git_mem.explain.line_history import LineHistory
from git_mem.explain.origins import Origin, commit_json, draft_of, trace
from git_mem.frozen import Frozen, replace
from git_mem.git import blame, objects
from git_mem.git.blame import Blamed
from git_mem.model import Draft, Fate, Filters, Memory, Ref, fate_json
from git_mem.redact import redact
from git_mem.search import terms
from git_mem.store import word_matches
from git_mem.text import storable
from git_mem.view import View
from git_mem.workspace import Workspace

_MOST_ORIGINS = 3
_MOST_NOTES = 200
_FEW_NOTES = 3


class Explanation(Frozen):
    path: str
    span: Span | None
    text: str | None  # of the first line asked about
    uncommitted: int  # how many of the lines
    origins: Sequence[Origin]  # the commits that wrote the most of them
    memories: Sequence[Memory]  # the file's others; for lines, only the notes that bear on them
    fates: Mapping[Ref, Fate]  # of those of them whose branch was left
    earlier: Sequence[Draft] = ()  # for one line, the commits that worded it before, newest first
    passed: Sequence[Draft] = ()  # those that only reformatted or moved the lines

    def as_json(self) -> dict[str, object]:
        first, last = self.span or (None, None)
        return {
            "path": self.path,
            "line": first,
            "last_line": last,
            "text": self.text,
            "uncommitted_lines": self.uncommitted,
            "origins": [origin.as_json() for origin in self.origins],
            "earlier": [commit_json(commit) for commit in self.earlier],
            "reformatted": [commit_json(commit) for commit in self.passed],
            "memories": [m.as_json() | fate_json(self.fates.get(m.ref)) for m in self.memories],
        }


def why(view: View, target: str, *, start: str | None = None, limit: int = 20) -> Explanation:
    """Explain `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as typed in the folder `start`."""
    workspace = view.workspace
    if workspace is None:
        raise NotSetUpError("why needs a repository; run it inside one")
    path, span = targets.parse(workspace.repo, target, start or os.getcwd())
    view = view.with_dead_ends()
    repo = workspace.repo
    present = _blame(workspace, path, span)
    history = LineHistory(repo, workspace.settings)
    blamed = history.as_written(present)
    written = Counter(line.commit for line in blamed if line.commit)
    passed = [draft_of(repo, commit) for commit in history.passed if commit not in written]
    earlier = history.before(blamed[0]) if span and len(blamed) == 1 else []
    origins: list[Origin] = []
    shown: set[Ref] = set()
    for commit, _ in written.most_common(_MOST_ORIGINS):
        origin = trace(workspace, [line for line in blamed if line.commit == commit], shown)
        branches = [replace(each, notes=view.judged(each.notes)) for each in origin.branches]
        origins.append(replace(origin, branches=branches))
        shown.update(memory.ref for memory in origin.memories)
    if span:
        bearing = _notes_bearing_on(view, path, [line.text for line in present], shown)
        about_file = list(dict.fromkeys([*_turns_behind(view, origins), *bearing]))
    else:
        about_file = _memories_about(view, path, limit + len(shown))
    others = [memory for memory in about_file if memory.ref not in shown]
    if not (blamed or others or os.path.lexists(os.path.join(repo.root, path))):
        raise NotFoundError(f"there is no file {path}, nor any memory of one; check the path")
    text = redact(present[0].text.strip()) if span else None
    uncommitted = len(blamed) - written.total()
    fates = view.fates_of(others[:limit])
    commits = [draft_of(repo, line.commit) for line in earlier if line.commit]
    return Explanation(
        path, span, text, uncommitted, origins, others[:limit], fates, commits, passed
    )


def _blame(workspace: Workspace, path: str, span: Span | None) -> list[Blamed]:
    repo = workspace.repo
    file = os.path.join(repo.root, path)
    if not os.path.isfile(file):
        return []
    with open(file, "rb") as opened:
        rows = opened.readlines()
    first, last = span or (1, len(rows))
    if not rows:
        return []
    last = min(last, len(rows))
    try:
        return blame.lines(repo, workspace.settings, path, [(first, last)] if span else [])
    except GitError:
        # Git refuses to blame a file that is not committed yet.
        head = repo.resolve()
        if head and objects.entries(repo, head, [path]):
            raise
    return [
        Blamed(number, rows[number - 1].decode(errors="replace"), None, number, path)
        for number in range(first, last + 1)
    ]


def _turns_behind(view: View, origins: Sequence[Origin]) -> list[Memory]:
    """The turns that made these commits, and are shown in place of their memories."""
    refs = []
    for origin in origins:
        for memory in origin.commit_memories:
            if memory.superseded_by:
                refs.append(Ref.of(memory.superseded_by))
    return view.judged(view.recent(Filters(only=tuple(refs)), len(refs)))


def _notes_bearing_on(view: View, path: str, lines: list[str], shown: set[Ref]) -> list[Memory]:
    """The file's notes that share a word with the lines, and its gotchas. Of a few, all."""
    about = Filters(files=(storable(path),), commits=False)
    notes = [note for note in view.recent(about, _MOST_NOTES) if note.ref not in shown]
    in_path = terms.telling(path)
    words = [word for word in terms.telling(" ".join(lines)) if len(word) > 2]
    texts = [f"{note.title} {note.body}" for note in notes]
    shared = word_matches.among(texts, [word for word in words if word not in in_path])
    holders = Counter(word for its_words in shared for word in its_words)
    bearing = {}
    for note, its_words in zip(notes, shared, strict=True):
        # A word that most of the notes have tells none of them apart.
        rare = [word for word in its_words if holders[word] <= max(len(notes) / 3, _FEW_NOTES)]
        bearing[note.ref] = sum(1 / holders[word] for word in rare)
    kept = [note for note in notes if bearing[note.ref]]
    rest = [note for note in notes if not bearing[note.ref]]
    if len(notes) > _FEW_NOTES:
        rest = [note for note in rest if note.pinned or "gotcha" in note.concepts]
    kept = view.judged(kept)
    kept.sort(key=lambda note: (note.stale, -bearing[note.ref]))
    return [*kept, *view.judged(rest[:_FEW_NOTES])]


def _memories_about(view: View, path: str, limit: int) -> list[Memory]:
    """What people and agents noted comes before commits, which `git log` can show."""
    files = (storable(path),)
    notes = view.recent(Filters(files=files, summaries=True, commits=False), limit)
    notes = sorted(view.judged(notes), key=lambda memory: memory.stale)
    return list(dict.fromkeys([*notes, *view.judged(view.recent(Filters(files=files), limit))]))
