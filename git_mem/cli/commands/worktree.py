import os
from typing import Any

import click

from git_mem import logbook, text, worktrees
from git_mem.cli import options, terminal
from git_mem.workspace import Workspace
from git_mem.worktrees import creation, listing, removal
from git_mem.worktrees.folder import WorktreeFolder
from git_mem.worktrees.listing import WorktreeStatus
from git_mem.worktrees.run import Relay


class _TakesSeveralFolders(click.Command):
    """Reads `--sparse a b` as `--sparse a --sparse b`, for click has no such option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        spelled: list[str] = []
        for word in args[:end]:
            is_another = spelled[-2:-1] == ["--sparse"] and not word.startswith("-")
            spelled += ["--sparse", word] if is_another else [word]
        return super().parse_args(ctx, spelled + args[end:])


def _starting(handler: options.Handler) -> options.Handler:
    base = click.option("--base", metavar="COMMIT", help="Start from here. Default: HEAD.")
    sparse = click.option(
        "--sparse",
        multiple=True,
        metavar="PATH...",
        help="Check out only these folders, and the files at the top.",
    )
    pr = click.option(
        "--pr", type=click.IntRange(1), metavar="N", help="Fetch pull request N, and start from it."
    )
    return base(sparse(pr(handler)))


@click.group("worktree")
def command() -> None:
    """Give each agent a worktree of its own.

    They live in .claude/worktrees/ of the main checkout, each on a branch worktree-SLUG. What is
    learned in one outlives it, and is adopted when its work lands.

    \b
    Examples:
      cd "$(git mem worktree add coupons)"
      git mem worktree run -- claude -p "Fix the flaky test"
    """


@command.command("add", cls=_TakesSeveralFolders)
@click.argument("slug", required=False)
@_starting
@options.as_json
def add(slug: str | None, as_json: bool, **start: Any) -> None:
    """Make a worktree, and print its path.

    Without SLUG it gets a temporary name, agent-<8 hex>.

    \b
    Example:
      git mem worktree add review --pr 412 --sparse src tests
    """
    workspace = Workspace.open()
    made = creation.add(workspace, WorktreeFolder.of(workspace), slug, **start)
    if made.start is None:
        logbook.say(f"taking up the existing branch {made.branch}")
    if as_json:
        terminal.print_json({"name": made.name, "path": made.path, "branch": made.branch})
    else:
        click.echo(os.fsencode(made.path))


@command.command(
    "run", cls=_TakesSeveralFolders, context_settings={"allow_interspersed_args": False}
)
@click.option("--name", metavar="SLUG", help="The worktree's name. Default: agent-<8 hex>.")
@_starting
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
def run(name: str | None, words: tuple[str, ...], **start: Any) -> int:
    """Run a command in a new worktree, and return its status.

    If the command leaves no changes, and no ignored files but caches, the worktree and its branch
    are removed.

    \b
    Example:
      git mem worktree run -- claude -p "Fix the flaky test"
    """
    with Relay() as relay, worktrees.temporary(name, **start) as lease:
        status = relay.run(words, lease.path)
    if lease.kept:
        logbook.say(f"kept {lease.path} on branch {lease.branch}: {lease.kept}")
    elif lease.memories:
        logbook.say(
            f"removed {lease.name}, and kept its {text.count(lease.memories, 'memory')}; "
            f"`git mem adopt --branch {lease.branch}` adopts any that are not yet the project's"
        )
    return status


@command.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """Show each worktree's changes and memories, and whether it has landed.

    \b
    Example:
      git mem worktree list
    """
    trees = listing.every(WorktreeFolder.of(Workspace.open()))
    if as_json:
        terminal.print_json([tree.as_json() for tree in trees])
        return
    rows = [_cells(tree) for tree in trees]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@command.command("remove")
@click.argument("slug")
@click.option("-f", "--force", is_flag=True, help="Discard its uncommitted work and ignored files.")
@options.as_json
def remove(slug: str, force: bool, as_json: bool) -> None:
    """Remove a worktree, and its branch unless that has unlanded commits.

    \b
    Example:
      git mem worktree remove coupons
    """
    decision = removal.remove(WorktreeFolder.of(Workspace.open()), slug, force=force)
    if as_json:
        terminal.print_json(decision.as_json())
    else:
        click.echo(_sentence(decision))


@command.command("prune")
@click.option(
    "--older-than",
    "days",
    type=click.FloatRange(0),
    default=7,
    metavar="DAYS",
    help="Only those idle for this long (7).",
)
@options.dry_run
@options.as_json
def prune(days: float, dry_run: bool, as_json: bool) -> int:
    """Remove temporary worktrees that hold no work.

    Those are the ones called agent-*, wf_*, bridge-* or job-* that are unlocked, not in use, and
    have nothing uncommitted or unlanded, and no ignored files but caches. Exits 1 if git fails to
    remove one.

    \b
    Example:
      git mem worktree prune --older-than 0 --dry-run
    """
    decisions = list(removal.prune(WorktreeFolder.of(Workspace.open()), days, dry_run=dry_run))
    if as_json:
        terminal.print_json([decision.as_json() for decision in decisions])
    else:
        sentences = [_sentence(decision, dry_run) for decision in decisions]
        click.echo("\n".join(sentences) or "Nothing to prune.")
    return int(any(decision.has_failed for decision in decisions))


def _cells(tree: WorktreeStatus) -> list[str]:
    flags = [flag for flag in ("locked", "in_use", "unfinished", "missing") if getattr(tree, flag)]
    return [
        text.one_line(tree.name),
        text.one_line(tree.branch or "(detached)"),
        text.count(tree.changes, "change") if tree.changes else "clean",
        text.count(tree.memories, "memory"),
        ", ".join([tree.standing, *(flag.replace("_", " ") for flag in flags)]),
    ]


def _sentence(decision: removal.Decision, dry_run: bool = False) -> str:
    name = decision.worktree.name
    if decision.kept:
        return text.one_line(f"Kept {name}: {decision.kept}.")
    branch = decision.kept_branch and f"; kept {decision.kept_branch}, which has not landed"
    return text.one_line(f"{'Would remove' if dry_run else 'Removed'} {name}{branch or ''}.")
