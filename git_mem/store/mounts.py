"""Whether a folder is on a file system that another kernel may be using too.

Processes agree on the store's journal through shared memory, which does not reach across a network
or out of a virtual machine.
"""

import os

# As Docker Desktop, Podman, OrbStack, Lima, WSL and VirtualBox share the host's folders.
_OF_A_HOST = ("virtiofs", "9p", "drvfs", "fakeowner", "grpcfuse", "osxfs", "vboxsf", "vmhgfs-fuse")
_OF_A_SERVER = ("nfs", "nfs4", "cifs", "smb3", "sshfs")


def shared_file_system(folder: str) -> str | None:
    import psutil

    kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = file_system(kinds, os.path.realpath(folder)).removeprefix("fuse.")
    return kind if kind in (*_OF_A_HOST, *_OF_A_SERVER) else None


def file_system(kinds: dict[str, str], path: str) -> str:
    """The type of the innermost mount that holds `path`. `kinds` is by mount point."""
    around = [place for place in kinds if f"{path}/".startswith(place.rstrip("/") + "/")]
    return kinds[max(around, key=len)] if around else ""
