"""Finding out which writers' refs have news, and bringing it here. The store is only read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from git_mem import __version__
from git_mem.errors import InputError
from git_mem.git.object_cache import TreeEntry
from git_mem.git.transport import Remote, RemoteError, SilentRemoteError
from git_mem.store.remote_state import WriterRef
from git_mem.sync import ref_format
from git_mem.sync.result import Skipped


@dataclass(frozen=True)
class RefUpdate:
    ref: str
    tip: str
    files: Sequence[TreeEntry]  # those not read yet


@dataclass(frozen=True)
class Fetched:
    news: list[RefUpdate]
    lost: list[WriterRef]  # deleted, rewritten or ruined since they were read
    skipped: list[Skipped]
    ruined: set[str]  # refs that arrived, and cannot be a writer's


def fetch(
    remote: Remote,
    listed: Mapping[str, str],
    writer_refs: Mapping[str, WriterRef],
    needed: Sequence[str],
) -> Fetched:
    """Fetch the refs that have moved, and those of `needed` that the cache lacks."""
    gone = [
        writer_ref
        for writer_ref in writer_refs.values()
        if writer_ref.tip is not None and writer_ref.ref not in listed
    ]
    fetched = Fetched([], gone, [], set())
    tips = {}
    for ref, tip in sorted(listed.items()):
        if objection := ref_format.objection_to(ref):
            fetched.skipped.append(Skipped(ref, None, objection))
        else:
            tips[ref] = tip
    # What an earlier release had to skip, this one may understand.
    read = {
        r: f.tip for r, f in writer_refs.items() if f.tip and f.skipped_by in (None, __version__)
    }
    wanted = [ref for ref, tip in tips.items() if read.get(ref) != tip or ref in needed]
    cached = remote.cache.holds(oid for ref in wanted for oid in (tips[ref], read.get(ref)) if oid)
    missing = {
        ref: read[ref] if read.get(ref) in cached else None
        for ref in wanted
        if tips[ref] not in cached
    }
    failed = _download(remote, missing)
    cached |= remote.cache.holds(tips[ref] for ref in missing)
    for ref in wanted:
        if tips[ref] not in cached:
            reason = failed.get(ref, "it was rewritten just now; the next sync will read it")
            fetched.skipped.append(Skipped(ref, None, reason))
        elif read.get(ref) != tips[ref]:
            _unpack(remote, fetched, ref, tips[ref], writer_refs.get(ref), read.get(ref))
    return fetched


def _download(remote: Remote, refs: Mapping[str, str | None]) -> dict[str, str]:
    """Returns why each ref that could not be fetched could not."""
    try:
        remote.fetch(refs)
    except SilentRemoteError:
        raise
    except RemoteError as error:
        if len(refs) == 1:
            remote.refs("HEAD")  # raises if it is the connection, and not the ref, that failed
            return dict.fromkeys(refs, str(error))
        pairs = list(refs.items())
        halves = (pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :])
        return _download(remote, dict(halves[0])) | _download(remote, dict(halves[1]))
    return {}


def _unpack(
    remote: Remote,
    fetched: Fetched,
    ref: str,
    tip: str,
    writer_ref: WriterRef | None,
    read: str | None,
) -> None:
    cache = remote.cache
    try:
        files = ref_format.listing(cache, tip)
    except InputError as error:
        fetched.skipped.append(Skipped(ref, None, str(error)))
        fetched.ruined.add(ref)
        files = None
    earlier = set(cache.entries(read)) if read and cache.holds([read]) else None
    if earlier is None or not earlier.issubset(files or ()):
        earlier = set()
        fetched.lost.extend([writer_ref] if writer_ref and writer_ref.tip is not None else [])
    if files is not None:
        fetched.news.append(RefUpdate(ref, tip, [entry for entry in files if entry not in earlier]))
