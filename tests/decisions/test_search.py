import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import small_tracker
from tests.helpers import day, record, triage
from tests.small_tracker import TODAY, report
from triage_tui import times
from triage_tui.decisions import verdicts
from triage_tui.decisions.desk import Desk
from triage_tui.decisions.queues import search_within
from triage_tui.decisions.search import parse_search
from triage_tui.decisions.workflow import initial_statuses
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.model import Change, Comment, Verdict

UNTRIAGED = [107, 106, 105, 104, 103, 102, 101]


@pytest.fixture
def tracker(mirror, monkeypatch):
    return small_tracker.fill(mirror, monkeypatch)


def queue(mirror, name):
    return Desk(mirror).find_all(search_within(mirror, name, ""))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("landscape", {3, 106}),
        ("samba", {107}),
        ("landscape is:open", {106}),
        ("landscape -is:open", {3}),
        ("network -samba", {1, 2}),
        ('"share crashes"', {107}),
        ('network -"share crashes"', {1, 2}),
        ("component:printing,SHELL", {3, 4, 106}),
        ("component:Spel*", {101, 102, 103}),
        ("component:%", set()),
        ("status:CONFIRMED -has:trace", {4}),
        ("has:duplicates", {1}),
        ("version:2.2 severity:critical", {107}),
        ("created:<2024-01-04", {1, 2}),
        ("created:2024-01-03..2024-01-04", {2, 3}),
        ("created:>2024-03 spell", {101, 102, 103, 104}),
        ("resolved:2024-01", {3}),
        ("within:1d", {106, 107}),
        ("#104", {104}),
        ("https://bugs.example.org/show_bug.cgi?id=104", {104}),
        ("flush_buffer::write_remote(", {1, 2, 107}),
    ],
)
def test_words_and_filters(tracker, text, ids):
    assert set(Desk(tracker).find_all(parse_search(text))) == ids


def test_a_filter_that_cannot_be_read_is_searched_as_words_and_says_so():
    search = parse_search("created:2024-13 is:odd")
    assert search.words == ["created:2024-13", "is:odd"]
    assert len(search.notes) == 2


PIECES = [
    "is:",
    "has:",
    "created:",
    "within:",
    "status:",
    "sort:",
    "phrase:",
    '"',
    "-",
    ",",
    "..",
    ">",
    " ",
    "0000",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=5)).map("".join))
def test_any_text_is_a_valid_search(tracker, text):
    assert set(Desk(tracker).find(parse_search(text)).ids) <= {each["id"] for each in small_tracker.RECORDS}


def test_thousands_of_filters_do_not_overflow_sqlite(tracker):
    assert Desk(tracker).find(parse_search("is:open " * 3000 + "status:" + "NEW," * 3000)).ids


def test_the_shipped_queues(tracker):
    assert queue(tracker, "Untriaged") == UNTRIAGED
    assert queue(tracker, "Likely duplicates") == [107, 106]
    assert queue(tracker, "Crashes") == [107, 104, 103, 102, 101]
    assert queue(tracker, "Possible regressions") == [106]


def test_a_colleague_s_triage_takes_a_report_out_but_the_reporter_s_own_edit_does_not(tracker):
    for report_id, who in ((101, "colleague@example.org"), (102, "reporter@example.org")):
        store(tracker, [{"id": report_id, "history": [Change(day(108), who, "priority", "--", "P1")]}])
    store(tracker, [{"id": 103, "status": "CONFIRMED"}])
    assert queue(tracker, "Untriaged") == [107, 106, 105, 104, 102]


def test_a_date_in_the_future_does_not_empty_the_queue(tracker):
    store(tracker, [report(9000, "Misdated", "")])
    assert queue(tracker, "Untriaged") == [9000, *UNTRIAGED]


def test_untriaged_keeps_to_the_scope_of_the_sync(tracker):
    tracker.set_meta("triage_scope", {"Writer": ["printing"], "Other": []})
    store(tracker, [report(108, "A", "", product="Other"), report(109, "B", "", product="Mirrored only")])
    assert queue(tracker, "Untriaged") == [108, 106]


def test_the_initial_status_is_read_from_the_tracker(mirror):
    store(
        mirror,
        [record(1, "A", status="Eingang"), record(2, "B", status="Eingang"), record(3, "C", status="X")],
    )
    assert initial_statuses(mirror) == ["Eingang"]
    mirror.set_meta("workflow", {"initial": ["CONFIRMED", "UNCONFIRMED"]})
    assert initial_statuses(mirror) == ["UNCONFIRMED"]


def test_a_snooze_ends_on_its_date_or_with_activity(tracker, monkeypatch):
    reports = [load_report(tracker, report_id) for report_id in (101, 102, 103)]
    verdicts.mark(tracker, reports[:2], Verdict.SNOOZE, until=verdicts.snooze_end("3d"))
    verdicts.mark(tracker, reports[2:], Verdict.SNOOZE)
    assert queue(tracker, "Snoozed") == [103, 102, 101]
    store(tracker, [{"id": 101, "changed": day(109)}])
    assert queue(tracker, "Snoozed") == [103, 102]
    monkeypatch.setattr(times, "now", lambda: TODAY + 4 * times.DAY)
    assert queue(tracker, "Untriaged") == [107, 106, 105, 104, 102, 101]


def test_look_again_holds_decided_reports_with_news_until_they_are_decided_again(tracker):
    def decide(*ids):
        return verdicts.mark(tracker, [load_report(tracker, report_id) for report_id in ids], Verdict.NEW)

    def reply(report_id, text):
        return {"id": report_id, "changed": day(109), "some_comments": [Comment(5, text, "x", day(109))]}

    own = decide(*UNTRIAGED)[-1]
    assert queue(tracker, "Look again") == []
    news = [
        reply(106, small_tracker.SAVING),
        reply(104, "Still there."),
        reply(101, f"Mine [triage:{own.tag}]"),
    ]
    store(tracker, [*news, report(108, "Toolbar icons look blurry", "")])
    assert queue(tracker, "Look again") == [106, 105, 104]
    assert Desk(tracker).case(106).notices[0] == "Since you decided: a trace, a reply."
    assert Desk(tracker).case(105).notices[0] == "Since you decided: a strong candidate."
    decide(106, 105, 104)
    assert queue(tracker, "Look again") == []


def test_the_command_prints_reports_and_their_total(tracker):
    outcome = triage("search", "network", "-is:closed", "sort:oldest", "--json")
    assert [json.loads(line)["id"] for line in outcome.out.splitlines()] == [1, 107]
    assert outcome.err == "2 reports\n"
    outcome = triage("search", "--queue", "untriaged", "toolbar")
    assert "[iOS] Toolbar icons [/b] are ␛[31mblurry" in outcome.out
    assert triage("search", "is:open", "--limit", 1).err == "1 of 9 reports\n"
    assert "The queues are: Untriaged" in triage("search", "--queue", "nope").err


def test_an_unlikely_match_is_no_possible_regression(tracker, monkeypatch):
    monkeypatch.setitem(small_tracker._CONFIDENCES, (106, 3), 0.05)
    assert queue(tracker, "Possible regressions") == []


def test_a_mistyped_filter_is_pointed_out():
    assert parse_search("stauts:NEW").notes == ["stauts:NEW was searched as words. Did you mean status:NEW?"]
    assert parse_search("error:404 https://example.org std::vector").notes == []


def test_floods_in_an_empty_mirror_say_how_to_fill_it(mirror):
    assert "The mirror is empty" in triage("floods").err
