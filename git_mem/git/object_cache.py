"""Objects kept apart from the repository's own, and under no ref.

Git runs with all of the user's configuration, yet no push, `log --all` or `gc` ever meets them.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable

from git_mem import files
from git_mem.frozen import Frozen
from git_mem.git import index, objects, process
from git_mem.git.repository import Repository

_MOST_FILES = 300


class TreeEntry(Frozen):
    """One row of a tree."""

    name: str
    mode: str
    type: str
    oid: str
    size: int = 0


class ObjectCache(Repository, kw_only=True):
    """The repository, with new objects written to `folder`."""

    folder: str
    borrowed: tuple[str, ...]

    @classmethod
    def at(cls, repo: Repository, folder: str, *borrowed: str) -> ObjectCache:
        os.makedirs(os.path.join(folder, "pack"), exist_ok=True)
        alternates = (os.path.join(repo.common_dir, "objects"), *filter(os.path.isdir, borrowed))
        return cls(**vars(repo), folder=folder, borrowed=alternates)

    @property
    def environment(self) -> dict[str, str]:
        return super().environment | objects.writing_to(self.folder, self.borrowed)

    def holds(self, oids: Iterable[str]) -> set[str]:
        """Those of `oids` that are in the cache or in the repository."""
        return objects.existing(self, oids)

    def entries(self, commit: str) -> list[TreeEntry]:
        """The top of a commit's tree."""
        found = []
        for row in self.raw("ls-tree", "-lz", "--full-tree", commit).split(b"\0")[:-1]:
            details, _, name = process.decode(row).partition("\t")
            mode, kind, oid, size = details.split()
            found.append(TreeEntry(name, mode, kind, oid, int(size) if size.isdigit() else 0))
        return found

    def write_file(self, name: str, content: bytes) -> TreeEntry:
        return TreeEntry(name, "100644", "blob", index.store(self, content), len(content))

    def commit(
        self, entries: Iterable[TreeEntry], parent: str | None, message: str, name: str, email: str
    ) -> str:
        listing = "".join(f"{e.mode} {e.type} {e.oid}\t{e.name}\0" for e in entries)
        tree = self.git("mktree", "-z", stdin=listing)
        identity = {
            "GIT_AUTHOR_NAME": name,
            "GIT_AUTHOR_EMAIL": email,
            "GIT_COMMITTER_NAME": name,
            "GIT_COMMITTER_EMAIL": email,
        }
        parents = ("-p", parent) if parent else ()
        return self.git("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, env=identity)

    @property
    def is_cluttered(self) -> bool:
        return len(self._glob("*", "*")) > _MOST_FILES

    def keep_only(self, tips: Iterable[str]) -> None:
        """Pack what `tips` reach, and delete the rest."""
        wanted = "".join(f"{tip}\n" for tip in sorted(self.holds(tips)))
        prefix = os.path.join(self.folder, "pack", "pack")
        arguments = ("pack-objects", "-q", "--revs", "--delta-base-offset", prefix)
        pack = self.git("-c", "pack.packSizeLimit=0", *arguments, stdin=wanted)
        for path in self._glob("*", "*"):
            if not path.startswith(f"{prefix}-{pack}."):
                files.remove(path)
        files.discard(*self._glob("??"))

    def _glob(self, *parts: str) -> list[str]:
        return glob.glob(os.path.join(glob.escape(self.folder), *parts))
