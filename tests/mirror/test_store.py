import pytest

from tests.helpers import day, record
from triage_tui.errors import UnknownReport
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import remove, store
from triage_tui.model import Attachment, Change, Comment, Report

FULL = record(
    2,
    "Crash",
    "It closes.",
    dupe_of=1,
    resolved=day(3),
    is_open=False,
    keywords=["crash"],
    flags=["needinfo?"],
    custom={"cf_rank": 2, "cf_tags": ["a"]},
    replies=[Comment(3, "Same.", "bob", day(3), True)],
    history=[Change(day(3), "bob", "status", "NEW", "RESOLVED")],
    attachments=[Attachment("5", "trace.txt", "#0 main", day(2))],
)


def test_a_report_comes_back_as_it_went_in(mirror):
    assert store(mirror, [FULL]) == {"added": 1}
    assert load_report(mirror, 2) == Report(**FULL)
    assert mirror.rows("SELECT * FROM links") == [(2, 1, day(3))]


def test_only_a_real_change_makes_a_revision(mirror):
    store(mirror, [FULL])
    assert (store(mirror, [FULL]), mirror.revision) == ({"unchanged": 1}, 1)
    assert (store(mirror, [FULL | {"priority": "P1"}]), mirror.revision) == ({"updated": 1}, 2)


def test_absent_keys_keep_their_values_and_lists_are_replaced(mirror):
    store(
        mirror, [FULL, {"id": 2, "comments": [Comment(0, "New")], "custom": {"cf_rank": None, "cf_x": "y"}}]
    )
    changed = {"comments": [Comment(0, "New")], "custom": {"cf_tags": ["a"], "cf_x": "y"}}
    assert load_report(mirror, 2) == Report(**FULL | changed)


def test_some_comments_leave_the_others(mirror):
    store(mirror, [FULL, {"id": 2, "some_comments": [Comment(0, "New")]}])
    assert [comment.text for comment in load_report(mirror, 2).comments] == ["New", "Same."]


def test_an_older_record_wins_only_when_it_comes_from_the_server(mirror):
    older = {"id": 2, "summary": "Old", "changed": day(1)}
    store(mirror, [FULL])
    assert store(mirror, [older]) == {"older": 1}
    store(mirror, [older], keep_newer=False)
    assert load_report(mirror, 2).summary == "Old"


def test_reopening_removes_the_link(mirror):
    store(mirror, [FULL, {"id": 2, "status": "REOPENED", "resolution": ""}])
    assert (load_report(mirror, 2).dupe_of, load_report(mirror, 2).is_open) == (None, True)
    assert mirror.rows("SELECT * FROM links") == []


@pytest.mark.parametrize(
    ("fields", "is_open"),
    [
        ({}, True),
        ({"status": "Closed"}, False),
        ({"resolution": "FIXED"}, False),
        ({"is_open": False}, False),
    ],
)
def test_whether_a_report_is_open_follows_from_what_is_known(mirror, fields, is_open):
    store(mirror, [{"id": 1, "summary": "Crash", **fields}, {"id": 1, "priority": "P1"}])
    assert load_report(mirror, 1).is_open == is_open


def test_removal_erases_the_text_and_is_a_revision(mirror):
    store(mirror, [FULL])
    remove(mirror, [2])
    for table in ("comments", "history", "attachments", "links"):
        assert mirror.rows(f"SELECT * FROM {table}") == []
    assert mirror.rows("SELECT * FROM revisions") == [(2, 2)]
    with pytest.raises(UnknownReport):
        load_report(mirror, 2)
