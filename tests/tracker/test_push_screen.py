import csv

import pytest

from tests.fake_bugzilla import ADMIN_KEY
from tests.fake_bugzilla.server import MAINTENANCE
from tests.helpers import record
from tests.tracker.steps import stage, stages, synced
from triage_tui import times
from triage_tui.mirror.store import store
from triage_tui.tui.app import TriageApp
from triage_tui.tui.screens.push import PushScreen


@pytest.fixture
def tracker(server, mirror, monkeypatch):
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    for summary in ("Crash on save", "[/b] Saving \x1b[2J crashes", "Crash when saving"):
        server.tracker.file(summary)
    server.tracker.file("Heap overflow on save", groups=["security"])
    server.tracker.clock += times.HOUR
    synced(mirror, server)
    return server.tracker


def running(home, size=(80, 24)):
    return TriageApp(home, first=lambda: PushScreen(home)).run_test(size=size)


async def press(pilot, *keys):
    await pilot.press(*keys)
    await pilot.app.workers.wait_for_complete()
    await pilot.pause()


def shown(pilot):
    panes = pilot.app.screen.query("RowList")
    return "\n".join(pane.render_line(y).text for pane in panes for y in range(pane.size.height))


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_edit_confirm_send_and_revert(server, tracker, mirror, home, size):
    decision = stage(mirror, 2, 1)
    async with running(home, size) as pilot:
        await press(pilot, "e", "O", "K", "ctrl+s")
        assert "[/b] Saving ␛[2J crashes" in shown(pilot)
        assert f"[triage:{decision.tag}]" in shown(pilot)
        await press(pilot, "p", "n")
        assert server.writes() == []
        await press(pilot, "p", "y")
        assert tracker.comments[2][-1]["text"].startswith(f"OK\n\n[triage:{decision.tag}]")
        assert "Nothing is staged" in shown(pilot)

        await press(pilot, "tab", "r")
        assert "status = UNCONFIRMED" in shown(pilot)
        assert tracker.bugs[2]["dupe_of"] == 1
        await press(pilot, "p", "y")
    assert tracker.bugs[2]["dupe_of"] is None
    assert stages(mirror) == ["reverted", "sent"]


async def test_a_conflict_waits_for_the_user(tracker, mirror, home):
    stage(mirror, 2, 1)
    stage(mirror, 3, 1)
    for bug_id in (2, 3):
        tracker.comment(bug_id, "Not the same")
    async with running(home) as pilot:
        await press(pilot, "p", "y")
        assert "2 has changed since you decided" in shown(pilot)
        await press(pilot, "R", "j", "u", "p", "y")
    assert stages(mirror) == ["sent", "undone"]


async def test_a_private_link_needs_a_second_yes(tracker, mirror, home):
    stage(mirror, 2, 4)
    stage(mirror, 3, 1)
    async with running(home) as pilot:
        await press(pilot, "p", "n", "y")
        assert stages(mirror) == ["staged", "sent"]
        await press(pilot, "p", "y", "y")
    assert tracker.bugs[2]["dupe_of"] == 4


async def test_a_server_that_is_down_leaves_the_screen_working(server, tracker, mirror, home):
    stage(mirror, 2, 1)
    async with running(home) as pilot:
        server.intercept = lambda request: MAINTENANCE
        await press(pilot, "p", "y")
        assert stages(mirror) == ["staged"]
        server.intercept = lambda request: None
        await press(pilot, "p", "y")
    assert stages(mirror) == ["sent"]


async def test_a_mirror_made_from_files_writes_a_file(mirror, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(mirror, [record(1, "Crash"), record(2, "Crash again")])
    stage(mirror, 2, 1)
    async with running(home) as pilot:
        await press(pilot, "p", "enter")
        await press(pilot, "e", "u", "R", "r", "enter", "p")
    [row] = csv.DictReader((tmp_path / "decisions.csv").read_text().splitlines())
    assert (row["id"], row["dupe_of"]) == ("2", "1")
    assert stages(mirror) == ["exported"]
