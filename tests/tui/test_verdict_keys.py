import threading
import webbrowser

import pytest
from textual import events

from tests import small_tracker
from tests.helpers import day
from tests.small_tracker import TODAY
from tests.tui.driving import running
from triage_tui import times
from triage_tui.decisions.desk import Desk
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import load_decisions
from triage_tui.mirror.store import store


@pytest.fixture(autouse=True)
def tracker(mirror, monkeypatch):
    return small_tracker.fill(mirror, monkeypatch)


def standing(mirror):
    return load_decisions(mirror, "stage != 'undone'")


def stored(mirror):
    return [(each.report_id, each.verdict, each.other_id, each.stage) for each in standing(mirror)]


VERDICTS = {
    "duplicate": (["d"], [(107, "duplicate", 1, "staged")], {}),
    "second candidate": (["right", "d"], [(107, "duplicate", 101, "staged")], {}),
    "typed id of a duplicate": (["i", "2", "enter"], [(107, "duplicate", 1, "staged")], {}),
    "typed URL": (["#", *"b.org/?id=4", "enter"], [(107, "duplicate", 4, "staged")], {}),
    "with comment": (
        ["D", "ctrl+s"],
        [(107, "duplicate", 1, "staged")],
        {"comment": "Reported with severity critical.\n\nAlso seen in version 2.2."},
    ),
    "other way round": (["R"], [(107, "new", None, "local"), (1, "duplicate", 107, "staged")], {}),
    "not this one": (["x"], [(107, "not-duplicate", 1, "local")], {}),
    "related": (["r"], [(107, "related", 1, "local")], {}),
    "new bug": (["n"], [(107, "new", None, "local")], {}),
    "snooze": (["s", "enter"], [(107, "snooze", None, "local")], {"until": TODAY + 7 * times.DAY}),
    "snooze until activity": (["s", "a", "enter"], [(107, "snooze", None, "local")], {"until": None}),
    "note": (["a", *"dn x", "enter"], [(107, "note", None, "local")], {"comment": "dn x"}),
    "confirm": (["y"], [(107, "action", None, "staged")], {"changes": {"status": "CONFIRMED"}}),
    "need info": (["I"], [(107, "action", None, "staged")], {"label": "Need info"}),
    "move": (
        ["m", *"pri", "enter"],
        [(107, "action", None, "staged")],
        {"changes": {"component": "Printing"}},
    ),
}


@pytest.mark.parametrize("name", VERDICTS)
async def test_a_verdict_is_stored_and_undone(home, mirror, name):
    keys, expected, fields = VERDICTS[name]
    async with running(home) as user:
        before = user.sees.splitlines()[:-1]
        await user.press(*keys)
        assert stored(mirror) == expected
        assert {field: getattr(standing(mirror)[0], field) for field in fields} == fields
        assert ("(local only)" if expected[-1][3] == "local" else "(staged)") in user.was_told
        stays = name in ("not this one", "related", "note")
        assert f"Candidates for {107 if stays else 106}" in user.sees
        assert f"Untriaged {7 if stays else 6}" in user.sees

        await user.press("u")
        assert stored(mirror) == []
        assert "Untriaged 7" in user.sees
        if not stays:
            assert user.sees.splitlines()[:-1] == before


async def test_decisions_survive_a_restart_and_can_then_be_undone(home, mirror):
    async with running(home) as user:
        await user.press("x", "down", "d")
    async with running(home) as user:
        assert "Untriaged 6" in user.sees
        assert "Save As crashes" not in user.sees
        await user.press("u", "u")
        assert "Save As crashes" in user.sees
        await user.press("u")
        assert "nothing to undo" in user.was_told
    assert stored(mirror) == []


async def test_a_folded_candidate_cannot_be_accepted_until_it_is_shown(home, mirror):
    async with running(home) as user:
        await user.press("j", "j", "d")
        assert "1 weak match (w)" in user.sees
        assert "too small" not in user.sees
        assert stored(mirror) == []
        await user.press("w", "d")
        assert stored(mirror) == [(105, "duplicate", 4, "staged")]


def hold_up(monkeypatch, method):
    """Make a method of the desk wait until the returned event is set."""
    released, real = threading.Event(), getattr(Desk, method)
    monkeypatch.setattr(Desk, method, lambda *arguments: released.wait(30) and real(*arguments))
    return released


async def test_while_a_report_is_being_ranked_no_candidate_is_shown_or_accepted(home, mirror, monkeypatch):
    async with running(home) as user:
        released = hold_up(monkeypatch, "case")
        await user.tap("G")
        await user.tap("d")
        assert "Candidates for 101" in user.sees
        assert "Save As crashes" not in user.sees
        assert "No description" not in user.sees and "No comments" not in user.sees
        released.set()
        await user.settle()
        assert "Type a word." in user.sees
    assert stored(mirror) == []


async def test_a_verdict_and_its_undo_do_not_wait_for_the_queue_to_be_searched(home, mirror, monkeypatch):
    async with running(home) as user:
        released = hold_up(monkeypatch, "find")
        await user.tap("n")
        await user.tap("u")
        rows = user.app.screen.rows
        assert (rows.current.id, rows.count) == (107, 7)
        released.set()
        await user.settle()
        assert "Candidates for 107" in user.sees
    assert stored(mirror) == []


async def test_holding_the_down_key_never_mixes_two_reports(home):
    async with running(home) as user:
        screen = user.app.screen
        for key in "jjjjjjkkkkkk" * 2:
            screen.rank_again()
            await user.tap(key)
            cursor = screen.rows.current.id
            assert f"Candidates for {cursor}" in user.sees
            assert screen.pane.pair.sides[0].report.id == cursor
            assert ("Save As crashes" in user.sees) <= (cursor == 107)


async def test_text_typed_ahead_of_a_prompt_is_not_taken_for_verdicts(home, mirror):
    async with running(home) as user:
        for character in "adnxy":
            user.app.post_message(events.Key(character, character))
        await user.settle()
        await user.press("enter")
    assert [(each.verdict, each.comment) for each in standing(mirror)] == [("note", "dnxy")]


async def test_a_report_settled_meanwhile_is_not_decided_and_says_so(home, mirror):
    async with running(home) as user:
        await user.press("i")
        store(mirror, [{"id": 107, "status": "RESOLVED", "resolution": "FIXED", "changed": day(109)}])
        await user.press("4", "enter")
        assert "The tracker has settled 107: RESOLVED FIXED" in user.was_told
        assert stored(mirror) == []


async def test_another_process_s_sync_is_picked_up_without_moving_the_cursor(home):
    async with running(home) as user:
        with Mirror(home) as other:
            store(other, [small_tracker.report(109, "Fonts vanish", "All of them.")])
            store(other, [{"id": 107, "status": "RESOLVED", "resolution": "FIXED", "changed": day(109)}])
        user.app.screen.notice_changes()
        await user.settle()
        assert "Fonts vanish" in user.sees
        assert "Candidates for 107" in user.sees
        assert "The tracker has settled 107" in user.sees


async def test_bad_answers_are_explained(home, mirror):
    async with running(home) as user:
        await user.press("i", *"999", "enter")
        assert "999 is not in the mirror" in user.was_told
        await user.press("s", *"soon", "enter")
        assert "Cannot snooze until soon" in user.was_told
        await user.press("Y")
        assert "no Bugzilla" in user.was_told
    assert stored(mirror) == []


async def test_reports_open_in_the_browser(home, mirror, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    async with running(home) as user:
        await user.press("o")
        assert "no web address" in user.was_told
        mirror.set_meta("bugzilla_url", "https://bugs.example.org")
        await user.press("o", "O")
    assert opened == [f"https://bugs.example.org/show_bug.cgi?id={number}" for number in (107, 1)]


async def test_a_flood_is_staged_and_undone_in_one_step(home, mirror):
    async with running(home) as user:
        await user.press("f", "enter")
        assert "2 selected · master 101" in user.sees
        await user.press("j", "space", "i", "3", "enter")
        assert "2 selected · master 3" in user.sees
        await user.press("d")
        assert stored(mirror) == [(101, "duplicate", 3, "staged"), (103, "duplicate", 3, "staged")]
        await user.press("escape")
        assert "Untriaged 5" in user.sees
        await user.press("u")
        assert stored(mirror) == []


async def test_any_past_decision_can_be_undone_from_the_history(home, mirror):
    async with running(home) as user:
        await user.press("d", "n", "H", "j", "u", "q")
        assert stored(mirror) == [(106, "new", None, "local")]
        assert "Untriaged 6" in user.sees
