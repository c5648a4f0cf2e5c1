import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import record
from triage_tui.errors import UnknownReport
from triage_tui.mirror.keys import FIRST_KEYED_ID, keyed_id
from triage_tui.mirror.names import find_id, link_to, name_of, parse_name
from triage_tui.mirror.store import store
from triage_tui.model import Report


@pytest.mark.parametrize(
    "typed",
    [
        *("12", " #12 ", "Bug 12", "hdfs-123", "https://bugs.example.org/show_bug.cgi?id=12#c3"),
        *("https://github.com/a/b/issues/12#issuecomment-9", "https://jira.example.org/browse/HDFS-123?a=1"),
        "https://jira.example.org/boards/1?selectedIssue=HDFS-123",
    ],
)
def test_ways_to_name_a_report(mirror, typed):
    store(mirror, [record(12, "Crash", alias="HDFS-123"), record(123, "Other")])
    assert find_id(mirror, typed) == 12


@pytest.mark.parametrize("typed", ["13", "", "9" * 30, "http://[", "' OR 1 --", "\udcff"])
def test_an_unknown_name_is_refused(mirror, typed):
    store(mirror, [record(12, "Crash")])
    with pytest.raises(UnknownReport):
        find_id(mirror, typed)


@given(st.text())
def test_any_text_parses(typed):
    assert isinstance(parse_name(typed), int | str)


def test_keys_are_shown_and_bugzilla_s_aliases_are_not():
    shown = [name_of(Report(id=5, alias=alias)) for alias in ("HDFS-123", "save-crash", "CVE-2021", "")]
    assert shown == ["HDFS-123", "5", "5", "5"]
    assert name_of(Report(id=keyed_id("INC007"), alias="INC007")) == "INC007"


def test_stand_in_ids_keep_a_project_s_order_and_do_not_collide():
    keys = [
        f"P{project}-{zero}{number}"
        for project in range(300)
        for zero in ("", "0")
        for number in range(1, 30)
    ]
    ids = set(map(keyed_id, keys))
    assert len(ids) == len(keys)
    assert FIRST_KEYED_ID <= min(ids) <= max(ids) < 2**53
    assert keyed_id("hdfs-100") == keyed_id("HDFS-99") + 1


def test_only_web_addresses_are_links(mirror):
    assert link_to(mirror, Report(id=5, url="javascript:alert(1)")) == ""
    mirror.set_meta("bugzilla_url", "https://bugs.example.org/")
    assert link_to(mirror, Report(id=5)) == "https://bugs.example.org/show_bug.cgi?id=5"


@pytest.mark.parametrize(
    ("own", "foreign"),
    [
        ("https://bugs.example.org/show_bug.cgi?id=12", "https://bugs.example.com/show_bug.cgi?id=12#c3"),
        ("https://github.com/a/b/issues/12", "https://github.com/a/other/issues/12#issuecomment-9"),
    ],
)
def test_another_tracker_s_address_does_not_name_the_report_with_its_number(mirror, own, foreign):
    store(mirror, [record(12, "Crash", url=own)])
    assert find_id(mirror, own.replace("https", "http")) == 12
    with pytest.raises(UnknownReport, match="That address is on"):
        find_id(mirror, foreign)
