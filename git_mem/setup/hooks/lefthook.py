"""lefthook, which sets aside any file in the place of a hook that it manages.

It merges an untracked `lefthook-local.yml` into its configuration, and reads that in each worktree.
"""

import re
from pathlib import Path

from git_mem import files
from git_mem.git import hook_config, info_files, siblings
from git_mem.git.repository import Repository
from git_mem.sections import IN_SCRIPTS
from git_mem.setup.hooks import shims

_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_YAML = (".yml", ".yaml")
_FORMATS = (*_YAML, ".toml", ".json", ".jsonc")
_EXCLUDES = [f"/{stem}-local.yml" for stem in _STEMS]


def owns(script: Path) -> bool:
    return b"call_lefthook" in files.content(script)


def will_claim(root: Path, hook: str) -> bool:
    """Whether the next `lefthook install` will take this hook's place."""
    return any(_has_key(files.content(file), hook) for file in _existing(root, ""))


def runs(root: Path, hook: str) -> bool:
    paths = [*_existing(root, "-local"), *_existing(root, "")]
    return any(shims.is_called_by(file, hook) for file in paths)


def local_file(root: Path) -> Path:
    local = _existing(root, "-local")
    if local:
        return local[0]
    main = _existing(root, "")
    if main:
        return main[0].with_name(f"{main[0].stem}-local.yml")
    return root / "lefthook-local.yml"


def entry(hook: str) -> str:
    run = f'f="$(git rev-parse --git-common-dir)/{shims.FOLDER}/{hook}"; [ ! -x "$f" ] || "$f"'
    # For a hook without arguments, lefthook fills in nothing.
    return f"{hook}:\n  commands:\n    git-mem:\n      run: {run} {{0}}"


def arrange(repo: Repository, hooks: tuple[str, ...]) -> None:
    """Have lefthook run these hooks of ours, and no others, in every worktree that exists now."""
    for tree in siblings.of(repo):
        file = local_file(Path(tree.root))
        free = [hook for hook in hooks if can_join(tree, hook)]
        if free:
            if not file.exists():
                info_files.add(repo, "exclude", [f"/{tree.relative(str(file))}"])
            IN_SCRIPTS.put(str(file), [entry(hook) for hook in free])
        elif file.exists() and not hook_config.committed(tree, str(file)):
            IN_SCRIPTS.take_out(str(file))
    if not hooks:
        info_files.remove(repo, "exclude", _EXCLUDES)


def can_join(tree: Repository, hook: str) -> bool:
    """Only untracked, block-style YAML in UTF-8 takes another key as plain text."""
    file = local_file(Path(tree.root))
    theirs = IN_SCRIPTS.without(files.content(file))
    is_plain = file.suffix in _YAML and not re.search(rb"\0|^[{\[]", theirs, re.M)
    return is_plain and not _has_key(theirs, hook) and not hook_config.committed(tree, str(file))


def _existing(root: Path, kind: str) -> list[Path]:
    found = []
    for stem in _STEMS:
        for suffix in _FORMATS:
            file = root / f"{stem}{kind}{suffix}"
            if file.is_file():
                found.append(file)
    return found


def _has_key(configuration: bytes, hook: str) -> bool:
    key = rb"^(?:\xef\xbb\xbf)?[\s\[\"']*%s[\"']?\s*[:.\]]" % hook.encode()
    return bool(re.search(key, configuration, re.M))
