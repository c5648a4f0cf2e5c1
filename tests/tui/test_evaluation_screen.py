import asyncio
import io
from threading import Event

import pytest
from rich.console import Console

from tests.helpers import day, record
from triage_tui.evaluation.activation import remembered_activation
from triage_tui.mirror.store import store
from triage_tui.times import from_iso
from triage_tui.tui.app import TriageApp
from triage_tui.tui.evaluation import job
from triage_tui.tui.evaluation.screen import EvaluationScreen


def evaluation_app(home):
    return TriageApp(home, first=lambda: EvaluationScreen(home))


def painted(app):
    console = Console(file=io.StringIO(), width=app.size.width, height=app.size.height, color_system=None)
    console.print(app.screen._compositor.render_update(full=True, simplify=True))
    return console.file.getvalue()


async def until_shown(pilot, text):
    async with asyncio.timeout(60):
        while text not in " ".join(painted(pilot.app).split()):
            await pilot.pause(0.02)


@pytest.fixture
def tracker(mirror):
    """Report 501 duplicates 1 in other words, and looks like 2."""
    masters = [record(1, "Printer jams"), record(2, "Toolbar blurry"), record(3, "Export drops footnotes")]
    duplicates = [record(n, "Export drops footnotes", dupe_of=3, resolved=day(n + 1)) for n in (10, 11, 500)]
    store(mirror, [*masters, *duplicates, record(501, "[/b] Blurry toolbar", dupe_of=1, resolved=day(509))])
    return mirror


async def test_a_miss_opens_beside_its_master_and_what_outranked_it(tracker, home):
    async with evaluation_app(home).run_test(size=(160, 48)) as pilot:
        await until_shown(pilot, "Recall@k")
        await pilot.press("tab")
        while "BM25F left 1 of 2" not in painted(pilot.app):
            await pilot.press("b")
        await until_shown(pilot, "501 of 1 not listed [/b] Blurry toolbar")

        await pilot.press("enter")
        await until_shown(pilot, "Printer jams")
        await pilot.press("right")
        await until_shown(pilot, "Toolbar blurry")
        await pilot.press("escape")
        await until_shown(pilot, "BM25F left 1 of 2")


async def test_the_activation_date_is_asked_for_and_remembered(tracker, home):
    async with evaluation_app(home).run_test(size=(80, 24)) as pilot:
        await pilot.press("tab", "tab", "tab")
        await until_shown(pilot, "no activation date")
        await pilot.press("a", *"soon", "enter")
        await until_shown(pilot, "is not a date")
        await pilot.press("a", *"2024-02-01", "enter")
        await until_shown(pilot, "Duplicate ratio")
        await pilot.press("end")
        await until_shown(pilot, "counts from filing")
    assert remembered_activation(tracker) == from_iso("2024-02-01")


async def test_missing_data_is_explained_in_every_view(mirror, home):
    async with evaluation_app(home).run_test(size=(80, 24)) as pilot:
        await until_shown(pilot, "no duplicates")
        await pilot.press("tab", "enter", "b", "down")
        await until_shown(pilot, "no duplicates")
        await pilot.press("shift+tab", "shift+tab")
        await until_shown(pilot, "distinct stack traces")


async def test_a_study_shows_progress_and_can_be_cancelled_and_run_again(tracker, home, monkeypatch):
    stopped, really_run = Event(), job.run_study

    def endless(mirror, study, choices, progress):
        try:
            while not stopped.wait(0.01):
                progress("Replaying", 3, 12)
        finally:
            stopped.set()

    monkeypatch.setattr(job, "run_study", endless)
    async with evaluation_app(home).run_test(size=(80, 24)) as pilot:
        await until_shown(pilot, "3 of 12")
        await pilot.press("x")
        await until_shown(pilot, "Cancelled")
        assert await asyncio.to_thread(stopped.wait, 30)

        monkeypatch.setattr(job, "run_study", really_run)
        await pilot.press("r")
        await until_shown(pilot, "Recall@10")
