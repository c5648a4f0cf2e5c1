"""Importing into a mirror that already has reports."""

import pytest

from tests.importing.samples import BUG, BUGZILLA_CSV, BUGZILLA_XML, JIRA_XML, github_issue, jira_issue, lines
from triage_tui.mirror.store import store
from triage_tui.model import Attachment
from triage_tui.sources.dates import zone_named
from triage_tui.tracker.importing import import_files


def bugs(ids, words, **fields):
    return lines(*({"id": number, "summary": f"{words}{number}", **fields} for number in ids))


@pytest.mark.parametrize(
    ("changed", "counted_as"),
    [("2021-04-20T09:00:30Z", "older"), ("2021-04-20T09:00:31Z", "updated"), (None, "updated")],
)
def test_only_an_older_report_is_left_alone(load, changed, counted_as):
    load(lines(BUG))
    outcome = load(lines(BUG | {"summary": "Quite another title", "last_change_time": changed}))
    assert (outcome.stored, outcome.notes) == ({counted_as: 1}, [])
    assert (load[7].summary == BUG["summary"]) == (counted_as == "older")


@pytest.mark.parametrize(
    "thin",
    [
        BUGZILLA_CSV,
        BUGZILLA_CSV.replace("15:50:07", "17:50:07").replace("09:00:31", "11:00:31"),
        BUGZILLA_CSV.replace("15:50:07", "15:50").replace("09:00:31", "09:00"),
        "id,title,description,created,reporter\n7,Café crashes on “Save”,,,\n",
        lines({"id": 7, "summary": None, "comments": [], "creation_time": None, "attachments": []}),
        lines(BUG | {"comments": BUG["comments"][:1]}),
        lines({"id": 7, "description": "Open a file.\nSave it."}),
    ],
)
def test_a_thin_export_erases_nothing(load, thin):
    load(lines(BUG))
    rich = load[7]
    assert load(thin).is_complete
    assert load[7] == rich


def test_a_thin_export_still_brings_its_news(load):
    load(lines(BUG), BUGZILLA_CSV.replace('"RESOLVED","DUPLICATE"', '"REOPENED"," ---"'))
    assert (load[7].dupe_of, load[7].is_open, len(load[7].comments)) == (None, True, 2)


def test_a_later_export_removes_deleted_comments_but_not_those_it_may_not_see(load):
    hidden = {"count": 1, "text": "Secret", "is_private": True}
    load(lines(BUG | {"comments": [*BUG["comments"], hidden]}))
    load(lines(BUG | {"comments": BUG["comments"][:1], "last_change_time": "2022-01-01T00:00:00Z"}))
    assert [comment.count for comment in load[7].comments] == [0, 1]


def test_local_times_do_not_make_a_rich_export_look_older(load):
    local = BUGZILLA_CSV.replace("15:50:07", "17:50:07").replace("09:00:31", "11:00:31")
    load(local, BUGZILLA_XML)
    assert load[7].description


def test_importing_again_with_a_zone_corrects_the_times(load):
    load(BUGZILLA_CSV)
    as_utc = load[7].created
    load(BUGZILLA_CSV, zone=zone_named("UTC+2"))
    assert load[7].created == as_utc - 7200


def test_attachments_that_a_sync_fetched_stay(load):
    crash = Attachment("bp-1", "crash", "{}")
    store(load.mirror, [{"id": 7, "summary": BUG["summary"], "attachments": [crash]}])
    load(BUGZILLA_XML)
    assert {attachment.key for attachment in load[7].attachments} == {"5", "bp-1"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lines(BUG), lines({"id": 7, "summary": "Mail is slow", "creation_time": "2015-01-01T00:00:00Z"})),
        (lines(BUG), "id,title,product\n7,Mail is slow,Mailer\n"),
        (bugs([1, 2], "crash"), bugs([1, 2], "slow")),
        (lines(BUG), [{"number": 7, "title": "Mail is slow"}]),
        (BUGZILLA_CSV, [{"number": 7, "title": "Mail is slow"}]),
        ([{"number": 1, "title": "Crash on start"}], [{"number": 1, "title": "Crash on exit"}]),
        ([{"number": 1, "title": "Hang"}], [{"number": 1, "title": "Slow"}, {"number": 2, "title": "Ugly"}]),
        ([github_issue(1)], [github_issue(1, repository="bob/mailer", title="Slow", body="Very")]),
        (JIRA_XML, [jira_issue("MAIL-1", 1002, created="2015-01-01T00:00:00.000+0000")]),
        (JIRA_XML, [jira_issue("PAD-2", 5, created="2015-01-01T00:00:00.000+0000")]),
    ],
)
def test_another_tracker_is_refused_with_the_way_out(load, first, second):
    load(first)
    before = load.reports
    assert load(second).refused_files == 1
    assert load.reports == before
    assert "another tracker" in load.refusals[0]
    assert "--home" in load.refusals[0]
    assert load(second, same_tracker=True).is_complete
    assert load.reports != before


def test_what_a_foreign_file_added_before_the_clash_is_taken_back(load):
    load(bugs([2000], "crash", creation_time="2021-01-01T00:00:00Z"))
    load(bugs(range(1, 2001), "slow", creation_time="2015-01-01T00:00:00Z"))
    assert load.ids == [2000]


def test_files_and_rows_of_one_import_do_not_overwrite_each_other(load):
    outcome = load("id,title\n1,Crash\n1,Blurry icons\n2,Hang\n", "id,title\n2,Slow mail\n")
    assert (outcome.refused_records, outcome.refused_files) == (1, 1)
    assert [load[1].summary, load[2].summary] == ["Crash", "Hang"]


def test_one_new_title_among_known_ones_is_an_edit_and_is_mentioned(load):
    load("id,title\n1,Crash\n2,Hang\n")
    outcome = load("id,title\n1,Crash\n2,Endless loop in the parser\n")
    assert load[2].summary == "Endless loop in the parser"
    assert "'Hang'" in outcome.notes[0]


def test_a_github_title_may_change_where_its_address_or_another_issue_agrees(load):
    known = {"number": 1, "title": "Crash", "url": "https://github.com/ann/notepad/issues/1"}
    load([known, {"number": 2, "title": "Hang"}])
    assert load([{"number": 2, "title": "Endless loop"}, {"number": 1, "title": "Crash"}]).is_complete
    assert load([known | {"title": "Null in flush"}]).is_complete
    assert [load[1].summary, load[2].summary] == ["Null in flush", "Endless loop"]


def test_a_renamed_repository_is_the_same_tracker(load):
    load([github_issue(1)])
    assert load([github_issue(1, repository="org/editor")]).stored == {"updated": 1}


def test_a_synced_mirror_takes_files_of_its_own_site_only(load):
    load.mirror.set_meta("bugzilla_url", "https://bugs.example.org")
    outcome = load(BUGZILLA_XML.replace("//bugs.", "//other."), [github_issue(1)], BUGZILLA_XML)
    assert (outcome.refused_files, load.ids) == (2, [7])


def test_an_interrupted_import_keeps_what_was_there_and_can_be_repeated(load):
    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    load(lines(BUG))
    export = load.write(bugs(range(100, 1300), "crash"))
    with pytest.raises(KeyboardInterrupt):
        import_files(load.mirror, [export], progress=interrupt)
    assert 1 < len(load.ids) < 1201
    import_files(load.mirror, [export])
    assert (len(load.ids), len(load[7].comments)) == (1201, 2)
