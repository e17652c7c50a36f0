import os
import sys

import click

from git_mem.adoption.mining import mine
from git_mem.adoption.reconcile import reconcile
from git_mem.workspace import Workspace


@click.command("init")
@click.option("--no-history", is_flag=True)
def command(no_history: bool) -> None:
    """Set up."""
    workspace = Workspace.enrol()
    for name in ("post-merge", "post-checkout", "post-commit", "post-rewrite"):
        path = os.path.join(workspace.repo.common_dir, "hooks", name)
        skip = '[ -d "${GIT_DIR:-.git}/rebase-merge" ] && exit 0\n' * (name == "post-commit")
        with open(path, "w") as file:
            file.write(f'#!/bin/sh\n{skip}exec {sys.executable} -P -m git_mem hook {name} "$@"\n')
        os.chmod(path, 0o755)
    reconcile(workspace)
    if not no_history:
        mine(workspace)
