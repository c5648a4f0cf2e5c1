"""Tie a mirror to one Bugzilla, and open sessions with it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from filelock import FileLock, Timeout

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.identity import check_same_tracker
from triage_tui.mirror.origins import claim_site
from triage_tui.sources.bugzilla import address
from triage_tui.sources.bugzilla.client import Client, Server, discover
from triage_tui.sources.bugzilla.replies import Blocked
from triage_tui.sources.bugzilla.search import bugs_among
from triage_tui.sources.bugzilla.sites import site_of
from triage_tui.sources.bugzilla_json import to_record

_SAMPLE_SIZE = 50


def api_key() -> str:
    return os.environ.get("BUGZILLA_API_KEY", "").strip()


def require_key() -> None:
    if not api_key():
        raise TriageError("Sending needs an API key. Set $BUGZILLA_API_KEY; the decisions stay staged.")


def stored_server(mirror: Mirror) -> Server | None:
    """None for a mirror made from files."""
    stored = mirror.meta("server")
    return msgspec.convert(stored, Server) if stored else None


def find_server(mirror: Mirror, pasted: str | None = None, *, moved: bool = False) -> Server:
    """The mirror's own server, or the one that the user names if it may take that place."""
    stored = stored_server(mirror)
    if pasted is None:
        if stored is None:
            raise TriageError(
                "This mirror follows no tracker yet. Name one once:"
                " triage sync https://bugzilla.example.org --product NAME"
            )
        return stored
    url = address.base_url(pasted)
    if stored and url == stored.url:
        return stored
    taken = stored.url if stored and mirror.revision and not moved else ""
    # On the same host, a redirect may yet lead to the mirror's own tracker.
    if not taken or address.host_of(url) == address.host_of(taken):
        with _minding_blocks(mirror, url, ""):
            found = discover(url)
        if not taken or address.same_tracker(found.url, taken):
            return found
    raise TriageError(
        f"This mirror follows {taken}, and one mirror holds one tracker. Give {url} another"
        " folder with --home, or add --moved if it is the same tracker at a new address."
    )


@contextmanager
def connect(mirror: Mirror, server: Server | None = None) -> Iterator[Client]:
    """Logged in if the environment has a key."""
    server = server or find_server(mirror)
    with _minding_blocks(mirror, server.url, server.version), Client(server) as client:
        if key := api_key():
            client.log_in(key)
        yield client


def adopt(mirror: Mirror, client: Client) -> None:
    """Make the client's server the mirror's own, unless the stored reports come from another."""
    stored = stored_server(mirror)
    if mirror.revision and not (stored and address.same_tracker(stored.url, client.url)):
        if stored is None:
            claim_site(mirror, client.url)
        _check_sample(mirror, client)
    with mirror.transaction():
        mirror.set_meta("server", client.server)
        mirror.set_meta("bugzilla_url", client.url)


@contextmanager
def exclusive(mirror: Mirror, job: str) -> Iterator[None]:
    """The system frees the lock of a killed process."""
    try:
        lock = FileLock(mirror.home / f"{job}.lock").acquire(timeout=0)
    except Timeout:
        raise TriageError(f"Another {job} is running on this mirror. Wait until it has finished.") from None
    with lock:
        yield


def _check_sample(mirror: Mirror, client: Client) -> None:
    sql = "SELECT id FROM reports WHERE NOT is_private ORDER BY random() LIMIT ?"
    sample = [report_id for (report_id,) in mirror.rows(sql, [_SAMPLE_SIZE])]
    bugs = bugs_among(client, sample, {"include_fields": "id,summary,creator,creation_time"})
    if sample and not bugs:
        raise TriageError(
            f"{client.url} shows none of this mirror's reports, so it seems to be another tracker."
            " Give it another folder with --home."
        )
    check_same_tracker(mirror, [to_record(bug) for bug in bugs], client.url)


@contextmanager
def _minding_blocks(mirror: Mirror, url: str, version: str) -> Iterator[None]:
    """Each request restarts Mozilla's block, so later runs keep away too."""
    key = f"blocked_until {address.host_of(url)}"
    left = mirror.meta(key, 0) - times.now()
    if left > 0:
        raise TriageError(
            f"{url} has blocked this address, and a request now would restart the block."
            f" Try again in {times.span(left + 60)}."
        )
    try:
        yield
    except Blocked:
        mirror.set_meta(key, times.now() + site_of(url, version).block_seconds)
        raise
