import json

import pytest

from tests import small_tracker
from tests.helpers import day, triage
from triage_tui.decisions.fixes import closure_of
from triage_tui.decisions.flood_review import wording
from triage_tui.decisions.lacks import master_lacks, offered_comment
from triage_tui.mirror.store import store
from triage_tui.model import Comment, Crash, Report, Trace

CRASH = Crash((Trace(("flush_buffer", "write_remote")),))


def fixed(**fields):
    return Report(**{"id": 1, "resolution": "FIXED", "is_open": False, "resolved": day(10)} | fields)


@pytest.mark.parametrize(
    ("reported", "milestone", "is_regression"),
    [
        ("2.1", "2.1", True),
        ("2.10", "2.9", True),
        ("2.0", "2.1", False),
        ("6.1.0 (C8)", "6.0.0.4565", True),
        ("6.1", "6.1.0.383", False),
        ("Firefox 121", "120 Branch", True),
        ("Firefox 60", "mozilla58", True),
        ("XI 9.8 (xcode10)", "10.0", False),
        ("3.0.1", "2.9.1, 3.0.3", False),
        ("2.9.2", "2.9.1, 3.0.3", True),
        ("3.1.0", "2.9.1, 3.0.3", True),
        ("unspecified", "2.1", False),
        ("2016-09", "2.1", False),
        ("2.1", "Future", False),
        ("2.1", "", False),
    ],
)
def test_a_regression_needs_a_version_that_should_hold_the_fix(reported, milestone, is_regression):
    report = Report(id=2, version=reported, created=day(20))
    assert closure_of(fixed(milestone=milestone), report).is_regression == is_regression


@pytest.mark.parametrize("fields", [{"resolved": day(30)}, {"product": "Other"}, {"resolution": "WONTFIX"}])
def test_no_regression_before_the_fix_in_another_product_or_without_a_fix(fields):
    report = Report(id=2, version="3.0", created=day(20))
    assert not closure_of(fixed(milestone="2.1", **fields), report).is_regression


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("Fixed in version 6.1.0.383 (master)", "6.1.0.383"),
        ("Should be fixed in Writer.Forms 2.3.4-pre1. Thanks!", "2.3.4"),
        ("This is not fixed in 2.2.", ""),
        ("Fixed in commit 1a2b3c. It affected 2.2", ""),
    ],
)
def test_the_closing_comment_can_name_the_version(text, version):
    replies = [Comment(1, text, "", day(10)), Comment(2, "Thanks", "", day(15))]
    closure = closure_of(fixed(comments=[Comment(0, "Broken"), *replies]), Report(id=2))
    assert (closure.version, closure.comment.text) == (version, text)


def test_what_the_master_lacks_is_offered():
    report = Report(id=2, severity="S1", version="10.1", keywords=["crash"])
    lacks = master_lacks(report, [CRASH], Report(id=1, severity="S3", version="9.4"), [])
    assert [lack.what for lack in lacks] == [
        "a trace",
        "higher severity (S1)",
        "newer version (10.1)",
        "keywords (crash)",
    ]
    assert "flush_buffer" in offered_comment(lacks)
    assert master_lacks(Report(id=1, severity="S3", version="9.4"), [CRASH], report, [CRASH]) == []


@pytest.mark.parametrize("private", ["report", "master", "comment"])
def test_nothing_private_is_offered_for_a_comment(private):
    crash = Crash(CRASH.traces, is_private=private == "comment")
    report, master = (
        Report(id=2, is_private=private == "report"),
        Report(id=1, is_private=private == "master"),
    )
    lacks = master_lacks(report, [crash], master, [])
    assert lacks and offered_comment(lacks) == ""


def test_a_flood_preselects_the_same_crash_but_not_look_alikes(mirror):
    steps = (
        "Open the preferences, press the tab key, and watch where the keyboard focus goes in the {} panel."
    )
    series = [
        small_tracker.report(number, f"Keyboard focus is missing on the {panel} panel", steps.format(panel))
        for number, panel in ((108, "Git"), (109, "Debugger"), (110, "Android"), (111, "Fonts"))
    ]
    store(mirror, [*small_tracker.RECORDS, *series])
    crashes, look_alikes = map(json.loads, triage("floods", "--json").out.splitlines())
    assert (crashes["master"], crashes["preselected"], crashes["is_crash"]) == (101, [102, 103], True)
    assert (look_alikes["members"], look_alikes["preselected"]) == ([108, 109, 110, 111], [])
    assert "triage mark 102 103 --duplicate-of 101" in triage("floods").out
    triage("mark", 102, 103, "--duplicate-of", 101)
    assert "triage mark" not in triage("floods").out


def test_a_member_s_own_words_are_marked():
    runs = wording("[UI] Focus lost in Git panel.", "focus lost in Fonts panel")
    assert "".join(run for run, _ in runs) == "[UI] Focus lost in Git panel."
    assert [run for run, differs in runs if differs] == ["[UI]", "Git"]
