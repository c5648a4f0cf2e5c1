"""Seeded runs in which the tracker changes, the network fails and the client dies."""

import os
import random
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from tests.fake_bugzilla import TRIAGER_KEY, Reply
from tests.fake_bugzilla.server import MAINTENANCE
from tests.fake_bugzilla.tracker import Refusal
from tests.tracker.steps import ids_in, pushed, stage, stages, synced, times_posted
from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.tracker import outbox
from triage_tui.tracker.push import push
from triage_tui.tracker.sync import sync

CRASHED = Reply(200, {"error": True, "code": 100500, "message": "The database is down"})
THROTTLED = Reply(429, "Slow down", {"Retry-After": "0"})


def change_something(tracker, rng):
    """Often within the same second as the last change, and sometimes stamped well before it commits."""
    bug, other = rng.sample(sorted(tracker.bugs), 2)
    changes = [
        lambda: tracker.file("Filed meanwhile"),
        lambda: tracker.comment(bug, f"Comment {rng.random()}"),
        lambda: tracker.hide_comment(bug, rng.randrange(len(tracker.comments[bug]))),
        lambda: tracker.update(bug, {"dupe_of": other}),
        lambda: tracker.update(bug, {"status": "CONFIRMED", "summary": f"Summary {rng.random()}"}),
        lambda: tracker.hide(bug),
        lambda: tracker.update(bug, {"groups": {"remove": ["security"]}}),
        lambda: tracker.delete(bug),
    ]
    delay = rng.choice([0, 0, 3, 45])
    tracker.clock -= delay
    with suppress(Refusal):
        rng.choice(changes)()
    tracker.clock += delay + rng.choice([0, 0, 1, 600])


def misbehave(server, rng, request):
    """A fault may strike before the request is handled, or after."""
    if rng.random() > 0.25:
        return None
    if rng.random() < 0.3:
        return rng.choice([MAINTENANCE, CRASHED, THROTTLED])
    reply = server.answer(request)
    return rng.choice([reply._replace(cut=True), MAINTENANCE, CRASHED])


def interrupting(rng):
    def progress(stage, done, total):
        if rng.random() < 0.15:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("seed", range(12))
def test_after_the_next_sync_the_mirror_equals_the_server(server, mirror, small_batches, seed):
    rng, faults = random.Random(seed), random.Random(seed)
    server.tracker.populate(50, seed)
    server.api.page_cap = rng.choice([7, 20, 10_000])

    def chaos(request):
        if faults.random() < 0.3 and len(server.tracker.bugs) > 20:
            change_something(server.tracker, faults)
        return misbehave(server, faults, request)

    server.intercept = chaos
    for _ in range(3):
        with suppress(TriageError, KeyboardInterrupt):
            sync(mirror, server.url, train=False, progress=interrupting(rng))
    with server.lock:
        server.intercept = lambda request: None

    # A report that vanishes leaves no sign until reconciliation, which is due by the next morning.
    with suppress(TriageError):
        synced(mirror, server)
    visible = {bug["id"] for bug in server.tracker.bugs.values() if not bug["groups"]}
    assert visible.isdisjoint(server.differences(mirror))
    server.tracker.clock += times.DAY
    synced(mirror, server, prune=len(set(ids_in(mirror)) - visible) > 10)
    assert server.differences(mirror) == []


def stage_some(server, mirror, monkeypatch, rng):
    monkeypatch.setenv("BUGZILLA_API_KEY", TRIAGER_KEY)
    for number in range(7):
        server.tracker.file(f"Bug {number}")
    server.tracker.clock += times.HOUR
    synced(mirror, server)
    links = [stage(mirror, report_id, rng.randint(1, 2), "Same cause.") for report_id in (3, 4, 5)]
    stage(mirror, 7, component="Printing")
    return [
        *links,
        stage(mirror, 1, comment="Confirmed.", status="CONFIRMED"),
        stage(mirror, 6, comment="Why?"),
    ]


def check_delivered_once(server, mirror, decisions):
    with server.lock:
        server.intercept = lambda request: None
    pushed(mirror)
    assert set(stages(mirror)) == {"sent"}
    assert [times_posted(server, decision) for decision in decisions] == [1] * len(decisions)
    assert server.tracker.bugs[7]["component"] == "Printing"
    synced(mirror, server)
    assert server.differences(mirror) == []


@pytest.mark.parametrize("seed", range(8))
def test_no_comment_is_posted_twice(server, mirror, monkeypatch, seed):
    rng = random.Random(seed)
    decisions = stage_some(server, mirror, monkeypatch, rng)

    def chaos(request):
        server.tracker.clock += rng.randint(0, 1)
        tries = 3 if request.method == "PUT" else 1
        return next(filter(None, (misbehave(server, rng, request) for _ in range(tries))), None)

    server.intercept = chaos
    for _ in range(3):
        with suppress(TriageError, KeyboardInterrupt):
            list(push(mirror, outbox.waiting(mirror), progress=interrupting(rng)))
    check_delivered_once(server, mirror, decisions)


def kill_command(server, words, is_the_moment, *, once_handled=False):
    """Run the real command, and kill it while it waits for a reply."""
    started = threading.Event()

    def intercept(request):
        if not is_the_moment(request):
            return None
        started.wait()
        process.kill()
        return server.answer(request) if once_handled else MAINTENANCE

    server.intercept = intercept
    process = subprocess.Popen(
        [sys.executable, "-m", "triage_tui", *words], env=os.environ, stdout=subprocess.DEVNULL
    )
    started.set()
    assert process.wait(timeout=120) not in (0, 1)
    with server.lock:
        server.intercept = lambda request: None


@pytest.mark.parametrize("once_handled", [False, True])
def test_a_killed_push_is_finished_by_the_next(server, mirror, monkeypatch, once_handled):
    decisions = stage_some(server, mirror, monkeypatch, random.Random(0))
    kill_command(
        server, ["push", "--yes"], lambda request: len(server.writes()) == 2, once_handled=once_handled
    )
    assert stages(mirror)[:3] == ["sent", "sending", "staged"]
    check_delivered_once(server, mirror, decisions)


def test_a_killed_sync_is_finished_by_the_next(server, mirror):
    server.tracker.populate(600)
    kill_command(server, ["sync", server.url], lambda request: request.path.endswith("/history"))
    sync(mirror, train=False)
    assert server.differences(mirror) == []
