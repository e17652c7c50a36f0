import os

import click

from git_mem.cli import file_edits, options
from git_mem.errors import InputError
from git_mem.folders import blocks, cleaning
from git_mem.git.repository import Repository


@click.command("clean")
@click.option("--staged", is_flag=True, help="Clean the staged changes, and not the files.")
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if there is a block.")
@click.option("--tag", default=blocks.TAG, metavar="NAME", help="Remove another tool's blocks.")
@options.as_json
def command(staged: bool, check: bool, tag: str, as_json: bool) -> int:
    """Remove generated blocks from context files.

    Each CLAUDE.md, CLAUDE.local.md, AGENTS.md and GEMINI.md gets back the bytes that it had, and
    one that held only generated text is deleted. It works in any repository, set up or not. Exits 1
    if a file has broken tags, or if --staged leaves a running commit empty.

    \b
    Examples:
      git mem clean --check
      git mem clean --tag claude-mem-context
    """
    repo = Repository.discover()
    if not repo.has_worktree:
        raise InputError(f"{repo.root} has no files to clean; run this in a worktree")
    clean = cleaning.clean_index if staged else cleaning.clean_worktree
    result = clean(repo, cleaning.tag_named(tag), dry_run=check)
    status = file_edits.present(result.edits, "No blocks found.", planned=check, as_json=as_json)
    if result.leaves_nothing and "GIT_INDEX_FILE" in os.environ:  # as it is in a commit's hooks
        raise InputError(cleaning.NOTHING_LEFT)
    return status or int(any(check or not edit.writes for edit in result.edits))
