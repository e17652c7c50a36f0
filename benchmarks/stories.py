"""What a host might do with a real pull request, as commits in a scratch repository."""

import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path

STYLES = ("github", "gitlab", "title")
_LATER_COMMITS = 30


@dataclass(frozen=True)
class Pull:
    number: str
    place: int  # on the trunk, newest first
    onto: str
    landed: str
    own: list[str]  # its first-parent commits, oldest first


@dataclass(frozen=True)
class Story:
    local: str  # the user's tip
    head: str  # the request's
    trunk: str  # the host's afterwards; empty if a conflict stood in the way


class Host:
    """Borrows a clone's objects, and writes only to `folder`."""

    def __init__(self, clone: Path, folder: Path, env: dict[str, str]) -> None:
        self.folder, self._env = folder, env
        folder.mkdir()
        self.git("init", "-q", "--bare")
        source = partial(self.git, "-C", str(clone.resolve()))
        objects = source("rev-parse", "--path-format=absolute", "--git-path", "objects")
        (folder / "objects/info/alternates").write_text(objects)
        self._trunk = source("rev-list", "--first-parent", "HEAD").split()
        self._refs = {name: oid for oid, name in map(str.split, source("show-ref").splitlines())}

    def git(self, *arguments: str, stdin: str = "", **env: str) -> str:
        """Empty if git fails, as it does on a conflict."""
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=self._env | env,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
        )
        return "" if done.returncode else done.stdout.removesuffix("\n")

    def pulls(self) -> Iterator[Pull]:
        """People's requests of 2 to 30 commits, newest first."""
        for place in range(_LATER_COMMITS + 1, len(self._trunk) - 2):
            landed = self._trunk[place]
            parents, _, subject = self._show(landed, "%P%n%s").partition("\n")
            named = re.search(r"^Merge pull request #(\d+)|\(#(\d+)\)$", subject)
            if not named:
                continue
            number = named[1] or named[2]
            onto, _, head = parents.partition(" ")
            head = head or self._refs.get(f"refs/pull/{number}/head", onto)
            own = self.git("rev-list", "--first-parent", "--reverse", head, f"^{onto}").split()
            if not 2 <= len(own) <= 30 or self._is_merge(own[0]):
                continue
            if "[bot]" not in self._show(own[0], "%an"):
                yield Pull(number, place, onto, landed, own)

    def unseen(self, pull: Pull, _: str, *, words: str) -> Story | None:
        """The user never fetched the last commit."""
        if self._is_merge(pull.own[-1]):
            return None
        squash = self._squash(pull, words, pull.landed, pull.onto, pull.own[-1])
        return Story(pull.own[-2], pull.own[-1], self._go_on(pull, squash))

    def updated(self, pull: Pull, style: str, *, conflict: bool) -> Story | None:
        """The branch's own merge from the trunk is taken as the host's."""
        for before, merge in pairwise(pull.own):
            trunk = self._show(merge, "%P").partition(" ")[2]
            if not trunk or self.git("merge-base", trunk, pull.onto) != trunk:
                continue
            if conflict != bool(self._merged(trunk, before)):
                return Story(before, merge, self._squash(pull, style, merge, trunk, merge))
        return None

    def batched(self, pull: Pull, _: str) -> Story:
        after, before = self._trunk[pull.place - 1], self._trunk[pull.place + 2]
        batch = self._commit(after, [before], after, "Merge queue batch")
        return Story(pull.own[-1], pull.own[-1], batch)

    def rebased(self, pull: Pull, _: str) -> Story | None:
        tip = pull.onto
        for oid in pull.own:
            if not tip or self._is_merge(oid):
                return None
            tip = self._commit(self._picked(tip, f"{oid}^", oid), [tip], oid)
        return Story(pull.own[-2], pull.own[-1], self._go_on(pull, tip)) if tip else None

    def buried(self, pull: Pull, style: str) -> Story:
        squash = self._squash(pull, style, pull.landed, pull.onto, pull.own[-1])
        return Story(pull.own[-1], pull.own[-1], self._go_on(pull, squash, _LATER_COMMITS))

    def closed(self, pull: Pull, _: str) -> Story:
        return Story(pull.own[-1], pull.own[-1], pull.onto)

    def beaten(self, pull: Pull, style: str) -> Story | None:
        """Someone else lands the same title and files, with every third new line different."""
        endings = cycle([" // rival", "", ""])
        patch = self.git("diff", pull.onto, pull.landed)
        patch = re.sub(r"(?m)^\+(?!\+\+ ).*\S$", lambda line: line[0] + next(endings), patch)
        self.git("read-tree", pull.onto)
        self.git("apply", "--cached", stdin=patch + "\n")
        tree = self.git("write-tree")
        if " // rival" not in self.git("diff", pull.onto, tree):
            return None
        theirs = self.git("commit-tree", tree, "-p", pull.onto, "-m", self._show(pull.own[0], "%s"))
        squash = self._squash(replace(pull, own=[theirs]), style, tree, pull.onto, theirs)
        return Story(pull.own[-1], theirs, squash)

    def in_part(self, pull: Pull, style: str, *, last: int) -> Story | None:
        head = pull.own[last]
        part, whole = self._merged(pull.onto, head), self._merged(pull.onto, pull.own[-1])
        if not (part and whole) or part == whole or self._is_merge(pull.own[-1]):
            return None
        return Story(pull.own[-1], head, self._squash(pull, style, part, pull.onto, head))

    def reverted(self, pull: Pull, style: str) -> Story:
        squash = self._squash(pull, style, pull.landed, pull.onto, pull.own[-1])
        message = f'Revert "{self._show(squash, "%s")}"\n\nThis reverts commit {squash}.'
        tip = self._go_on(pull, squash)
        revert = self._commit(self._picked(tip, squash, pull.onto), [tip], tip, message)
        return Story(pull.own[-1], pull.own[-1], revert)

    def _squash(self, pull: Pull, style: str, tree: str, onto: str, head: str) -> str:
        """In GitHub's words, in GitLab's, which merges its squash, or with only a title."""
        real = self._show(pull.landed, "%b" if self._is_merge(pull.landed) else "%s")
        title = re.sub(r" \(#\d+\)$", "", real.partition("\n")[0]) or "A title"
        message = title
        if style == "github":
            listed = self.git("log", "--reverse", "--no-merges", "--format=* %B", head, f"^{onto}")
            message = f"{title} (#{pull.number})\n\n{listed}"
        squash = self._commit(tree, [onto], pull.own[0], message, self._show(pull.landed, "%cI"))
        if style != "gitlab":
            return squash
        request = f"See merge request team/shop!{pull.number}"
        message = f"Merge branch 'topic' into 'main'\n\n{title}\n\n{request}"
        return self._commit(tree, [onto, squash], pull.landed, message)

    def _go_on(self, pull: Pull, tip: str, commits: int = 3) -> str:
        """With what really came next."""
        for oid in reversed(self._trunk[pull.place - commits : pull.place]):
            tip = self._commit(oid, [tip], oid)
        return tip

    def _commit(
        self, tree: str, parents: list[str], like: str, message: str = "", date: str = ""
    ) -> str:
        if not tree:
            return ""
        facts = self._show(like, "%an%n%ae%n%aI%n%cI%n%B")
        name, email, authored, committed, text = facts.split("\n", 4)
        return self.git(
            "commit-tree",
            tree + "^{tree}",
            *(f"-p{parent}" for parent in parents),
            stdin=message or text,
            GIT_AUTHOR_NAME=name,
            GIT_AUTHOR_EMAIL=email,
            GIT_AUTHOR_DATE=date or authored,
            GIT_COMMITTER_DATE=date or committed,
        )

    def _picked(self, onto: str, before: str, after: str) -> str:
        ours, theirs = self._commit(onto, [before], after), self._commit(after, [before], after)
        return self._merged(ours, theirs)

    def _merged(self, ours: str, theirs: str) -> str:
        return self.git("merge-tree", "--write-tree", ours, theirs)

    def _is_merge(self, oid: str) -> bool:
        return " " in self._show(oid, "%P")

    def _show(self, oid: str, form: str) -> str:
        return self.git("log", "-1", f"--format={form}", oid)


Situation = Callable[[Host, Pull, str], Story | None]

LANDED: dict[str, Situation] = {
    "Squash with an unseen last commit, in GitHub's words": partial(Host.unseen, words="github"),
    "The same, in GitLab's words": partial(Host.unseen, words="gitlab"),
    "The same, with only a title": partial(Host.unseen, words="title"),
    "Updated from the trunk on the host, then squashed": partial(Host.updated, conflict=False),
    "The same, with a conflict resolved there": partial(Host.updated, conflict=True),
    "One commit for three requests, from a merge queue": Host.batched,
    "Rebased, with an unseen last commit": Host.rebased,
    "Squash, then 30 more commits": Host.buried,
}
NOT_LANDED: dict[str, Situation] = {
    "Closed unmerged": Host.closed,
    "Beaten by someone else's similar change": Host.beaten,
    "Merged only up to the first commit": partial(Host.in_part, last=0),
    "Merged without the last commit": partial(Host.in_part, last=-2),
    "Reverted": Host.reverted,
}
