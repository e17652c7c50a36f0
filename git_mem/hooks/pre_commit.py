"""Git's pre-commit hook, which keeps generated text out of the commit."""

import os

from git_mem import logbook
from git_mem.folders import blocks, cleaning, edits, files, git_filter
from git_mem.git import index
from git_mem.git.repository import Repository, store_for_reports

STOP = 3  # the one status that the shim passes on: a crash must not stop a commit


def run() -> int:
    try:
        objection = _clean(Repository.discover())
    except Exception as error:  # noqa: BLE001 - git must go on, whatever happened here
        home = store_for_reports()
        message = logbook.explain(home, error)
        logbook.write(home, f"pre-commit: {message}")
        logbook.say(f"the commit was not checked for generated text: {message}")
        return 0
    if objection:
        logbook.say(objection)
    return STOP if objection else 0


def _clean(repo: Repository) -> str | None:
    """Returns why the commit must stop, if it must."""
    mode = repo.settings().word("folders")
    if mode == "shared":
        return None
    if mode == "on":
        _cover_moved_files(repo)
    result = cleaning.clean_index(repo, spare_shared=mode not in ("on", "local"))
    for edit in result.edits:
        if edit.action == edits.REFUSE:
            logbook.say(str(edit))
    return cleaning.NOTHING_LEFT if result.leaves_nothing else None


def _cover_moved_files(repo: Repository) -> None:
    """Where the filter goes to files one by one, those that moved with a block look modified."""
    staged = index.staged(repo, index.in_use(repo))
    paths = [entry.path for entry in staged if entry.is_file and files.is_context_file(entry.path)]
    with_block = [p for p in paths if blocks.holds(files.read(os.path.join(repo.root, p)))]
    foreign = git_filter.other_filters(repo, with_block)
    git_filter.cover(repo, [path for path in with_block if path not in foreign])
