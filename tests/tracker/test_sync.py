import gzip
import json

import pytest

from tests.fake_bugzilla import ADMIN_KEY, FakeBugzilla, Reply
from tests.fake_bugzilla.server import MAINTENANCE
from tests.fake_bugzilla.tracker import ADMIN
from tests.helpers import triage
from tests.tracker.steps import fetched, files_hold, ids_in, stage, stages, synced
from triage_tui import times
from triage_tui.errors import TriageError, UnknownReport
from triage_tui.mirror.reports import load_report
from triage_tui.ranking.finder import Finder
from triage_tui.tracker import sync as job
from triage_tui.tracker.connection import exclusive
from triage_tui.tracker.fetch import find_or_fetch

TRACE = b"#0 flush_buffer (this=0x0) at save.cc:88\n#1 save_document () at document.cc:412\n"


def matching(mirror, words):
    finder = Finder(mirror)
    try:
        return finder.matching(words)
    finally:
        finder.close()


def test_the_command_needs_its_arguments_only_once(server, mirror):
    server.tracker.populate(30)
    first = triage("sync", f"{server.url}/show_bug.cgi?id=1", "--product", "notepad", "--no-train")
    assert (first.status, first.out) == (0, "")
    assert "30 added" in first.err
    new = server.tracker.file("The toolbar flickers")
    server.tracker.update(3, {"status": "RESOLVED", "resolution": "FIXED"})
    assert "1 added, 1 updated" in triage("sync", "--no-train").err
    assert server.differences(mirror) == []
    assert matching(mirror, "toolbar") == [new]
    assert mirror.meta("workflow")["statuses"]["RESOLVED"]["is_open"] is False


def test_a_key_keeps_a_first_sync_within_the_budget_of_requests(server, mirror, monkeypatch):
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    server.tracker.populate(1000)
    synced(mirror, server, products=["Notepad"])
    assert (len(ids_in(mirror)), len(server.requests)) == (1000, 15)


def test_few_requests_at_first_and_when_nothing_changed(server, mirror):
    server.tracker.populate(1000)
    synced(mirror, server, products=["Notepad"])
    assert len(server.requests) <= 15
    assert server.requests[0].headers["User-Agent"].startswith("triage/")
    for wait in (60, times.DAY):
        server.tracker.clock += wait
        assert synced(mirror, server).summary.endswith("nothing changed.")
        assert len(server.requests) <= 4


def test_an_interrupted_sync_has_the_newest_and_goes_on_from_there(server, mirror, small_batches):
    server.tracker.populate(100)

    def interrupt(stage, done, total):
        if done >= 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.sync(mirror, server.url, progress=interrupt)
    assert ids_in(mirror) == list(range(71, 101))
    outcome = synced(mirror, server)
    assert outcome.counts["added"] == 70
    assert not set(fetched(server)) & set(range(71, 101))
    assert server.differences(mirror) == []


def test_concurrency_is_bounded(server, mirror, small_batches):
    server.tracker.populate(120)
    server.latency = 0.01
    synced(mirror, server)
    assert 1 < server.most_at_once <= 6


def test_a_page_cap_loses_nothing(server, mirror):
    server.tracker.populate(25)
    server.api.page_cap = 4
    synced(mirror, server)
    assert server.differences(mirror) == []


@pytest.mark.parametrize("stamped_earlier", [0, 3, times.HOUR])
def test_a_change_that_commits_late_is_not_lost(server, mirror, stamped_earlier):
    server.tracker.populate(5)
    server.tracker.comment(2, "First")
    synced(mirror, server)
    server.tracker.clock -= stamped_earlier
    server.tracker.comment(2, "Stamped before the sync, committed after it")
    server.tracker.clock += stamped_earlier + 600
    synced(mirror, server)
    assert server.differences(mirror) == []


def test_a_clock_set_far_back_loses_nothing(server, mirror):
    server.tracker.populate(5)
    synced(mirror, server)
    server.tracker.clock -= 9 * times.HOUR
    server.tracker.comment(2, "Written after the database changed its zone")
    synced(mirror, server)
    assert server.differences(mirror) == []


def test_a_long_sync_ends_with_what_changed_meanwhile(server, mirror, monkeypatch):
    monkeypatch.setattr(job, "LONG_PASS_SECONDS", -1)
    server.tracker.populate(5)

    def file_once(request):
        if request.path.endswith("/history") and 6 not in server.tracker.bugs:
            server.tracker.file("Filed during the sync")

    server.intercept = file_once
    synced(mirror, server)
    assert ids_in(mirror) == [1, 2, 3, 4, 5, 6]


def test_a_bug_that_turns_private_within_a_batch_costs_only_itself(server, mirror):
    server.tracker.populate(20)
    server.intercept = lambda request: server.tracker.hide(7) if request.path.endswith("/comment") else None
    synced(mirror, server)
    assert 7 not in ids_in(mirror)
    assert server.differences(mirror) == []


def test_a_batch_that_times_out_is_halved(server, mirror):
    server.tracker.populate(80)
    server.intercept = lambda request: (
        Reply(504, "Timeout") if len(request.query.get("ids", ())) > 30 else None
    )
    synced(mirror, server)
    assert server.differences(mirror) == []


def test_reconciliation_erases_what_is_deleted_moved_or_private_but_no_decision(server, mirror, home):
    tracker = server.tracker
    words = ("aardvarkish", "bandicootish", "capybaraish", "dugongish")
    deleted, moved, hidden, kept = (tracker.file(f"About {word}", f"More on {word}") for word in words)
    tracker.comment(kept, "The password is echidnaish")
    tracker.clock += times.HOUR
    synced(mirror, server, products=["Notepad"])
    stage(mirror, hidden, kept)
    tracker.delete(deleted)
    tracker.update(moved, {"product": "Mailer"})
    tracker.hide(hidden)
    tracker.hide_comment(kept, 1)
    tracker.clock += times.DAY
    assert "3 removed" in synced(mirror, server).summary
    assert ids_in(mirror) == [kept]
    assert stages(mirror) == ["staged"]
    assert files_hold(home, "dugongish")
    for word in (*words[:3], "echidnaish"):
        assert not files_hold(home, word)
        assert matching(mirror, word) == []


def test_reconciliation_notices_a_renamed_component(server, mirror):
    server.tracker.populate(3)
    synced(mirror, server)
    server.tracker.bugs[2]["component"] = "Editing"
    synced(mirror, server, reconcile=True)
    assert load_report(mirror, 2).component == "Editing"


def test_nothing_is_removed_when_much_vanishes_at_once_until_the_user_says_so(server, mirror):
    server.tracker.populate(30)
    synced(mirror, server)
    for bug_id in range(1, 21):
        server.tracker.hide(bug_id)
    with pytest.raises(TriageError, match=r"20 of the 30 .* --prune"):
        synced(mirror, server, reconcile=True)
    assert len(ids_in(mirror)) == 30
    synced(mirror, server, prune=True)
    assert server.differences(mirror) == []


@pytest.mark.parametrize(
    "reply",
    [
        MAINTENANCE,
        Reply(200, {"error": True, "code": 100500, "message": "The database is down"}),
        Reply(200, "<html><title>Sign in</title></html>"),
        Reply(200, {}),
        Reply(200, {"bugs": None}),
        Reply(200, {"bugs": [{"id": 1}]}),
        Reply(200, {"bugs": []}, cut=True),
    ],
)
def test_an_error_is_never_an_empty_page(server, mirror, reply):
    server.tracker.populate(5)
    synced(mirror, server)
    server.tracker.comment(1, "Must not be missed")
    server.tracker.clock += 5 * times.HOUR
    server.intercept = lambda request: reply if request.path.endswith("/bug") else None
    with pytest.raises(TriageError, match=server.url):
        synced(mirror, server, reconcile=True)
    assert len(ids_in(mirror)) == 5
    server.intercept = lambda request: None
    synced(mirror, server)
    assert server.differences(mirror) == []


def test_a_server_that_ignores_paging_is_refused(server, mirror):
    server.tracker.populate(5)
    server.tracker.delete(1)
    server.intercept = lambda request: request.query.pop("v1", None) and None
    with pytest.raises(TriageError, match="does not page"):
        synced(mirror, server)


def test_widening_fetches_only_what_is_missing(server, mirror):
    tracker = server.tracker
    old = tracker.file("Old", component="Printing")
    tracker.clock += 30 * times.DAY
    since = tracker.clock
    printing, general = tracker.file("A", component="Printing"), tracker.file("B")
    mailer, core = tracker.file("C", product="Mailer", component="Sync"), tracker.file("D", product="Core")
    tracker.clock += times.HOUR
    steps = [
        ({"products": ["Notepad"], "components": ["printing"], "since": since}, printing),
        ({"products": ["Mailer"]}, mailer),
        ({"products": ["Notepad"]}, general),
        ({"also_products": ["Core"]}, core),
        ({"since": 0}, old),
    ]
    for options, missing in steps:
        synced(mirror, server, **options)
        assert fetched(server) == [missing]
    assert mirror.meta("triage_scope") == {"Notepad": [], "Mailer": []}
    synced(mirror, server, products=["Core"], replace_filter=True)
    assert mirror.meta("triage_scope") == {"Core": []}
    assert len(ids_in(mirror)) == 5


def test_masters_outside_the_filter_are_fetched_named_and_kept_current(server, mirror):
    tracker = server.tracker
    end, unrelated = tracker.file("End", product="Mailer"), tracker.file("Unrelated", product="Core")
    master, secret = tracker.file("Master", product="Core"), tracker.file("Secret", groups=["security"])
    tracker.update(master, {"dupe_of": end})
    for target in (*[master] * 6, secret):
        tracker.update(tracker.file("Again"), {"dupe_of": target})
    tracker.clock += times.HOUR
    [advice] = synced(mirror, server, products=["Notepad"]).notes
    assert "Core (6)" in advice
    assert advice.endswith("triage sync --also-product Core")
    assert {end, master} <= set(ids_in(mirror))
    assert not {unrelated, secret} & set(ids_in(mirror))
    tracker.update(end, {"status": "RESOLVED", "resolution": "FIXED"})
    tracker.clock += times.DAY
    synced(mirror, server)
    assert load_report(mirror, end).resolution == "FIXED"


def test_a_typed_report_is_fetched_on_demand_and_stays(server, mirror):
    server.tracker.file("Ours")
    other = server.tracker.file("Theirs", product="Core")
    aliased = server.tracker.file("Known by name", product="Core", alias=["slow-start"])
    synced(mirror, server, products=["Notepad"])
    assert find_or_fetch(mirror, f"{server.url}/show_bug.cgi?id={other}") == other
    assert find_or_fetch(mirror, "slow-start") == aliased
    for typed in ("999", "no-such-alias", "../user", "https://elsewhere.invalid/show_bug.cgi?id=998"):
        with pytest.raises(UnknownReport):
            find_or_fetch(mirror, typed)
    synced(mirror, server, reconcile=True)
    assert ids_in(mirror) == [1, other, aliased]


def test_attachments_that_may_hold_a_trace_are_fetched_once(server, mirror):
    tracker = server.tracker
    bug = tracker.file("Crash on save")
    tracker.attach(bug, "trace.txt", TRACE)
    tracker.attach(bug, "old.log", "café".encode("latin-1"), "application/octet-stream")
    tracker.attach(bug, "packed.log.gz", gzip.compress(TRACE), "application/gzip")
    tracker.attach(bug, "shot.png", b"\x89PNG", "image/png")
    tracker.attach(bug, "huge.log", b"x" * (3 << 20))
    tracker.attach(bug, "secret.txt", b"hidden", is_private=True)
    synced(mirror, server)
    texts = {file.name: file.text for file in load_report(mirror, bug).attachments}
    assert texts == {"trace.txt": TRACE.decode(), "old.log": "café", "packed.log.gz": TRACE.decode()}
    tracker.attachments[2]["is_private"] = 1
    tracker.comment(bug, "Still happens")
    synced(mirror, server)
    assert not any("/bug/attachment/" in request.path for request in server.requests)
    assert {file.name for file in load_report(mirror, bug).attachments} == {"trace.txt", "packed.log.gz"}


def test_a_change_of_account_changes_what_the_mirror_holds(server, mirror, home, monkeypatch):
    server.tracker.populate(4)
    server.tracker.comment(1, "For insiders: quokkaish", is_private=True)
    server.tracker.hide(2)
    server.tracker.clock += times.DAY
    synced(mirror, server)
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    synced(mirror, server)
    assert server.differences(mirror, ADMIN) == []
    assert load_report(mirror, 2).is_private
    monkeypatch.delenv("BUGZILLA_API_KEY")
    with pytest.raises(TriageError, match="--anonymous"):
        synced(mirror, server)
    synced(mirror, server, anonymous=True)
    assert server.differences(mirror) == []
    assert not files_hold(home, "quokkaish")


def test_a_second_sync_at_once_is_turned_away(server, mirror):
    server.tracker.populate(3)
    with exclusive(mirror, "sync"):
        refused = triage("sync", server.url)
    assert refused.status == 1
    assert "Another sync is running" in refused.err
    assert triage("sync", server.url).status == 0


def test_one_mirror_holds_one_tracker(server, mirror):
    server.tracker.populate(10)
    synced(mirror, server)
    with FakeBugzilla() as other:
        other.tracker.clock += 100 * times.DAY
        other.tracker.populate(10, seed=1)
        with pytest.raises(TriageError, match="one mirror holds one tracker"):
            synced(mirror, other)
        with pytest.raises(TriageError, match="--home"):
            synced(mirror, other, moved=True)
    with FakeBugzilla(path="/bugs") as new_address:
        new_address.tracker.populate(10)
        synced(mirror, new_address, moved=True)
    assert mirror.meta("bugzilla_url") == new_address.url


def test_a_sync_completes_an_imported_export_of_the_same_tracker(server, mirror, tmp_path):
    server.tracker.populate(5)
    export = tmp_path / "bugs.jsonl"
    export.write_text("\n".join(map(json.dumps, server.tracker.bugs.values())))
    assert triage("import", export, "--no-train").status == 0
    with FakeBugzilla() as other, pytest.raises(TriageError, match="another tracker"):
        synced(mirror, other)
    synced(mirror, server)
    assert server.differences(mirror) == []


def test_a_neighbouring_tracker_s_address_is_not_fetched(server, mirror):
    server.tracker.populate(3, 0)
    synced(mirror, server)
    server.requests.clear()
    with pytest.raises(TriageError, match="That address is on"):
        find_or_fetch(mirror, f"{server.url}/other/show_bug.cgi?id={ids_in(mirror)[0]}")
    assert not server.requests
