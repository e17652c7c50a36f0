"""Keeping what seems to be a credential out of text that is to be committed or published."""

from collections.abc import Collection, Iterable

from git_mem.git import objects
from git_mem.git.repository import Repository
from git_mem.redact import credentials, passwords


class KnownObjects:
    """Which runs of hex are the ids, whole or shortened, of a repository's objects."""

    def __init__(self, repo: Repository | None) -> None:
        self._repo = repo
        self._is_known: dict[str, bool] = {}

    def look_up(self, texts: Iterable[str]) -> None:
        runs = {run for text in texts for run in credentials.long_hex(text)}
        new = runs.difference(self._is_known)
        held = objects.existing(self._repo, new) if self._repo else set()
        starts = {oid[:length] for length in set(map(len, new)) for oid in held}
        self._is_known.update((run, run.lower() in starts) for run in new)

    def without(self, suspects: Collection[str]) -> list[str]:
        """Those that name no object."""
        self.look_up(suspects)
        return [suspect for suspect in suspects if not self._is_known.get(suspect)]


class Screen:
    """The test of sync's gate, for what goes into a file or a report."""

    def __init__(self, repo: Repository | None, allowed: Collection[str] = ()) -> None:
        """`allowed` are the refs, or short ids of commits, that the user has named."""
        self.known = KnownObjects(repo)
        self._allowed = {name.removeprefix("#") for name in allowed}
        self.held_back: list[str] = []

    def passes(self, name: str, title: str, *below: str) -> bool:
        if name.removeprefix("#") in self._allowed or not self.is_suspect(title, *below):
            return True
        if name not in self.held_back:
            self.held_back.append(name)
        return False

    def is_suspect(self, title: str, *below: str) -> bool:
        if any(map(self.has_credential, (title, *below))):
            return True
        # The title may name what the text below it only gives: "Admin password".
        openings = {text.partition("\n")[0] for text in below if text}
        return any(passwords.stated(f"{title}\n{opening}") for opening in openings)

    def has_credential(self, text: str) -> bool:
        return bool(self.known.without(credentials.suspects(text)))


def notice(held_back: Iterable[str]) -> str:
    """Without their text, since it may go to a log or to an agent."""
    return (
        f"left out what may hold a credential: {', '.join(held_back)}; "
        "correct it with `git mem edit ID`, or pass `--allow ID` if it is harmless"
    )
