"""Writing a file so that no reader, and no crash, ever finds half of it."""

import contextlib
import os
import stat


def replace(path: str, content: bytes, new_mode: int = 0o666) -> None:
    """Give the file, or the one that it links to, this content. Its mode and owner stay."""
    real = os.path.realpath(path)
    draft = f"{real}.{os.urandom(4).hex()}.git-mem"
    old = os.stat(real) if os.path.exists(real) else None
    mode = stat.S_IMODE(old.st_mode) if old else new_mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        if old:
            os.chmod(draft, mode)
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):  # only root may give a file away
                    os.chown(draft, old.st_uid, old.st_gid)
        os.replace(draft, real)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
