"""Finding out which writers' refs have news, and bringing it here. The store is only read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from git_mem import __version__
from git_mem.errors import InputError
from git_mem.git.object_cache import Entry
from git_mem.git.transport import Remote, RemoteError, SilentRemoteError
from git_mem.store.channels import Feed
from git_mem.sync import layout
from git_mem.sync.report import Skipped


@dataclass(frozen=True)
class News:
    ref: str
    tip: str
    files: Sequence[Entry]  # those not read yet


@dataclass(frozen=True)
class Delivery:
    news: list[News]
    lost: list[Feed]  # deleted, rewritten or ruined since they were read
    skipped: list[Skipped]
    ruined: set[str]  # refs that arrived, and cannot be a writer's


def fetch(
    remote: Remote, listed: Mapping[str, str], feeds: Mapping[str, Feed], needed: Sequence[str]
) -> Delivery:
    """Fetch the refs that have moved, and those of `needed` that the cache lacks."""
    gone = [feed for feed in feeds.values() if feed.tip is not None and feed.ref not in listed]
    delivery = Delivery([], gone, [], set())
    tips = {}
    for ref, tip in sorted(listed.items()):
        if objection := layout.objection_to(ref):
            delivery.skipped.append(Skipped(ref, None, objection))
        else:
            tips[ref] = tip
    # What an earlier release had to skip, this one may understand.
    read = {r: f.tip for r, f in feeds.items() if f.tip and f.skipped_by in (None, __version__)}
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
            delivery.skipped.append(Skipped(ref, None, reason))
        elif read.get(ref) != tips[ref]:
            _unpack(remote, delivery, ref, tips[ref], feeds.get(ref), read.get(ref))
    return delivery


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
    remote: Remote, delivery: Delivery, ref: str, tip: str, feed: Feed | None, read: str | None
) -> None:
    cache = remote.cache
    try:
        files = layout.listing(cache, tip)
    except InputError as error:
        delivery.skipped.append(Skipped(ref, None, str(error)))
        delivery.ruined.add(ref)
        files = None
    earlier = set(cache.entries(read)) if read and cache.holds([read]) else None
    if earlier is None or not earlier.issubset(files or ()):
        earlier = set()
        delivery.lost.extend([feed] if feed and feed.tip is not None else [])
    if files is not None:
        delivery.news.append(News(ref, tip, [entry for entry in files if entry not in earlier]))
