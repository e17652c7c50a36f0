"""The one atomic write: no reader, and no crash, ever finds half of a file.

The pre-commit framework's scripts run this on a teammate's own Python, so it keeps to Python 3.7.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    _Failure = tuple[object, BaseException, object]

DRAFT_SUFFIX = ".git-mem"
# Windows neither renames over a file nor removes it while anyone, even a virus scanner, reads it.
_OPEN_FILES_ARE_LOCKED = os.name == "nt"
_PAUSES = (0.005, 0.02, 0.05, 0.1, 0.3, 0.5)


def replace(
    path: str,
    content: bytes,
    new_mode: int = 0o666,
    *,
    only_if: Callable[[], bool] = lambda: True,
) -> bool:
    """Give the file, or the one that it links to, this content. Its mode and owner stay.

    `only_if` is asked at the last moment, and its answer is returned.
    """
    real = os.path.realpath(path)
    with drafted(real, content, new_mode) as draft:
        if not only_if():
            return False
        rename(draft, real)
        return True


def rename(source: str, target: str) -> None:
    """`os.replace`, which waits a second for readers where they are in the way."""
    _outwait_readers(lambda: os.replace(source, target))


def remove(path: str) -> None:
    """`os.remove`, which waits as `rename` does, and takes a read-only file on Windows too."""
    if _OPEN_FILES_ARE_LOCKED and not os.lstat(path).st_mode & stat.S_IWRITE:
        os.chmod(path, stat.S_IREAD | stat.S_IWRITE)
    _outwait_readers(lambda: os.remove(path))


def discard(*paths: str) -> None:
    """Remove these files and folders, any of which may be gone already."""
    for path in paths:
        with suppress(FileNotFoundError):
            if os.path.isdir(path):
                _remove_tree(path, _try_again)
            else:
                remove(path)


def clear_out(folder: str) -> bool:
    """Remove as much of a folder as can be. Returns whether no file is left in it."""

    def do_without(failed: object, path: str, error: _Failure) -> None:
        with suppress(OSError):
            _try_again(failed, path, error)

    _remove_tree(folder, do_without)
    return not any(names for _, _, names in os.walk(folder))


def _remove_tree(folder: str, on_error: Callable[[object, str, _Failure], None]) -> None:
    import shutil

    shutil.rmtree(folder, onerror=on_error)


def _try_again(failed: object, path: str, error: _Failure) -> None:
    """Git makes its objects read-only, and a file may be open or gone."""
    if failed is os.unlink:
        with suppress(FileNotFoundError):
            remove(path)
    elif not isinstance(error[1], FileNotFoundError):
        raise error[1]


def _outwait_readers(change: Callable[[], None]) -> None:
    if _OPEN_FILES_ARE_LOCKED:
        for pause in _PAUSES:
            try:
                return change()
            except PermissionError:
                time.sleep(pause)
    return change()


@contextmanager
def drafted(real: str, content: bytes, new_mode: int = 0o666) -> Iterator[str]:
    """A file that is ready to be renamed to `real`, and is removed if it is not."""
    draft = f"{real}.{os.urandom(4).hex()}{DRAFT_SUFFIX}"
    old = os.stat(real) if os.path.exists(real) else None
    mode = stat.S_IMODE(old.st_mode) if old else new_mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        if old:
            os.chmod(draft, mode)
            if hasattr(os, "chown"):
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(draft, old.st_uid, old.st_gid)
        yield draft
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


@contextmanager
def kept_open(path: str) -> Iterator[None]:
    """Renaming over a file takes milliseconds if that frees it, and microseconds if it is open."""
    if _OPEN_FILES_ARE_LOCKED:
        yield
        return
    with open(path, "rb"):
        yield


def listing(folder: str) -> list[str]:
    """Its names, in order; none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def content(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes; nothing for a folder, a broken link or a missing file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return b""
    except PermissionError:
        if os.path.isdir(path):  # as Windows reports a folder
            return b""
        raise
