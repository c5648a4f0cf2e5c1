import gzip
import json
import subprocess
import sys

import pytest

from tests.helpers import DATA, needs_data, triage
from tests.importing.samples import BUG, BUGZILLA_CSV, FORMATS, JIRA_CSV, PLAIN_CSV, lines
from triage_tui.mirror.decisions import add_decisions
from triage_tui.model import Decision, Stage, Verdict


def feed(text, *options):
    return triage("import", "--no-train", "-", *options, stdin=text.encode())


def status():
    return json.loads(triage("status", "--json").out)


def test_import_says_what_was_read_and_what_its_gaps_cost():
    done = feed(BUGZILLA_CSV)
    assert (done.status, done.out) == (0, "Read 2 reports (Bugzilla CSV): 2 added.\n")
    assert "No descriptions: ranking is weaker" in done.err
    assert "nothing to train or evaluate on" in done.err
    assert feed(PLAIN_CSV.replace("Created", "Seen")).err.count("No filing dates") == 1


def test_a_complete_file_gets_no_remark():
    assert feed(lines(BUG)).err == ""


def test_refusals_set_the_exit_status(tmp_path):
    done = feed(lines(BUG) + "{oops\n", tmp_path / "absent.json", "--json")
    assert done.status == 1
    assert "standard input, line 2" in done.err
    assert "absent.json: No such file" in done.err
    assert json.loads(done.out).items() >= {"added": 1, "refused_records": 1, "refused_files": 1}.items()


@pytest.mark.parametrize(
    "option",
    [("--column", "colour=Red"), ("--date-order", "x"), ("--timezone", "Mars"), ("--encoding", "zip")],
)
def test_a_wrong_option_is_wrong_usage(option):
    assert feed(PLAIN_CSV, *option).status == 2


def test_options_reach_the_reader():
    options = ("--column", "title=Was", "--date-order", "dmy", "--timezone", "UTC+2")
    assert feed("id,Was,created\n1,Crash,03/04/2021 12:00\n", *options).status == 0
    assert json.loads(triage("show", 1, "--json").out)["creation_time"] == "2021-04-03T10:00:00Z"


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    folder = tmp_path / "pages"
    (folder / "more").mkdir(parents=True)
    (folder / "page2.json").write_text(json.dumps([BUG]))
    (folder / "page10.json.gz").write_bytes(gzip.compress(json.dumps([BUG | {"priority": "P1"}]).encode()))
    (folder / "more" / "list.CSV").write_text(PLAIN_CSV, encoding="utf-8")
    (folder / "notes.md").write_text("Exported on Monday")
    done = triage("import", "--no-train", folder)
    assert (done.status, status()["reports"]) == (0, 3)
    assert "Skipped 1 file of another type" in done.out
    assert json.loads(triage("show", 7, "--json").out)["priority"] == "P1"


@pytest.mark.parametrize(
    "export", [*FORMATS.values(), "Issue key,Summary\nPAD-1,Crash\n"], ids=[*FORMATS, "keys"]
)
def test_show_json_round_trips_through_import(load, mirror_of, export):
    load(export)
    shown = triage("--home", load.mirror.home, "show", "--json", *load.ids).out
    assert len(shown.splitlines()) == len(load.ids)
    assert mirror_of(shown) == load.reports


def test_show_uses_keys_and_prints_control_characters_as_text():
    feed(JIRA_CSV.replace("Thanks", "[/b] \x1b[2J"))
    done = triage("show", "pad-2", "PAD-9")
    assert done.out.startswith("PAD-2: Café crashes\n")
    assert "Duplicate of  PAD-1" in done.out
    assert "[/b] ␛[2J" in done.out
    assert (done.status, "PAD-9 is not in the mirror" in done.err) == (1, True)


def test_show_lists_the_history_on_request():
    feed(lines(BUG))
    assert "status: NEW -> RESOLVED" in triage("show", 7, "--history").out


def test_status(mirror):
    assert "triage import" in triage("status").err
    feed(JIRA_CSV)
    staged = Decision(report_id=2001, verdict=Verdict.DUPLICATE, other_id=1001, stage=Stage.STAGED)
    add_decisions(mirror, [staged])
    mirror.set_meta("synced", 86_400)
    expected = {"reports": 3, "open": 2, "duplicates": 1, "with_master": 1, "staged": 1, "trained": []}
    assert status().items() >= (expected | {"synced": "1970-01-02T00:00:00Z"}).items()
    assert "1 (1 staged)" in triage("status").out


def test_killing_an_import_loses_nothing(mirror):
    feed(lines(BUG))
    command = [sys.executable, "-m", "triage_tui", "import", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        # The write ends only when the pipe is nearly drained, so some batches are stored by then.
        process.stdin.write(lines(*(BUG | {"id": number} for number in range(100, 3000))).encode())
        process.kill()
    assert mirror.value("PRAGMA integrity_check") == "ok"
    assert mirror.value("SELECT count(*) FROM comments") == 2 * status()["reports"] > 2


@needs_data
@pytest.mark.parametrize(
    ("name", "reports"),
    [
        ("bugzilla-buglist-mozilla.csv", 416),
        ("bugzilla-eclipse.xml", 1),
        ("bugzilla-rest-mozilla.json", 2),
        ("bugzilla-rest-mozilla-full.jsonl", 4),
        ("jira-cloud-all-fields.csv", 3),
        ("jira-mongodb.xml", 5),
        ("jira-rest-kafka.json", 7),
        ("gh-issue-list.json", 4),
        ("gh-issue-list-utf16.json", 5),
        ("github-rest.json", 19),
    ],
)
def test_real_exports_import_whole(load, name, reports):
    outcome = load((DATA / "exports" / name).read_bytes())
    assert (outcome.stored, load.refusals) == ({"added": reports}, [])
