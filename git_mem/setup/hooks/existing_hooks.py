"""The hook arrangements that a repository already has, and whether git reaches our shims."""

from __future__ import annotations

from pathlib import Path

from git_mem.config import Settings
from git_mem.frozen import Frozen
from git_mem.git import hook_config
from git_mem.git.repository import Repository
from git_mem.setup.hooks import config_hooks, husky, lefthook, shims
from git_mem.setup.hooks.hook_files import HookFiles


class ExistingHooks(Frozen):
    repo: Repository
    settings: Settings
    files: HookFiles
    folder: Path  # where git looks for hook files
    reads_config: bool

    @classmethod
    def of(cls, repo: Repository) -> ExistingHooks:
        folder = Path(hook_config.folder(repo))
        return cls(repo, repo.settings(), HookFiles(repo), folder, hook_config.reads_config(repo))

    @property
    def root(self) -> Path:
        return Path(self.repo.root)

    @property
    def is_private(self) -> bool:
        """False if the hooks folder is tracked, or serves other repositories too."""
        return self.folder == self.files.folder

    @property
    def husky(self) -> Path | None:
        return husky.scripts_folder(self.repo, self.folder)

    def is_lefthooks(self, hook: str) -> bool:
        return lefthook.owns(self.folder / hook)

    def reaches(self, hook: str) -> bool:
        """Whether this git, in this worktree, runs our shim."""
        if self.reads_config and config_hooks.is_intact(self.settings, hook):
            return not config_hooks.is_disabled(self.repo, self.settings, hook)
        return self.reaches_by_file(hook)

    def reaches_by_file(self, hook: str) -> bool:
        script = self.folder / hook
        if not shims.is_runnable(script):
            return False
        if self.is_lefthooks(hook):
            return lefthook.runs(self.root, hook)
        if self.husky:
            return shims.is_called_by(self.husky / hook, hook)
        if self.is_private:
            return self.files.runs(hook)
        return shims.is_called_by(script, hook)

    def can_reach(self, hook: str) -> bool:
        """Whether installing, without anyone's consent, would make `reaches` true."""
        if self.reads_config:
            return not config_hooks.is_disabled(self.repo, self.settings, hook)
        if self.is_lefthooks(hook):
            return lefthook.can_join(self.repo, hook)
        return self.is_private and self.files.can_chain(hook, shims.EVERY)

    def shown(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            return str(path.relative_to(self.root))
        return str(path)
