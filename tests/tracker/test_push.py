import csv
import io
import json

import pytest

from tests.fake_bugzilla import ADMIN_KEY, REPORTER_KEY, TRIAGER_KEY, Reply
from tests.fake_bugzilla.server import MAINTENANCE
from tests.fake_bugzilla.tracker import OTHER, TRIAGER
from tests.helpers import record, triage
from tests.tracker.steps import pushed, stage, stages, synced, times_posted
from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.tracker import outbox
from triage_tui.tracker.connection import exclusive
from triage_tui.tracker.push import Fate, push

SECRET = "An attacker who sends a crafted font can read the heap."


@pytest.fixture
def tracker(server, mirror, monkeypatch):
    """Five open bugs, mirrored. The server's clock ticks with each request."""
    monkeypatch.setenv("BUGZILLA_API_KEY", TRIAGER_KEY)
    for number in range(1, 6):
        server.tracker.file(f"Bug number {number}", "Thanks for looking into this problem.", creator=OTHER)
    server.tracker.clock += times.HOUR
    synced(mirror, server)
    server.intercept = lambda request: tick(server)
    return server.tracker


@pytest.fixture
def private(server, tracker, mirror, monkeypatch):
    """The id of a private bug, in a mirror synced with a key that sees it."""
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    bug_id = tracker.file(
        "Font exploit", f"{SECRET}\nThanks for looking into this problem.", groups=["security"]
    )
    tracker.bugs[bug_id]["cf_crash_signature"] = "[@ FontTable::parse]"
    tracker.comment(1, "The customer is Initech of Texas", is_private=True)
    synced(mirror, server)
    return bug_id


def tick(server):
    server.tracker.clock += 1


def on_first_write(server, fault):
    def intercept(request):
        tick(server)
        return fault(request) if request.method == "PUT" and len(server.writes()) == 1 else None

    server.intercept = intercept


def test_push_shows_exactly_what_it_sends_and_only_after_confirmation(server, tracker, mirror):
    decision = stage(mirror, 2, 1, "Same stack.")
    preview = triage("push", "--dry-run")
    assert "2: duplicate of 1" in preview.out
    assert f"> Same stack.\n    >\n    > [triage:{decision.tag}]" in preview.out
    assert (triage("push").status, triage("push", stdin=b"n\n").status) == (1, 1)
    assert server.writes() == []

    assert triage("push", "--comment", "2", "One cause.", stdin=b"y\n").status == 0
    [write] = server.writes()
    comment = {"body": f"One cause.\n\n[triage:{decision.tag}]"}
    assert json.loads(write.body) == {"dupe_of": 1, "comment": comment, "Bugzilla_api_key": TRIAGER_KEY}
    assert server.differences(mirror) == []
    assert "sent 2: duplicate of 1" in triage("sent").out
    assert json.loads(triage("sent", "--json").out)["receipt"]["before"]["status"] == "UNCONFIRMED"
    assert "No decision is staged" in triage("push", "--yes").err


def test_push_needs_a_key_and_the_mirror_to_itself(server, tracker, mirror, monkeypatch):
    stage(mirror, 2, 1)
    with exclusive(mirror, "push"):
        assert "Another push is running" in triage("push", "--yes").err
    monkeypatch.delenv("BUGZILLA_API_KEY")
    assert "needs an API key" in triage("push", "--yes").err
    assert (server.writes(), stages(mirror)) == ([], ["staged"])


def test_our_own_writes_are_no_conflict(server, tracker, mirror):
    stage(mirror, 2, 3)
    stage(mirror, 3, comment="Confirmed.", status="CONFIRMED")
    stage(mirror, 3, 1)
    stage(mirror, 4, 3)
    stage(mirror, 1, keywords={"add": ["crash"]})
    assert [result.fate for result in pushed(mirror)] == [Fate.SENT] * 5
    assert tracker.bugs[1]["keywords"] == ["crash"]
    assert server.differences(mirror) == []


@pytest.mark.parametrize(
    ("meanwhile", "said"),
    [
        (lambda t: t.update(2, {"status": "RESOLVED", "resolution": "FIXED"}), "resolved as FIXED"),
        (lambda t: t.update(2, {"dupe_of": 3}), "a duplicate of 3"),
        (lambda t: t.comment(2, "It is different"), f"a comment by {OTHER}"),
        (lambda t: t.update(1, {"dupe_of": 2}), "has changed"),
        (lambda t: (t.update(1, {"dupe_of": 3}), t.bugs[3].update(dupe_of=2)), "loop: 2 > 1 > 3 > 2"),
        (lambda t: t.update(1, {"dupe_of": 4}), "now a duplicate of 4"),
        (lambda t: t.hide(1), "master 1 is now private"),
        (lambda t: t.delete(2), "2 is now private or deleted"),
    ],
)
def test_a_conflict_is_reported_and_nothing_is_written(server, tracker, mirror, meanwhile, said):
    stage(mirror, 2, 1)
    meanwhile(tracker)
    outcome = triage("push", "--yes")
    assert outcome.status == 1
    assert said in outcome.out
    assert (server.writes(), stages(mirror)) == ([], ["conflict"])


def test_a_comment_in_the_very_second_of_the_last_change_is_a_conflict(server, tracker, mirror):
    server.intercept = lambda request: None
    tracker.comment(2, "Seen")
    synced(mirror, server)
    stage(mirror, 2, 1)
    tracker.comment(2, "Not seen")
    assert [result.fate for result in pushed(mirror)] == [Fate.CONFLICT]


def test_after_a_conflict_the_user_retries_or_drops(server, tracker, mirror):
    for report_id in (2, 3, 5):
        stage(mirror, report_id, 1 if report_id == 2 else 4)
    tracker.update(1, {"dupe_of": 4})
    tracker.update(3, {"status": "RESOLVED", "resolution": "INVALID"})
    tracker.comment(5, "News")
    assert triage("push", "--yes").status == 1
    assert triage("push", "--drop", "5").status == 0
    assert triage("push", "--yes", "--retry", "2", "--retry", "3").status == 0
    assert [tracker.bugs[n]["dupe_of"] for n in (2, 3, 5)] == [4, 4, None]


def test_what_someone_else_has_done_already_is_not_sent(server, tracker, mirror):
    stage(mirror, 2, 1, "Same stack.")
    tracker.update(2, {"dupe_of": 1})
    assert [result.fate for result in pushed(mirror)] == [Fate.ALREADY]
    assert server.writes() == []


def test_a_refusal_holds_up_only_its_own_decision(server, tracker, mirror, monkeypatch):
    monkeypatch.setenv("BUGZILLA_API_KEY", REPORTER_KEY)
    stage(mirror, 2, 1)
    stage(mirror, 3, comment="Which version?")
    refused, sent = pushed(mirror)
    assert "required permissions" in refused.note
    assert (refused.fate, sent.fate) == (Fate.CONFLICT, Fate.SENT)


def test_overwriting_someone_in_the_last_moment_is_reported(server, tracker, mirror):
    stage(mirror, 2, 1)
    on_first_write(
        server, lambda request: tracker.update(2, {"status": "RESOLVED", "resolution": "FIXED"}) and None
    )
    [result] = pushed(mirror)
    assert "replaced their resolution FIXED" in result.note


@pytest.mark.parametrize("took_effect", [False, True])
@pytest.mark.parametrize(
    "reply",
    [MAINTENANCE, Reply(200, {"error": True, "code": 100500}), Reply(200, {"bugs": []}, cut=True)],
)
def test_a_lost_reply_never_posts_twice(server, tracker, mirror, reply, took_effect):
    decision = stage(mirror, 2, comment="Confirmed.", status="CONFIRMED")
    on_first_write(server, lambda request: (took_effect and server.answer(request), reply)[1])
    assert [result.fate for result in pushed(mirror)] == [Fate.SENT]
    assert times_posted(server, decision) == 1


def test_a_write_that_lands_after_its_timeout_is_not_repeated(server, tracker, mirror):
    decision = stage(mirror, 2, 1)
    on_first_write(server, lambda request: Reply(504, "Gateway Timeout"))
    with pytest.raises(TriageError, match="Push again later"):
        pushed(mirror)
    assert stages(mirror) == ["sending"]
    server.answer(server.writes()[0])
    assert [result.fate for result in pushed(mirror)] == [Fate.SENT]
    assert times_posted(server, decision) == 1


def test_push_waits_for_a_write_that_is_still_on_its_way(server, tracker, mirror, monkeypatch):
    monkeypatch.setenv("TRIAGE_SETTLE_SECONDS", "60")
    monkeypatch.setattr("triage_tui.tracker.push._POLL_SECONDS", 0)
    decision = stage(mirror, 2, 1)
    on_first_write(server, lambda request: Reply(502, "Bad Gateway"))

    def land_late(stage, done, total):
        if stage.startswith("Waiting"):
            server.answer(server.writes()[0])

    assert [result.fate for result in push(mirror, outbox.waiting(mirror), progress=land_late)] == [Fate.SENT]
    assert times_posted(server, decision) == 1


def test_a_decision_changed_after_confirmation_is_not_sent(server, tracker, mirror):
    edited, undone = stage(mirror, 2, 1), stage(mirror, 3, 1)
    confirmed = outbox.waiting(mirror)
    outbox.edit_comment(mirror, edited.id, "Something else")
    outbox.withdraw(mirror, undone.id)
    assert [result.fate for result in push(mirror, confirmed)] == [Fate.HELD] * 2
    assert server.writes() == []


def test_an_action_cannot_reach_other_bugs(server, tracker, mirror):
    stage(mirror, 2, ids=[1, 3], status="CONFIRMED")
    assert "cannot set ids" in pushed(mirror)[0].note
    assert server.writes() == []


@pytest.mark.parametrize(
    "leak",
    [
        {"comment": f"As another report says: {SECRET.upper()}"},
        {"comment": "It seems that who sends a\n> crafted font matters"},
        {"comment": 'See "Font exploit".'},
        {"comment": "FYI the customer is Initech of Texas"},
        {"cf_crash_signature": "[@ FontTable::parse]"},
    ],
)
def test_private_text_never_goes_into_a_public_bug(server, mirror, private, leak):
    stage(mirror, 2, **leak)
    outcome = triage("push", "--yes", "--link-private")
    assert outcome.status == 1
    assert "repeats something private" in outcome.out
    assert (server.writes(), stages(mirror)) == ([], ["staged"])


def test_stock_phrases_and_comments_on_the_private_bug_itself_are_no_leak(mirror, private):
    stage(mirror, 2, comment="Thanks for looking into this problem.")
    stage(mirror, private, comment=SECRET)
    assert [result.fate for result in pushed(mirror)] == [Fate.SENT] * 2


def test_linking_private_with_public_needs_its_own_confirmation(server, tracker, mirror, private):
    stage(mirror, 2, private)
    assert "--link-private" in triage("push", "--yes").err
    assert triage("push", stdin=b"y\nn\n").status == 1
    assert server.writes() == []
    assert triage("push", stdin=b"y\ny\n").status == 0
    assert tracker.bugs[2]["dupe_of"] == private


def test_a_master_that_turned_private_since_the_sync_is_guarded_too(server, tracker, mirror, private):
    tracker.comment(4, "Only the staging password unlocks the vault")
    synced(mirror, server)
    stage(mirror, 2, 4)
    quoting = stage(mirror, 3, 4, "Only the staging password unlocks the vault")
    confirmed = outbox.waiting(mirror)
    tracker.hide(4)
    link, quote = push(mirror, confirmed, [quoting.tag])
    assert "its own confirmation" in link.note
    assert "repeats something private" in quote.note
    assert server.writes() == []


def test_revert_reopens_the_bug_in_its_former_status(server, tracker, mirror):
    stage(mirror, 2, 1)
    pushed(mirror)
    assert "status = UNCONFIRMED" in triage("revert", "2", "--dry-run").out
    assert triage("revert", "2").status == 1
    assert stages(mirror) == ["sent"]
    assert triage("revert", "2", "--yes", "--comment", "Another cause.").status == 0
    report = load_report(mirror, 2)
    assert (report.status, report.dupe_of, report.comments[-1].creator) == ("UNCONFIRMED", None, TRIAGER)
    assert stages(mirror) == ["reverted", "sent"]
    assert server.differences(mirror) == []


def test_revert_puts_an_actions_fields_back(tracker, mirror):
    tracker_before = dict(tracker.bugs[2])
    stage(
        mirror, 2, status="RESOLVED", resolution="INVALID", component="Printing", keywords={"add": ["spam"]}
    )
    pushed(mirror)
    assert triage("revert", "2", "--yes").status == 0
    for field in ("status", "resolution", "component", "keywords"):
        assert tracker.bugs[2][field] == tracker_before[field]


def test_revert_keeps_a_status_from_which_the_workflow_has_no_way_back(tracker, mirror):
    stage(mirror, 2, status="CONFIRMED", component="Printing")
    pushed(mirror)
    assert triage("revert", "2", "--yes").status == 0
    assert (tracker.bugs[2]["status"], tracker.bugs[2]["component"]) == ("CONFIRMED", "General")


def test_revert_leaves_someone_elses_later_work_alone(server, tracker, mirror):
    stage(mirror, 2, 1)
    pushed(mirror)
    tick(server)
    tracker.update(2, {"dupe_of": 3})
    assert "conflict" in triage("revert", "2", "--yes").out
    assert tracker.bugs[2]["dupe_of"] == 3
    assert "No sent decision on 4" in triage("revert", "4").err


def test_a_mirror_made_from_files_writes_csv_or_json(mirror, tmp_path):
    store(mirror, [record(1, "Crash", alias="HDFS-1"), record(2, "Crash again"), record(3, "Typo")])
    stage(mirror, 2, 1, "=SUM(A1)")
    stage(mirror, 3, status="CONFIRMED")
    link, action = csv.DictReader(io.StringIO(triage("push", "--dry-run").out))
    assert (link["id"], link["dupe_of"], link["dupe_of_name"], link["comment"]) == (
        "2",
        "1",
        "HDFS-1",
        "'=SUM(A1)",
    )
    assert json.loads(action["changes"]) == {"status": "CONFIRMED"}
    assert stages(mirror) == ["staged", "staged"]

    path = tmp_path / "decisions.json"
    assert triage("push", "--output", path).status == 0
    assert [row["comment"] for row in json.loads(path.read_text())] == ["=SUM(A1)", ""]
    assert stages(mirror) == ["exported", "exported"]
    assert json.loads(triage("push", "--format", "json").out) == []
    assert triage("push", "--format", "json", "--again").out == path.read_text()
    assert "exists already" in triage("push", "--again", "--output", path).err
