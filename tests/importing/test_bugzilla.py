import json

import pytest

from tests.importing.samples import BUG, BUGZILLA_CSV, BUGZILLA_XML, lines
from triage_tui.model import Attachment, Change, Comment
from triage_tui.sources.bugzilla_json import to_record
from triage_tui.times import from_iso

FILED, CLOSED = from_iso("2021-04-13T15:50:07Z"), from_iso("2021-04-20T09:00:31Z")


def test_a_rest_bug_is_stored_whole(load):
    load(lines(BUG))
    report = load[7]
    assert (report.summary, report.alias, report.dupe_of) == ("Café crashes on “Save”", "save-crash", 3)
    assert (report.created, report.changed, report.resolved) == (FILED, CLOSED, CLOSED)
    assert (report.assignee, report.whiteboard, report.type) == ("bob@example.org", "[io]", "defect")
    assert (report.keywords, report.flags) == (["crash"], ["needinfo?(ann@example.org)"])
    assert (report.milestone, report.is_open) == ("", False)
    assert report.custom == {"cf_crash_signature": "[@ flush]"}
    assert report.comments[1] == Comment(2, "Same here.", "bob@example.org", from_iso("2021-04-14T08:00Z"))
    assert report.history == [
        Change(CLOSED, "bob@example.org", "status", "NEW", "RESOLVED"),
        Change(CLOSED, "bob@example.org", "resolution", "", "DUPLICATE"),
        Change(CLOSED, "bob@example.org", "assignee", "", "bob@example.org"),
    ]


def test_red_hat_s_lists_and_mozilla_s_alias_and_description():
    record = to_record(
        {"id": 1, "component": ["a", "b"], "version": ["9"], "alias": "x", "description": "Hi"}
    )
    assert (record["component"], record["version"], record["alias"]) == ("a, b", "9", "x")
    assert record["some_comments"] == [Comment(0, "Hi")]


def test_a_custom_field_that_was_emptied_goes(load):
    load(lines(BUG), lines({"id": 7, "cf_crash_signature": "", "cf_rank": 2}))
    assert load[7].custom == {"cf_rank": 2}


def test_comments_with_one_count_are_all_kept(load):
    load(lines({"id": 1, "summary": "a", "comments": [{"count": 0, "text": "x"}, {"count": 0, "text": "y"}]}))
    assert [comment.text for comment in load[1].comments] == ["x", "y"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda bugs: json.dumps(bugs),
        lambda bugs: json.dumps({"faults": [], "bugs": bugs}, indent=2),
        lambda bugs: json.dumps({"result": {"bugs": bugs}, "error": None}),
        lambda bugs: "".join(json.dumps({"bugs": [bug]}) for bug in bugs),
        lambda bugs: lines(*({"bugs": [bug]} for bug in bugs)),
        lambda bugs: "".join(json.dumps([bug]) for bug in bugs),
        lambda bugs: json.dumps([[bug] for bug in bugs]),
        lambda bugs: "\n".join(json.dumps(bug, indent=2) for bug in bugs),
        lambda bugs: '{"bugs": [\n' + ",\n".join(map(json.dumps, bugs)) + "\n]}\n",
    ],
)
def test_arrays_replies_and_pages_give_the_same_mirror_as_lines(mirror_of, wrap):
    bugs = [BUG, BUG | {"id": 8, "comments": [{"text": "long " * 200_000}]}, BUG | {"id": 9}]
    assert mirror_of(wrap(bugs)) == mirror_of(lines(*bugs))


def test_replies_with_comments_and_history_join_their_bugs_in_any_order(load):
    comments = {"bugs": {"7": {"comments": BUG["comments"]}}, "comments": {}}
    history = {"bugs": [{"id": 7, "history": BUG["history"]}]}
    bugs = {"bugs": [{"id": 7, "summary": "Crash"}]}
    assert load(comments, history, bugs).is_complete
    assert (load[7].summary, len(load[7].comments), len(load[7].history)) == ("Crash", 2, 3)


def test_xml(load):
    outcome = load(BUGZILLA_XML)
    report = load[7]
    assert (report.created, report.changed, report.dupe_of) == (FILED, CLOSED, 3)
    assert (report.keywords, report.flags) == (["crash", "dataloss"], ["needinfo?(ann)"])
    assert report.url == "https://bugs.example.org/show_bug.cgi?id=7"
    assert report.description == "Open a file.\nSave it <now>."
    assert [(c.count, c.is_private) for c in report.comments] == [(0, False), (2, True)]
    assert report.attachments == [Attachment("5", "trace.txt", "#0 flush ()", from_iso("2021-04-14T08:00Z"))]
    assert outcome.is_complete
    assert "Skipped 1 bug that the server marked as private" in outcome.headline()


def test_buglist_csv_under_either_header(mirror_of):
    human = '"Bug ID","Product","Status","Resolution","Summary","Opened","Changed","Reporter"\n'
    reports = mirror_of(BUGZILLA_CSV)
    assert mirror_of(human + BUGZILLA_CSV.partition("\n")[2]) == reports
    assert (reports[7].created, reports[7].resolution, reports[7].is_open) == (FILED, "DUPLICATE", False)
    assert (reports[9].resolution, reports[9].is_open) == ("", True)


def test_the_whole_summary_wins_over_the_shortened_one(load):
    load("bug_id,short_short_desc,short_desc,bug_status\n1,Cut...,Cut nowhere,VERIFIED\n")
    assert (load[1].summary, load[1].is_open) == ("Cut nowhere", False)
