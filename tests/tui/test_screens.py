import subprocess
import sys

import pytest
from textual import events

from tests import small_tracker
from tests.helpers import record, triage
from tests.tui.driving import SIZES, running
from triage_tui.decisions.desk import Desk
from triage_tui.mirror.store import remove, store
from triage_tui.ranking.rankers import DEFAULT_RANKER, RANKERS
from triage_tui.tui.app import TriageApp
from triage_tui.tui.text import told_apart


@pytest.fixture
def tracker(mirror, monkeypatch):
    return small_tracker.fill(mirror, monkeypatch)


# Each step goes on from the one before.
TOUR = {
    "triage": [],
    "pair": ["enter"],
    "comments": ["c"],
    "trace": ["t"],
    "other-thread": ["right"],
    "merge-dialog": ["q", "q", "D"],
    "snooze-dialog": ["escape", "s"],
    "regression": ["escape", "j"],
    "nothing-likely": ["j"],
    "floods": ["f"],
    "flood": ["enter", "j"],
    "history": ["d", "q", "H"],
    "help": ["q", "?"],
    "compose": ["q", "c", *"network "],
    "empty-queue": ["escape", "shift+tab"],
}


@pytest.mark.parametrize("size", SIZES)
async def test_snapshots(home, tracker, size, monkeypatch):
    monkeypatch.setattr("triage_tui.ranking.rankers.DEFAULT_RANKER", "rep")
    async with running(home, size) as user:
        for name, keys in TOUR.items():
            await user.press(*keys)
            user.matches_snapshot(name)


async def test_markup_and_escape_codes_stay_text(home, tracker):
    async with running(home) as user:
        await user.press("j", "j", "w")
        assert "[iOS] Toolbar icons [/b] are ␛[31mblurry" in user.sees
        assert "[bold]toolbar␛]0;title␇" in user.sees
        await user.press("c")
        user.app.post_message(events.Paste("[/b] \x1b[31mred\r\nnetwork"))
        await user.settle()
        assert user.app.screen.draft.text == "[/b] ␛[31mred\nnetwork"


async def test_an_empty_mirror_says_how_to_fill_it_and_survives_every_key(home):
    async with running(home, SIZES[0]) as user:
        assert "triage import FILE" in " ".join(user.sees.split())
        await user.press(*"dDiRxrnsayImuoOtvjkGgwbhl", "space", "f", "enter", "q", "H", "u", "enter", "q")
        assert "The mirror is empty" in user.sees


async def test_the_real_rankers_serve_the_queue_and_compose(home, mirror):
    store(mirror, small_tracker.RECORDS)
    async with running(home) as user:
        names = []
        for _ in RANKERS:
            case = user.app.screen.pane.case
            names.append(case.ranker)
            assert case.matches[0].master.id == 1
            await user.press("b")
        assert names[0] == DEFAULT_RANKER and sorted(names) == sorted(RANKERS)
        await user.press("c")
        await user.type("landsc")
        assert user.app.screen.pane.case.matches[0].master.id in (3, 106)


async def test_a_thin_export_without_dates_or_text_can_be_triaged(home, mirror):
    thin = [{"id": number, "alias": f"HDFS-{number}", "summary": "Disk is full"} for number in (1, 2, 3)]
    store(mirror, thin)
    async with running(home, SIZES[0]) as user:
        assert "Candidates for HDFS-3" in user.sees
        await user.press("w", "enter", "q", "f", "enter", "q", "q", "i", *"hdfs-1", "enter")
        assert "HDFS-3: duplicate of HDFS-1" in user.was_told


async def test_a_huge_report_can_be_read_and_a_removed_one_leaves_no_text(home, tracker):
    store(tracker, [small_tracker.report(109, "Huge " * 5000, "x" * 1_000_000 + "\n字\t" * 100_000)])
    async with running(home, SIZES[0]) as user:
        await user.press("enter", "space", "space", "q")
        assert "Huge Huge" in user.sees
        remove(tracker, [109])
        user.app.screen.notice_changes()
        await user.settle()
        assert "Huge" not in user.sees
        await user.press("n")
        assert "no report to decide on" in user.was_told


async def test_a_search_shows_its_total_and_can_be_saved_as_a_queue(home, tracker):
    (home / "settings.toml").write_text("# Ours.\n")
    async with running(home) as user:
        await user.press("/")
        await user.type("sambo")
        await user.press("backspace", "a", "enter")
        assert "Search · 1 of 1" in user.sees
        await user.press("S", *"Net", "enter")
    assert (home / "settings.toml").read_text().split() == ["#", "Ours.", "[queues]", "Net", "=", '"samba"']
    async with running(home) as user:
        assert "Net 1" in user.sees
        await user.press("shift+tab", "X")
        assert "Net 1" not in user.sees


async def test_a_long_queue_has_no_cap(home, mirror):
    store(mirror, [record(number, f"Report {number}", resolution="FIXED") for number in range(1, 1500)])
    async with running(home) as user:
        await user.press("/", "backspace", "enter")
        await user.press("G")
        assert "1,499 of 1,499" in user.sees
        assert "▶   1      Report 1" in user.sees


async def test_the_mouse_picks_reports_candidates_and_queues(home, tracker):
    async with running(home) as user:
        await user.pilot.click("CandidateList", offset=(5, 2))
        await user.settle()
        assert user.app.screen.pane.comparison.right.report.id == 101
        await user.pilot.click("QueueList", offset=(5, 2))
        await user.settle()
        assert "Candidates for 106" in user.sees
        await user.pilot.click("QueueBar", offset=(20, 0))
        await user.settle()
        assert "Likely duplicates · 1 of 2" in user.sees


async def test_the_palette_runs_an_action(home, tracker):
    async with running(home) as user:
        await user.press(":")
        await user.type("Past dec")
        await user.press("enter")
        assert "no decisions yet" in user.sees


async def test_keys_actions_and_theme_come_from_the_settings(home, tracker):
    (home / "settings.toml").write_text(
        '[keys]\nnew = "d"\ndialog.accept = "f2"\n[actions.wontfix]\nkey = "W"\n'
        'changes = {status = "RESOLVED", resolution = "WONTFIX"}\n'
    )
    async with running(home) as user:
        assert "d new" in user.was_told
        await user.press("d")
        assert "107: new bug" in user.was_told
        await user.press("W")
        assert "106: wontfix: status RESOLVED, resolution WONTFIX (staged)" in user.was_told
        await user.press("T")
    assert TriageApp(home).theme == "light"


async def test_a_fault_exits_with_a_failure_and_prints_no_variables(home, tracker, monkeypatch, capsys):
    def fail(*arguments):
        secret = "hunter" + "2"
        raise ZeroDivisionError(len(secret))

    monkeypatch.setattr(Desk, "case", fail)
    app = TriageApp(home)
    await app.run_async(headless=True)
    printed = capsys.readouterr().err
    assert app.return_code == 1
    assert "ZeroDivisionError" in printed and "hunter2" not in printed


def test_a_start_without_a_terminal_says_so():
    outcome = triage()
    assert outcome.status == 1
    assert "needs a terminal" in outcome.err


def test_the_first_screen_loads_no_heavy_library():
    check = "import sys, triage_tui.tui.app, triage_tui.tui.screens.triage; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "hmmlearn", "httpx", "tomlkit", "plotext"} & set(loaded.split())


async def test_a_mirror_of_closed_reports_says_so(home, mirror):
    store(mirror, [record(1, "Disk is full", resolution="FIXED")])
    async with running(home) as user:
        assert "Every report in the mirror is closed" in user.sees
        await user.press("/", *"is:closed", "enter")
        assert "Disk is full" in user.sees


async def test_a_narrow_screen_shows_the_push_key_and_the_whole_search(home, tracker):
    tracker.set_meta("synced", small_tracker.TODAY - 5)
    async with running(home, SIZES[0]) as user:
        user.app.screen.notice_changes()
        await user.settle()
        assert "p push" in user.was_told
        assert "-is:decided,snoozed" in user.sees and "synced 1m ago" in user.sees


@pytest.mark.parametrize(
    ("other", "shown"),
    [
        ("Reader view shows stale data after pressing Back", "Reader view shows"),
        ("Reader view shows stale icons", "Reader view shows"),
        ("Reader view shows stale data after pressing Home", "…shows stale data after pressing Back"),
    ],
)
def test_a_summary_loses_its_start_only_to_show_a_difference(other, shown):
    assert told_apart("Reader view shows stale data after pressing Back", [other], 40).plain.startswith(shown)


async def test_finished_indexing_leaves_the_footer(home, tracker, monkeypatch):
    monkeypatch.setattr("triage_tui.tui.app._LONG_WORK", 1)
    async with running(home) as user:
        assert "Candidates for 107" in user.sees
        assert "Indexing" not in user.was_told
