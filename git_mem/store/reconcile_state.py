"""What the reconcile carries from one run to the next, for each clone and worktree."""

import os

from git_mem.store.database import Store


def seen(store: Store, clone_id: int) -> str | None:
    """The repository's state when it was last reconciled."""
    row = store.row("SELECT seen FROM clones WHERE id = ?", [clone_id])
    return row[0] if row else None


def set_seen(store: Store, clone_id: int, state: str) -> None:
    _set(store, clone_id, "seen", state)


def postponed(store: Store, clone_id: int) -> str:
    """The work that reconciles have had no time for; empty if there is none."""
    row = store.row("SELECT coalesce(postponed, '') FROM clones WHERE id = ?", [clone_id])
    return str(row[0]) if row else ""


def set_postponed(store: Store, clone_id: int, work: str | None) -> None:
    _set(store, clone_id, "postponed", work)


def went_back(store: Store, clone_id: int) -> bool:
    """Whether the store went back to an older copy, and this clone has yet to make up for it."""
    return bool(store.number("SELECT went_back FROM clones WHERE id = ?", [clone_id]))


def set_went_back(store: Store, clone_id: int, value: bool) -> None:
    store.update("clones", clone_id, went_back=value)


def leave_news(store: Store, clone_id: int, message: str) -> None:
    """Keep a message from the worker, which has no terminal, for the next hook to print."""
    store.run(
        "UPDATE clones SET news = coalesce(news || '; ', '') || ? WHERE id = ?", [message, clone_id]
    )


def take_news(store: Store, clone_id: int) -> str:
    row = store.row("SELECT news FROM clones WHERE id = ? AND news IS NOT NULL", [clone_id])
    if row is None:
        return ""
    store.update("clones", clone_id, news=None)
    return str(row["news"])


def open_squash(store: Store, worktree: str) -> tuple[str, str] | None:
    """The (HEAD, details) of a squash that began in this worktree and has not been seen to end."""
    row = store.row(
        "SELECT head, details FROM squashes WHERE worktree = ?", [os.fsencode(worktree)]
    )
    return (row[0], row[1]) if row else None


def begin_squash(store: Store, worktree: str, head: str, details: str) -> None:
    store.run(
        "REPLACE INTO squashes (worktree, head, details) VALUES (?, ?, ?)",
        [os.fsencode(worktree), head, details],
    )


def end_squash(store: Store, worktree: str) -> None:
    store.run("DELETE FROM squashes WHERE worktree = ?", [os.fsencode(worktree)])


def _set(store: Store, clone_id: int, column: str, value: str | None) -> None:
    """Writing the same value would stamp the store, and so make a mere read look like a change."""
    sql = f"UPDATE clones SET {column} = ?1 WHERE id = ?2 AND {column} IS NOT ?1"
    store.run(sql, [value, clone_id])
