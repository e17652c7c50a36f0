"""What the disk and git say of some folders: which file may hold each one's block, or why none."""

import os
import posixpath
from collections.abc import Collection

from git_mem.folders import blocks, exclusions, files, git_filter
from git_mem.folders.options import FolderOptions
from git_mem.folders.shipping import Shipping
from git_mem.frozen import Frozen, replace
from git_mem.git import index, objects, path_rules
from git_mem.git.repository import Repository


class ContextFile(Frozen):
    path: str
    data: bytes | None = None  # None if there is no such file yet
    entry: index.IndexEntry | None = None
    is_committed: bool = False  # HEAD's version has a block, which is then the project's text
    other_filter: str | None = None


class FolderTarget(Frozen):
    folder: str
    file: ContextFile  # where the block belongs
    others: tuple[ContextFile, ...]  # the context files beside it
    objection: str | None  # why it cannot have one
    has_agents_file: bool
    has_project_files: bool


def find_targets(
    repo: Repository, options: FolderOptions, folders: Collection[str], *, dry_run: bool
) -> list[FolderTarget]:
    """One target for each of `folders` that exists. The git processes are few, however many do."""
    real = sorted(folder for folder in folders if _is_real(repo, folder))
    if not real:
        return []
    listing = index.under(repo, real)
    entries = {}
    for folder in real:
        for name in files.NAMES:
            entries[f"{folder}/{name}"] = listing.get(f"{folder}/{name}")
    found = context_files(repo, entries)
    populated = _with_project_files(repo, listing, found) & set(real)
    targets = [_target(repo, options, folder, found, populated) for folder in real]
    if options.mode != "shared":  # there, blocks are meant for others to read
        shipping = Shipping(repo.root)
        targets = [_unless_shipped(shipping, target) for target in targets]
    paths = [target.file.path for target in targets if not target.objection]
    ignored = path_rules.ignored(repo, [*populated, *paths])
    if dry_run and options.mode == "local" and not git_filter.excludes_local_files(repo):
        ignored.update(paths)  # as they are once a real run has prepared the repository
    filters = {}
    if options.mode == "on":
        filters = git_filter.other_filters(repo, paths)
    return [_with_git_rules(repo, options, target, ignored, filters) for target in targets]


def context_files(repo: Repository, listing: index.Listing) -> dict[str, ContextFile]:
    """Each listed path, read."""
    found = {}
    tracked_with_block = []
    for path, entry in listing.items():
        found[path] = ContextFile(path, files.read(os.path.join(repo.root, path)), entry)
        if entry and blocks.holds(found[path].data):
            tracked_with_block.append(path)
    for path, head in objects.at_head(repo, tracked_with_block).items():
        found[path] = replace(found[path], is_committed=blocks.holds(head))
    return found


def _is_real(repo: Repository, folder: str) -> bool:
    """Whether it is a folder of this worktree, reached through no link."""
    path = os.path.join(repo.root, *folder.split("/"))
    return bool(folder) and os.path.isdir(path) and os.path.realpath(path) == path


def _is_in_git_dir(repo: Repository, folder: str) -> bool:
    """A bare repository may have any name, and git lists its files like any others."""
    for ancestor in exclusions.with_ancestors(folder):
        path = os.path.join(repo.root, ancestor)
        if all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs")):
            return True
    return False


def _with_project_files(
    repo: Repository, listing: index.Listing, found: dict[str, ContextFile]
) -> set[str]:
    """The folders that hold, at any depth, a file of the project that is not generated."""
    populated: set[str] = set()
    for path in listing:
        folder = posixpath.dirname(path)
        if folder in populated or path.endswith("/"):  # the latter is a repository of its own
            continue
        absolute = os.path.join(repo.root, path)
        if files.is_context_file(path):
            data = found[path].data if path in found else files.read(absolute)
            if blocks.is_generated(data):
                continue
        if os.path.lexists(absolute):
            populated.update(exclusions.with_ancestors(folder))
    return populated


def _target(
    repo: Repository,
    options: FolderOptions,
    folder: str,
    found: dict[str, ContextFile],
    populated: set[str],
) -> FolderTarget:
    absolute = os.path.join(repo.root, folder)
    name, obstacle = _destination(absolute, options.name)
    objection = exclusions.objection(folder, options.excluded)
    if not objection and _is_in_git_dir(repo, folder):
        objection = exclusions.GIT_DIRECTORY
    if not objection and folder not in populated:
        objection = "it holds no file of this repository"
    return FolderTarget(
        folder=folder,
        file=found[f"{folder}/{name}"],
        others=tuple(found[f"{folder}/{other}"] for other in files.NAMES if other != name),
        objection=objection or obstacle,
        has_agents_file=name != "AGENTS.md" and os.path.isfile(os.path.join(absolute, "AGENTS.md")),
        has_project_files=folder in populated,
    )


def _unless_shipped(shipping: Shipping, target: FolderTarget) -> FolderTarget:
    if target.objection:
        return target
    manifest = shipping.manifest_of(target.file.path)
    if manifest is None:
        return target
    return replace(target, objection=f"{manifest} would have it packaged or published")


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


def _with_git_rules(
    repo: Repository,
    options: FolderOptions,
    target: FolderTarget,
    ignored: set[str],
    filters: dict[str, str],
) -> FolderTarget:
    file = replace(target.file, other_filter=filters.get(target.file.path))
    if target.objection:
        return replace(target, file=file)
    objection = None
    if target.folder in ignored:
        objection = "it is ignored"
    elif options.mode == "on":
        objection = _objection_to_filtering(repo, file)
    elif options.mode == "local" and (file.entry or file.path not in ignored):
        objection = "git does not ignore it"
    return replace(target, file=file, objection=objection)


def _objection_to_filtering(repo: Repository, file: ContextFile) -> str | None:
    if os.path.isdir(os.path.join(repo.root, ".jj")):
        return "jj runs no filter, and would commit it; mode local would work"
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
