import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import small_tracker
from tests.helpers import day, record, triage
from triage_tui.decisions.desk import Desk
from triage_tui.decisions.history import undo
from triage_tui.decisions.verdicts import mark_duplicates
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions, update_decision
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.model import Stage


@pytest.fixture
def tracker(mirror):
    store(mirror, small_tracker.RECORDS)
    return mirror


def links(mirror):
    return [(each.report_id, each.other_id) for each in load_decisions(mirror, "stage = 'staged'")]


def offered(report_id):
    return json.loads(triage("similar", report_id, "--ranker", "rep", "--json").out)["candidates"]


def test_a_mark_goes_to_the_end_of_the_chain_and_counts_in_ranking(tracker):
    outcome = triage("mark", "#107", "--duplicate-of", 2)
    assert (outcome.status, outcome.out) == (0, "107: duplicate of 1 (staged)\n")
    assert [1, 2, 107] in [candidate["members"] for candidate in offered(104)]


def test_a_rejected_group_is_never_offered_again(tracker):
    assert offered(107)[0]["id"] == 1
    triage("mark", 107, "--not-duplicate-of", 2)
    assert 1 not in [candidate["id"] for candidate in offered(107)]
    assert 107 not in [candidate["id"] for candidate in offered(2)]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((1, "--duplicate-of", 2), 1, "would make a loop"),
        ((2, "--duplicate-of", 1), 1, "already in one duplicate group"),
        ((101, 102, "--duplicate-of", 102), 1, "cannot be linked with itself"),
        ((101, 999, "--duplicate-of", 1), 1, "999 is not in the mirror"),
        ((101, "--snooze", "2001-01-01"), 1, "not in the future"),
        ((101, "--note", " "), 1, "note is empty"),
        ((101, "--action", "nope"), 1, "confirm, need_info, move"),
        ((101, "--action", "move"), 1, "needs a component"),
        ((101,), 2, "exactly one verdict"),
        ((101, "--new", "--duplicate-of", 1), 2, "exactly one verdict"),
    ],
)
def test_a_refused_mark_stores_nothing(tracker, words, status, message):
    outcome = triage("mark", *words)
    assert outcome.status == status and message in outcome.err
    assert load_decisions(tracker) == []


def test_marking_a_settled_or_private_report_says_so(tracker):
    assert "already settled 3 as FIXED" in triage("mark", 3, "--duplicate-of", 106).err
    store(tracker, [{"id": 107, "is_private": True}])
    assert "private report with a public one" in triage("mark", 107, "--duplicate-of", 1).err


def test_a_second_thought_replaces_the_first_and_undo_brings_it_back(tracker):
    triage("mark", 107, "--duplicate-of", 1)
    triage("mark", 107, "--duplicate-of", 4)
    assert links(tracker) == [(107, 4)]
    triage("mark", 107, "--new")
    assert links(tracker) == []
    triage("decisions", "undo")
    triage("decisions", "undo")
    assert links(tracker) == [(107, 1)]
    assert "107: duplicate of 1 (staged)" in triage("decisions", "list").out


def test_a_sent_decision_is_not_undone(tracker):
    (decision,) = mark_duplicates(tracker, [load_report(tracker, 107)], 1)
    decision.stage = Stage.SENT
    update_decision(tracker, decision)
    assert "triage revert" in triage("decisions", "undo", decision.id).err
    assert "nothing to undo" in triage("decisions", "undo").err


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 4), st.integers(1, 4)), max_size=14))
def test_no_order_of_marks_and_undos_makes_a_loop_or_two_masters(steps):
    with TemporaryDirectory() as folder, Mirror(Path(folder)) as mirror:
        store(mirror, [record(number, "A") for number in range(1, 5)])
        for is_undo, first, second in steps:
            with suppress(TriageError):
                if is_undo:
                    undo(mirror, first + second - 1)
                else:
                    mark_duplicates(mirror, [load_report(mirror, first)], second)
            masters = dict(links(mirror))
            assert len(masters) == len(links(mirror))
            for report_id in masters:
                for _ in range(4):
                    report_id = masters.get(report_id, report_id)
                assert report_id not in masters


@pytest.mark.parametrize(
    ("statuses", "flags", "action", "changes"),
    [
        (["NEW", "ACCEPTED"], [], "confirm", {"status": "ACCEPTED"}),
        (["NEW"], [], "confirm", {}),
        (["NEW", "NEED_INFO"], [], "need_info", {"status": "NEED_INFO"}),
        (["NEW"], [], "need_info", {}),
        (
            ["NEW"],
            ["needinfo?(x)"],
            "need_info",
            {
                "flags": [
                    {"name": "needinfo", "status": "?", "requestee": "reporter@example.org", "new": True}
                ]
            },
        ),
        (["NEW"], [], "move=Shell", {"component": "Shell"}),
    ],
)
def test_shipped_actions_fit_the_server(tracker, statuses, flags, action, changes):
    known = {name: {"is_open": True, "can_change_to": statuses} for name in statuses}
    tracker.set_meta("workflow", {"initial": ["NEW"], "statuses": known})
    store(tracker, [{"id": 4, "flags": flags}])
    assert triage("mark", 107, "--action", action).status == 0
    (decision,) = load_decisions(tracker)
    assert (decision.changes, decision.stage) == (changes, "staged") and decision.comment


def test_an_action_that_the_workflow_forbids_is_refused(tracker):
    statuses = {name: {"is_open": True, "can_change_to": []} for name in ("NEW", "CONFIRMED")}
    tracker.set_meta("workflow", {"initial": ["NEW"], "statuses": statuses})
    assert "does not allow NEW to become CONFIRMED" in triage("mark", 107, "--action", "confirm").err


def test_decisions_are_exported_and_restored(tracker, tmp_path):
    triage("mark", 101, 102, "--duplicate-of", 103, "--comment", "Même \x1b chose")
    triage("mark", 107, "--snooze", "2w")
    backup = tmp_path / "decisions.json"
    backup.write_text(triage("decisions", "export").out, encoding="utf-16")
    other = tmp_path / "other"
    assert "Restored 3" in triage("decisions", "restore", backup, "--home", other).err
    assert "Restored 0" in triage("decisions", "restore", backup, "--home", other).err
    with Mirror(other) as restored:
        assert load_decisions(restored) == load_decisions(tracker)


def test_a_restore_never_stages_again_what_was_sent(tracker):
    (decision,) = mark_duplicates(tracker, [load_report(tracker, 107)], 1)
    staged = triage("decisions", "export").out
    decision.stage = Stage.SENT
    update_decision(tracker, decision)
    triage("decisions", "restore", "-", stdin=staged.encode())
    assert links(tracker) == []


def test_a_wrong_file_or_tracker_is_refused(tracker, tmp_path):
    triage("mark", 107, "--new")
    backup = triage("decisions", "export").out.encode()
    assert "not a file from" in triage("decisions", "restore", "-", stdin=backup[:-20]).err
    with Mirror(tmp_path / "other") as other:
        store(other, [record(107, "Another bug", created=day(900))])
        outcome = triage("decisions", "restore", "-", "--home", other.home, stdin=backup)
        assert "another tracker" in outcome.err and load_decisions(other) == []


def test_a_move_to_an_unknown_component_names_the_nearest(tracker):
    outcome = triage("mark", 107, "--action", "move=Prnting")
    assert "No report has the component Prnting. Did you mean Printing?" in outcome.err
    assert triage("mark", 104, "--action", "move=Printing").err == ""


def test_undo_after_a_push_points_to_revert(tracker):
    assert "revert" not in triage("decisions", "undo").err
    (decision,) = mark_duplicates(tracker, [load_report(tracker, 107)], 1)
    decision.stage = Stage.SENT
    update_decision(tracker, decision)
    assert "triage revert" in triage("decisions", "undo").err


def test_a_case_names_its_master_or_counts_its_duplicates(tracker):
    mark_duplicates(tracker, [load_report(tracker, 107)], 1)
    desk = Desk(tracker)
    assert desk.case(1).notices == ["1 is the master of 2 duplicates."]
    assert desk.case(2).notices == ["The tracker has settled 2: RESOLVED DUPLICATE of 1."]


def test_a_verdict_names_the_one_that_it_replaces(tracker):
    triage("mark", 107, "--duplicate-of", 1)
    assert triage("mark", 107, "--new").err == "It replaces: duplicate of 1.\n"
