"""Sync against the loopback fake: requests made, and speed beside python-bugzilla."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import bugzilla

from benchmarks.common import print_table, seconds
from tests.fake_bugzilla import TRIAGER_KEY, FakeBugzilla
from triage_tui.mirror.database import Mirror
from triage_tui.sources.bugzilla.sites import STOCK
from triage_tui.tracker.sync import Options, sync

BUGS = 10_000
LATENCY = 0.1
# One request a bug is slow, and its rate does not depend on the number of bugs.
BUGS_ONE_BY_ONE = 100


def count_requests(bugs: int, key: str) -> list[int]:
    """For a first sync, and for two in which nothing changed: at once, and a day later."""
    os.environ["BUGZILLA_API_KEY"] = key
    counts = []
    with FakeBugzilla() as server, tempfile.TemporaryDirectory() as home, Mirror(Path(home)) as mirror:
        server.tracker.populate(bugs)
        for pause in (0, 60, 86_400):
            server.tracker.clock += pause
            server.requests.clear()
            sync(mirror, server.url, Options(products=["Notepad"]), train=False)
            counts.append(len(server.requests))
    del os.environ["BUGZILLA_API_KEY"]
    return counts


def serve(pipe: Connection) -> None:
    with FakeBugzilla(latency=LATENCY) as server:
        server.tracker.populate(BUGS)
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def slow_server() -> Iterator[str]:
    """In a process of its own, so that it does not share an interpreter with the client."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=serve, args=[theirs], daemon=True)
    process.start()
    yield ours.recv()
    ours.send("stop")
    process.join()


def time_sync(url: str) -> tuple[float, float]:
    """Seconds until every report is stored, and until it is indexed too."""
    stored = started = time.perf_counter()

    def note(stage: str, done: int, total: int | None) -> None:
        nonlocal stored
        stored = time.perf_counter() if stage == "Reports" else stored

    with tempfile.TemporaryDirectory() as home, Mirror(Path(home)) as mirror:
        assert sync(mirror, url, train=False, progress=note).counts["added"] == BUGS
        return stored - started, time.perf_counter() - started


def peer_fetch(url: str, count: int, details: Callable[[Any, list[int]], object]) -> None:
    """Pages of the size that triage uses. Nothing is stored."""
    peer = bugzilla.Bugzilla(f"{url}/rest", force_rest=True, use_creds=False)
    query = {"f1": "bug_id", "o1": "greaterthan", "order": "bug_id", "limit": min(count, STOCK.batch_size)}
    last = 0
    while last < count:
        ids = [bug.id for bug in peer.query(query | {"v1": last})]
        details(peer, ids)
        last = ids[-1]


def batched(*routes: str) -> Callable[[Any, list[int]], object]:
    """Over REST its own methods ask for one bug at a time, so batches go through its backend."""
    return lambda peer, ids: [
        peer._backend._get(f"/bug/{ids[0]}/{route}", {"ids": ids[1:]}) for route in routes
    ]


def main() -> None:
    rows: list[tuple[object, ...]] = []
    for bugs, key in ((1000, ""), (2000, TRIAGER_KEY)):
        first, at_once, next_day = count_requests(bugs, key)
        how = f"{bugs:,} bugs, {'with a key' if key else 'anonymous'}"
        rows.append((f"Requests per 1,000 bugs ({how})", "at most 15", f"{first * 1000 / bugs:.1f}"))
        rows.append((f"Requests when nothing changed ({how})", "at most 4", max(at_once, next_day)))
    print_table(("Measure", "Target", "triage"), rows)

    peers = [
        ("the same data, in batches", BUGS, batched("comment", "history", "attachment")),
        ("fields and comments only, in batches", BUGS, batched("comment")),
        ("fields and `get_comments`", BUGS_ONE_BY_ONE, lambda peer, ids: peer.get_comments(ids)),
    ]
    with slow_server() as url:
        stored, indexed = time_sync(url)
        rates = [(name, count / seconds(peer_fetch, url, count, details)) for name, count, details in peers]
    print()
    print_table(
        (f"{BUGS:,} bugs at {LATENCY * 1000:.0f} ms", "Bugs/s", "triage is faster by (target 2)"),
        [
            ("triage: fields, comments, history, attachment lists, stored", f"{BUGS / stored:,.0f}", ""),
            ("triage: indexed too", f"{BUGS / indexed:,.0f}", ""),
            *(
                (f"python-bugzilla: {name}", f"{rate:,.0f}", f"{BUGS / stored / rate:.1f}")
                for name, rate in rates
            ),
        ],
    )


if __name__ == "__main__":
    main()
