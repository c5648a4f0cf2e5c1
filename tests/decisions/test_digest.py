import csv
import io
import json

import pytest

from tests.helpers import day, record, triage
from triage_tui import demo, times
from triage_tui.mirror.decisions import add_decisions
from triage_tui.mirror.store import store
from triage_tui.model import Decision, Verdict

PRINTER = (
    "Printer jams on landscape envelopes",
    "The printer driver jams whenever landscape envelopes are fed.",
)
TOOLBAR = "Toolbar icons blurry on retina displays", "All toolbar icons look blurry on retina displays."
OTHERS = ["Login loops forever", "Export drops footnotes", "Search ignores accents", "Sync drains battery"]


@pytest.fixture
def tracker(mirror):
    others = [record(3 + place, summary, summary) for place, summary in enumerate(OTHERS)]
    store(mirror, [record(1, *PRINTER), record(2, *TOOLBAR), *others, record(100, *PRINTER)])
    mirror.set_meta("bugzilla_url", "https://bugs.example.org")
    return mirror


def digest(*words):
    """The threshold is low, so that these tests do not depend on the ranker's calibration."""
    outcome = triage("digest", "--min-confidence", 0.05, *words)
    assert (outcome.status, outcome.err) == (0, "")
    return outcome.out


def listed(*words):
    printed = digest("--format", "json", *words)
    return (
        {entry["id"]: entry["candidates"][0]["id"] for entry in json.loads(printed)["reports"]}
        if printed
        else {}
    )


def test_each_report_is_listed_once_and_then_there_is_silence(tracker):
    assert listed() == {100: 1}
    assert [digest("--format", form) for form in ("table", "json", "csv", "markdown", "html")] == [""] * 5
    store(tracker, [record(101, *TOOLBAR)])
    assert listed() == {101: 2}


def test_a_report_that_arrives_after_newer_ones_is_not_lost(tracker):
    listed()
    store(tracker, [record(98, *TOOLBAR)])
    assert listed() == {98: 2}


def test_a_long_pause_loses_nothing(tracker):
    listed()
    store(tracker, [record(101, *TOOLBAR), record(300, "Unrelated words")])
    assert listed() == {101: 2}


def test_since_and_dry_run_leave_the_next_digest_alone(tracker):
    assert listed("--since", "2024-04-01") == listed("--dry-run") == listed() == {100: 1}
    assert listed("--since", "2024-04-01") == {100: 1}
    assert listed("--since", "2024-04-11") == {}


def test_since_takes_a_length_of_time(tracker):
    store(tracker, [record(101, *TOOLBAR, created=times.now() - times.DAY)])
    assert listed("--since", "2d", "--min-confidence", 0) == {101: 2}
    assert listed("--since", "12h", "--min-confidence", 0) == {}


def test_settled_reports_are_left_out(tracker):
    store(tracker, [record(101, *TOOLBAR, dupe_of=2, resolved=day(102))])
    add_decisions(tracker, [Decision(report_id=100, verdict=Verdict.NEW)])
    assert listed() == {}


def test_two_new_reports_do_not_point_at_each_other(tracker):
    twins = "Zoom slider stutters in fullscreen", "Dragging the zoom slider stutters in fullscreen."
    store(tracker, [record(101, *twins), record(102, *twins)])
    assert listed() == {100: 1, 102: 101}


@pytest.mark.parametrize("form", ["table", "json", "csv", "markdown", "html"])
def test_every_format_has_links_and_reasons_and_keeps_text_inert(tracker, form):
    store(tracker, [record(100, f"=cmd|<img src=x> \x1b[2J {PRINTER[0]}", PRINTER[1])])
    reason = json.loads(digest("--format", "json", "--dry-run"))["reports"][0]["candidates"][0]["reasons"][0]
    printed = digest("--format", form)

    assert "https://bugs.example.org/show_bug.cgi?id=1" in printed
    assert reason.split()[0] in printed
    assert "\x1b" not in printed
    if form in ("markdown", "html"):
        assert "<img" not in printed
    if form == "csv":
        assert next(csv.DictReader(io.StringIO(printed)))["summary"].startswith("'=cmd")


def test_private_text_is_withheld_unless_asked_for(tracker):
    store(tracker, [record(100, "Secret: " + PRINTER[0], PRINTER[1], is_private=True)])
    assert "Secret" in digest("--format", "json", "--private", "--dry-run")
    [entry] = json.loads(digest("--format", "json"))["reports"]
    assert (entry["summary"], entry["candidates"][0]["reasons"]) == ("(private)", ["(private)"])


def test_bad_input_is_refused(home):
    assert "empty" in triage("digest").err
    outcome = triage("digest", "--since", "whenever")
    assert (outcome.status, outcome.out) == (1, "")
    assert "7d" in outcome.err


def test_the_demo_has_something_to_report_by_default(home):
    demo.prepare(home)
    found = json.loads(triage("digest", "--format", "json").out)
    chances = [entry["candidates"][0]["confidence"] for entry in found["reports"]]

    assert found["checked"] == 60
    assert 5 < len(chances) < 35
    assert chances == sorted(chances, reverse=True)
