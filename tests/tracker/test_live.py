"""The whole round trip against a real Bugzilla. It files and changes bugs: use a throwaway server.

Set TRIAGE_TEST_BUGZILLA_URL and TRIAGE_TEST_BUGZILLA_KEY. The key's account needs `editbugs`.
"""

import json
import os
import time
from base64 import b64encode

import httpx
import pytest

from tests.helpers import triage
from tests.tracker.steps import ids_in, stages
from triage_tui import times
from triage_tui.mirror.reports import load_report, load_reports

URL = os.environ.get("TRIAGE_TEST_BUGZILLA_URL", "").rstrip("/")
KEY = os.environ.get("TRIAGE_TEST_BUGZILLA_KEY", "")
TRACE = "#0 flush_buffer () at save.cc:88\n#1 save_document () at document.cc:412 – café\n"

pytestmark = pytest.mark.skipif(not (URL and KEY), reason="no throwaway Bugzilla is named")


@pytest.fixture(autouse=True)
def quick_and_local(monkeypatch):
    """Replaces the fixture that keeps the other tests on loopback."""
    monkeypatch.setenv("BUGZILLA_API_KEY", KEY)


def call(method, route, query=None, **body):
    """A colleague's request, which shares no code with triage."""
    params = (query or {}) | {"Bugzilla_api_key": KEY}
    headers = {"Accept": "application/json"}
    reply = httpx.request(
        method, f"{URL}/rest/{route}", params=params, json=body or None, headers=headers, timeout=300
    )
    answer = reply.json()
    assert not answer.get("error"), answer
    return answer


def bug(bug_id):
    return call("GET", f"bug/{bug_id}")["bugs"][0]


def comments(bug_id):
    return [c["text"] for c in call("GET", f"bug/{bug_id}/comment")["bugs"][str(bug_id)]["comments"]]


def run(*words, status=0):
    outcome = triage(*words)
    assert outcome.status == status, outcome
    assert KEY not in outcome.out + outcome.err
    return outcome.out


def assert_mirror_equals_server(mirror, touched):
    fields = ("summary", "status", "resolution", "dupe_of")
    query = {"f1": "bug_id", "o1": "greaterthan", "v1": 0, "order": "bug_id"}
    query["include_fields"] = ",".join(("id", "last_change_time", *fields))
    theirs = {}
    while page := call("GET", "bug", query)["bugs"]:
        theirs |= {b["id"]: (b["last_change_time"], *(b[field] for field in fields)) for b in page}
        query["v1"] = page[-1]["id"]
    reports = load_reports(mirror, ids_in(mirror))
    assert {
        r.id: (times.to_iso(r.changed), *(getattr(r, f) for f in fields)) for r in reports.values()
    } == theirs
    for bug_id in touched:
        assert [comment.text for comment in reports[bug_id].comments] == comments(bug_id)


def test_sync_edit_push_conflict_and_revert(mirror):
    run("sync", f"{URL}/show_bug.cgi?id=1", "--no-train")
    ids = ids_in(mirror)
    assert len(ids) >= 2000
    assert_mirror_equals_server(mirror, ids[:: len(ids) // 4])

    first = bug(ids[0])
    model = {field: first[field] for field in ("product", "component", "version", "op_sys", "platform")}
    filed = [
        call("POST", "bug", summary=f"Größe 日本語 {n}", description="Crash 🙂", **model)["id"]
        for n in range(4)
    ]
    master, duplicate, contested, second = filed
    data = b64encode(TRACE.encode()).decode()
    call(
        "POST",
        f"bug/{master}/attachment",
        data=data,
        file_name="bt.txt",
        summary="bt",
        content_type="text/plain",
    )
    call("PUT", f"bug/{ids[0]}", whiteboard=f"edited {time.time()}", comment={"body": "Edited."})
    run("sync", "--no-train")
    assert_mirror_equals_server(mirror, [ids[0], master])
    assert [file.text for file in load_report(mirror, master).attachments] == [TRACE]
    assert load_report(mirror, ids[0]).history[-1].field == "whiteboard"

    run("mark", duplicate, contested, second, "--duplicate-of", master)
    call("PUT", f"bug/{contested}", status="RESOLVED", resolution="FIXED")
    assert "resolved as FIXED" in run("push", "--yes", status=1)
    assert stages(mirror) == ["sent", "conflict", "sent"]
    assert (bug(duplicate)["dupe_of"], bug(contested)["resolution"]) == (master, "FIXED")
    run("push", "--drop", contested)
    run("push", "--yes")
    tags = {row["id"]: row["tag"] for row in map(json.loads, run("sent", "--json").splitlines())}
    assert sum(tags[duplicate] in text for text in comments(duplicate)) == 1

    run("revert", duplicate, "--yes")
    reopened = bug(duplicate)
    assert (reopened["is_open"], reopened["dupe_of"]) == (True, None)
    run("sync", "--reconcile", "--no-train")
    assert_mirror_equals_server(mirror, filed)
