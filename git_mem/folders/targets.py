"""What the disk and git say of some folders: which file may hold each one's block, or why none."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, replace

from git_mem.folders import blocks, exclusions, files, git_filter
from git_mem.folders.options import FolderOptions
from git_mem.git import index, objects, path_rules
from git_mem.git.repository import Repository

NO_PROJECT_FILES = "it holds no file of this repository"


@dataclass(frozen=True)
class ContextFile:
    path: str
    data: bytes | None = None  # None if there is no such file yet
    entry: index.IndexEntry | None = None
    is_committed: bool = False  # HEAD's version has a block, which is then the project's text
    other_filter: str | None = None


@dataclass(frozen=True)
class FolderTarget:
    folder: str
    target: ContextFile  # where the block belongs
    others: tuple[ContextFile, ...]  # the context files beside it
    objection: str | None  # why it cannot have one
    has_agents_file: bool


def find_targets(
    repo: Repository, options: FolderOptions, folders: Collection[str]
) -> list[FolderTarget]:
    """One site for each of `folders` that exists. The git processes are few, however many do."""
    real = sorted(folder for folder in folders if _is_real(repo, folder))
    if not real:
        return []
    listing = index.under(repo, real)
    paths = [f"{folder}/{name}" for folder in real for name in files.NAMES]
    found = context_files(repo, {path: listing.get(path) for path in paths})
    living = _living(repo, listing, found) & set(real)
    sites = [_site(repo, options, folder, found, living) for folder in real]
    targets = [site.target.path for site in sites if not site.objection]
    ignored = path_rules.ignored(repo, [*living, *targets])
    filters = git_filter.other_filters(repo, targets) if options.mode == "on" else {}
    return [_judged(repo, options, site, ignored, filters) for site in sites]


def context_files(repo: Repository, listing: index.Listing) -> dict[str, ContextFile]:
    """Each listed path, read."""
    data = {path: files.read(os.path.join(repo.root, path)) for path in listing}
    tracked = [path for path, entry in listing.items() if entry and blocks.holds(data[path])]
    heads = objects.contents(repo, [f"HEAD:{path}" for path in tracked]) if tracked else []
    committed = {path for path, head in zip(tracked, heads, strict=True) if blocks.holds(head)}
    return {p: ContextFile(p, data[p], entry, p in committed) for p, entry in listing.items()}


def _is_real(repo: Repository, folder: str) -> bool:
    """Whether it is a folder of this worktree, reached through no link."""
    path = os.path.join(repo.root, *folder.split("/"))
    return bool(folder) and os.path.isdir(path) and os.path.realpath(path) == path


def _is_git_dir(path: str) -> bool:
    """A bare repository may have any name, and git lists its files like any others."""
    return all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs"))


def _living(repo: Repository, listing: index.Listing, found: dict[str, ContextFile]) -> set[str]:
    """The folders that hold, at any depth, a file of the project that is not generated."""
    living: set[str] = set()
    for path in listing:
        folder = posixpath.dirname(path)
        if folder in living or path.endswith("/"):  # the latter is a repository of its own
            continue
        absolute = os.path.join(repo.root, path)
        if files.is_context_file(path):
            data = found[path].data if path in found else files.read(absolute)
            if blocks.is_generated(data):
                continue
        if os.path.lexists(absolute):
            living.update(exclusions.lineage(folder))
    return living


def _site(
    repo: Repository,
    options: FolderOptions,
    folder: str,
    found: dict[str, ContextFile],
    living: set[str],
) -> FolderTarget:
    absolute = os.path.join(repo.root, folder)
    name, obstacle = _destination(absolute, options.name)
    objection = exclusions.objection(folder, options.excluded)
    if not objection and any(
        _is_git_dir(f"{repo.root}/{each}") for each in exclusions.lineage(folder)
    ):
        objection = exclusions.GIT_DIRECTORY
    if not objection and folder not in living:
        objection = NO_PROJECT_FILES
    return FolderTarget(
        folder,
        found[f"{folder}/{name}"],
        tuple(found[f"{folder}/{other}"] for other in files.NAMES if other != name),
        objection or obstacle,
        name != "AGENTS.md" and os.path.isfile(os.path.join(absolute, "AGENTS.md")),
    )


def _destination(folder: str, name: str) -> tuple[str, str | None]:
    """The name of the file to write, and what stands in the way. A link is written through."""
    path = os.path.join(folder, name)
    if not os.path.lexists(path):
        return name, None
    real_folder, real_name = os.path.split(os.path.realpath(path))
    if not os.path.isfile(path):
        return name, "it is not a file"
    if os.path.normpath(folder) != real_folder or real_name not in files.NAMES:
        return name, "it is a link, and not to a context file beside it"
    if real_name not in os.listdir(folder):
        return name, "its name is spelled in another case"
    return real_name, None


def _judged(
    repo: Repository,
    options: FolderOptions,
    site: FolderTarget,
    ignored: set[str],
    filters: dict[str, str],
) -> FolderTarget:
    target = replace(site.target, other_filter=filters.get(site.target.path))
    objection = site.objection or ("it is ignored" if site.folder in ignored else None)
    if not objection and options.mode == "on":
        objection = _against_filtering(repo, target)
    if not objection and options.mode == "local" and (target.entry or target.path not in ignored):
        objection = "git does not ignore it"
    return replace(site, target=target, objection=objection)


def _against_filtering(repo: Repository, file: ContextFile) -> str | None:
    if file.other_filter:
        return f"it has the filter {file.other_filter}; mode local would work"
    if file.is_committed:
        return "a block is committed in it; run `git mem clean`, and commit"
    if file.entry and file.entry.is_frozen:
        return "it is marked skip-worktree or assume-unchanged"
    if file.entry and file.data is None:
        return "it has been deleted"
    if not repo.is_main_worktree and (file.data is None or blocks.is_generated(file.data)):
        return "new files are made only in the main worktree"
    return None
