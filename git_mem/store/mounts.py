"""Whether a folder is on a file system that another kernel may be using too.

Processes agree on the store's journal through shared memory, which does not reach across a network
or out of a virtual machine. Only Linux says what is mounted where.
"""

import os
import re

from git_mem import files

# As Docker Desktop, Podman, OrbStack, Lima, WSL and VirtualBox share the host's folders.
_OF_A_HOST = ("virtiofs", "9p", "drvfs", "fakeowner", "grpcfuse", "osxfs", "vboxsf", "vmhgfs-fuse")
_OF_A_SERVER = ("nfs", "nfs4", "cifs", "smb3", "sshfs")


def shared_file_system(folder: str) -> str | None:
    table = os.fsdecode(files.content("/proc/self/mountinfo"))
    kind = file_system(table, os.path.realpath(folder)).removeprefix("fuse.")
    return kind if kind in (*_OF_A_HOST, *_OF_A_SERVER) else None


def file_system(table: str, path: str) -> str:
    """The type of the innermost mount that holds `path`. Of two in one place, the later counts."""
    kinds = {}
    for row in table.splitlines():
        mount, _, source = row.partition(" - ")
        place = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), mount.split(" ")[4])
        if f"{path}/".startswith(place.rstrip("/") + "/"):
            kinds[place] = source.partition(" ")[0]
    return kinds[max(kinds, key=len)] if kinds else ""
