"""The fake must answer as the real Bugzilla 5.2 did."""

import json
from pathlib import Path

import httpx

from tests.fake_bugzilla import FakeBugzilla
from tests.fake_bugzilla.server import MAINTENANCE
from tests.fake_bugzilla.tracker import ADMIN, OTHER, REPORTER, TRIAGER
from triage_tui import times

RECORDINGS = {
    int(path.name[:2]): json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parent / "recorded").glob("*.json"))
}
WRITE_TIMES = {19: "20:29:06", 27: "20:29:14", 28: "20:29:15", 38: "20:29:27", 39: "20:29:29"}
WRITE_TIMES |= {2: "20:28:46", 40: "20:29:31", 43: "20:29:35"}


def set_clock(tracker, time_of_day):
    tracker.clock = times.from_iso(f"2027-01-04T{time_of_day}Z")


def file_the_recorded_bugs(tracker):
    summaries = {bug["id"]: bug["summary"] for n in (7, 14) for bug in RECORDINGS[n]["response"]["bugs"]}
    described = {
        int(key): bug["comments"][0]["text"] for key, bug in RECORDINGS[20]["response"]["bugs"].items()
    }
    for number in range(1, 13):
        tracker.clock = times.from_iso(f"2024-03-{number:02}T10:00:00Z")
        tracker.file(
            summaries.get(number, "Another bug"),
            described.get(number, "Its description"),
            creator=OTHER if number % 2 else REPORTER,
            groups=["security"] if number == 5 else [],
            cf_crash_signature="[@ SaveBuffer::flush]\r\n[@ Document::save]" if number == 1 else "",
        )
    trace = "#0 SaveBuffer::flush (this=0x0) at save.cc:88\n#1 Document::save () at document.cc:412 – café\n"
    set_clock(tracker, "20:20:24")
    tracker.attach(1, "trace.txt", trace.encode(), note="Here it is.")
    set_clock(tracker, "20:20:25")
    tracker.attach(1, "old.log", "café: écriture refusée\n".encode("latin-1"), "application/octet-stream")
    set_clock(tracker, "20:20:27")
    tracker.attach(1, "shot.png", bytes(17), "image/png")
    tracker.attach(1, "secret.txt", b"private", is_private=True)
    set_clock(tracker, "20:20:29")
    edits = {"keywords": {"add": ["crash"]}, "severity": "critical", "status": "CONFIRMED"}
    tracker.update(1, edits | {"comment": {"body": "Confirmed on 1.0."}}, TRIAGER)


def set_the_scene(server, number):
    """The settings and changes that went with a recording."""
    tracker = server.tracker
    if number in WRITE_TIMES:
        set_clock(tracker, WRITE_TIMES[number])
    server.api.page_cap = 4 if number == 11 else 10_000
    server.api.demands_login = number == 49
    server.intercept = lambda request: MAINTENANCE if number == 50 else None
    tracker.demands_comment = number == 37
    if number == 19:
        tracker.comment(2, "For insiders", ADMIN, is_private=True)
    if number == 40:
        tracker.update(10, {"status": "RESOLVED", "resolution": "FIXED"})
    if number == 51:
        tracker.hide(3)


def comparable(value):
    """Without wording, details of users, and the order of one edit's changes, which varies."""
    if isinstance(value, list):
        items = [comparable(item) for item in value]
        is_edit = items and isinstance(items[0], dict) and "field_name" in items[0]
        return sorted(items, key=lambda change: change["field_name"]) if is_edit else items
    if isinstance(value, dict):
        left_out = ("message", "documentation", "_detail")
        return {key: comparable(item) for key, item in value.items() if not key.endswith(left_out)}
    return value


def test_the_fake_gives_every_recorded_reply():
    assert len(RECORDINGS) == 51
    with FakeBugzilla() as server, httpx.Client(base_url=server.url, trust_env=False) as http:
        file_the_recorded_bugs(server.tracker)
        for number, recorded in RECORDINGS.items():
            set_the_scene(server, number)
            body = recorded["body"]
            reply = http.request(
                recorded["method"],
                f"{recorded['path']}?{recorded['query']}",
                headers=recorded["headers"],
                content=json.dumps(body) if isinstance(body, dict) else body,
            )
            assert reply.status_code == recorded["status"], number
            assert reply.headers["Content-Type"] == recorded["content_type"], number
            if isinstance(recorded["response"], dict):
                assert comparable(reply.json()) == comparable(recorded["response"]), number
