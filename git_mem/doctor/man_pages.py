"""The man pages, which `git mem --help` needs `man` to find."""

import shutil
import subprocess
from importlib import metadata
from pathlib import Path

_SECONDS = 10


def has_reader() -> bool:
    return shutil.which("man") is not None


def found() -> str | None:
    """The file that `man git-mem` would show."""
    try:
        asked = subprocess.run(["man", "-w", "git-mem"], capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    if asked.returncode:
        return None
    return asked.stdout.decode(errors="replace").strip()


def shipped() -> list[Path]:
    """The pages that were installed with the package."""
    try:
        installed = metadata.files("git-mem") or []
    except metadata.PackageNotFoundError:
        return []
    pages = []
    for file in installed:
        if file.match("man1/git-mem*.1") and Path(file.locate()).exists():
            pages.append(Path(file.locate()).resolve())
    return sorted(pages)


def personal_folder() -> Path:
    """`man` looks here when ~/.local/bin is on PATH."""
    return Path.home() / ".local" / "share" / "man" / "man1"


def link() -> None:
    """For installers, such as uv, that expose the program but not its pages."""
    personal_folder().mkdir(parents=True, exist_ok=True)
    for page in shipped():
        alias = personal_folder() / page.name
        if not alias.exists():
            alias.unlink(missing_ok=True)  # a link into an environment that is gone
            alias.symlink_to(page)
