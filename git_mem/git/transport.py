"""Listing, fetching and pushing refs by name, with no trace in the repository."""

import os
from collections.abc import Iterator, Mapping, Sequence

from git_mem.config import Settings
from git_mem.errors import GitError
from git_mem.frozen import Frozen
from git_mem.git import process
from git_mem.git.object_cache import ObjectCache
from git_mem.redact import redact
from git_mem.text import one_line

# Off a terminal nobody can press Ctrl-C, so a silent server must not hold the command for ever.
LISTING_SECONDS = 30.0
TRANSFER_SECONDS = 600.0
_REFS_AT_ONCE = 100  # with their tips, they must fit a command line on Windows

# Git is given a remote that has only the real one's way of connecting. Its refspecs, mirroring,
# pruning and filters would touch the user's refs, or leave objects out.
_STAND_IN = "git-mem-sync"
_CONNECTION_KEYS = (
    "url",
    "pushurl",
    "proxy",
    "proxyauthmethod",
    "uploadpack",
    "receivepack",
    "vcs",
)
_OVERRIDES = {
    "core.bigFileThreshold": "16m",  # larger objects are streamed to disk
    "fetch.unpackLimit": "1",  # a pack arrives whole or not at all
    "fetch.writeCommitGraph": "false",
    "fetch.bundleURI": "",
    "pack.window": "0",  # a writer's files have too little in common to repay a search for deltas
    "push.pushOption": "",
    "push.negotiate": "false",
}
_FETCH = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc")
_PUSH = ("--porcelain", "--no-verify", "--no-follow-tags", "--no-signed")


class RemoteError(GitError):
    """The remote could not be reached, or refused."""


class SilentRemoteError(RemoteError):
    """The remote did not answer in time."""


class Remote(Frozen):
    name: str
    settings: Settings
    cache: ObjectCache
    attended: bool = False  # someone is at a terminal, and can answer a prompt

    def refs(self, *patterns: str) -> dict[str, str]:
        listing = self._run("reach", ["ls-remote", "--refs", _STAND_IN, *patterns], LISTING_SECONDS)
        refs = {}
        for row in listing.split("\n"):
            oid, _, ref = row.partition("\t")
            if ref:
                refs[ref] = oid
        return refs

    def fetch(self, refs: Mapping[str, str | None], seconds: float | None = None) -> None:
        """Bring each ref's objects into the cache, given the tip of it that is there already."""
        pairs = list(refs.items())
        for start in range(0, len(pairs), _REFS_AT_ONCE):
            chosen = dict(pairs[start : start + _REFS_AT_ONCE])
            tips = [f"--negotiation-tip={tip}" for tip in chosen.values() if tip]
            # The project's own commits have nothing in common with these refs.
            algorithm = "consecutive" if tips else "noop"
            offer = ["-c", f"fetch.negotiationAlgorithm={algorithm}"]
            asked = [*offer, "fetch", "-q", "--recurse-submodules=no", *_FETCH, *tips]
            self._run("fetch from", [*asked, _STAND_IN, *chosen], seconds or TRANSFER_SECONDS)

    def push(self, ref: str, tip: str, expected: str | None) -> None:
        """Move `ref` to `tip`, unless it is no longer at `expected`."""
        lease = f"--force-with-lease={ref}:{expected or ''}"
        asked = ["push", "--recurse-submodules=no", *_PUSH, lease, _STAND_IN, f"{tip}:{ref}"]
        self._run("push to", asked, TRANSFER_SECONDS)

    def _run(self, verb: str, arguments: Sequence[str], seconds: float) -> str:
        try:
            return self.cache.reach_remote(
                *arguments, env=self._config_variables(), timeout=seconds, attended=self.attended
            )
        except process.GitTimeoutError:
            cause = f"no answer in {seconds:g} seconds"
            raise SilentRemoteError(self._explain(verb, cause)) from None
        except process.GitExitError as error:
            cause = " ".join([*_refusals(error.stdout), process.decode(error.stderr)])
            raise RemoteError(self._explain(verb, cause)) from None

    def _explain(self, verb: str, cause: str) -> str:
        cause = one_line(redact(cause.replace(_STAND_IN, self.name)), 400).rstrip(".")
        return f"cannot {verb} the remote {self.name}: {cause}"

    def _config_variables(self) -> dict[str, str]:
        """Settings go in variables, where a URL's password is not on show to other users."""
        variables = {}
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for key, value in self._configuration():
            variables[f"GIT_CONFIG_KEY_{count}"] = key
            variables[f"GIT_CONFIG_VALUE_{count}"] = value
            count += 1
        variables["GIT_CONFIG_COUNT"] = str(count)
        return variables

    def _configuration(self) -> Iterator[tuple[str, str]]:
        yield from _OVERRIDES.items()
        for key in _CONNECTION_KEYS:
            for value in self.settings.git.get(f"remote.{self.name}.{key}", ()):
                yield f"remote.{_STAND_IN}.{key}", value
        urls = self.settings.git.get(f"remote.{self.name}.url")
        is_on_disk = urls and os.path.isdir(os.path.join(self.cache.root, urls[0]))
        if is_on_disk and not self.settings.get(f"remote.{self.name}.uploadpack"):
            # Its git runs here, where a search for deltas has no transfer to shorten.
            yield f"remote.{_STAND_IN}.uploadpack", "git -c pack.window=0 upload-pack"


def _refusals(output: bytes) -> list[str]:
    """Why each ref was rejected, from what `push --porcelain` prints."""
    rows = process.decode(output).split("\n")
    return [row.rpartition("\t")[2] for row in rows if row.startswith("!")]
