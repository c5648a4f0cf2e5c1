from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import day, record
from triage_tui.mirror.past import as_filed, as_of
from triage_tui.model import Attachment, Change, Comment, Report

REPORT = Report(
    **record(
        1,
        "Crash in flush",
        "It closes.",
        dupe_of=9,
        is_open=False,
        resolved=day(5),
        changed=day(6),
        custom={"cf_crash_signature": "[@ flush]"},
        replies=[Comment(1, "Same.", "bob", day(3))],
        attachments=[Attachment("1", "first.txt", "", day(1)), Attachment("2", "later.txt", "", day(4))],
        history=[
            Change(day(2), "bob", "summary", "Help", "Crash"),
            Change(day(3), "bob", "cf_crash_signature", "", "[@ flush]"),
            Change(day(4), "bob", "summary", "Crash", "Crash in flush"),
            Change(day(5), "bob", "status", "UNCONFIRMED", "RESOLVED"),
            Change(day(5), "bob", "resolution", "", "DUPLICATE"),
        ],
    )
)


def test_as_filed_undoes_all_that_came_later():
    filed = as_filed(REPORT)
    assert (filed.summary, filed.status, filed.resolution) == ("Help", "UNCONFIRMED", "")
    assert (filed.dupe_of, filed.resolved, filed.is_open, filed.history) == (None, None, True, [])
    assert [comment.text for comment in filed.comments] == ["It closes."]
    assert [attachment.name for attachment in filed.attachments] == ["first.txt"]
    assert not filed.custom["cf_crash_signature"]


def test_an_edit_counts_only_after_its_own_moment():
    assert [as_of(REPORT, day(2) + offset).summary for offset in (0, 1)] == ["Help", "Crash"]
    assert [as_of(REPORT, day(5) + offset).dupe_of for offset in (0, 1)] == [None, 9]


def test_a_resolution_without_history_is_dated_by_its_time():
    report = Report(**record(1, "Crash", dupe_of=9, is_open=False, resolved=day(5)))
    assert [as_of(report, day(number)).resolution for number in (4, 6)] == ["", "DUPLICATE"]


@given(st.integers(day(1) + 1, day(8)))
def test_nothing_from_the_future_shows(moment):
    past = as_of(REPORT, moment)
    events = [past.changed, *(c.when for c in past.history), *(c.created for c in past.comments)]
    assert max(events) < moment
    assert REPORT.summary == "Crash in flush"


def test_a_signature_that_was_removed_later_is_there_as_filed():
    report = Report(
        **record(1, "Crash", history=[Change(day(3), "bob", "cf_crash_signature", "[@ flush]", "")])
    )
    assert as_filed(report).custom == {"cf_crash_signature": "[@ flush]"}
    assert as_of(report, day(4)).custom == {}
