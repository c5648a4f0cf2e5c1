import asyncio
from threading import Event

import pytest

from tests.helpers import day, record
from tests.tui.driving import SIZES, running
from tests.tui.fixed_studies import fixed_study
from triage_tui.evaluation.activation import remembered_activation
from triage_tui.mirror.store import store
from triage_tui.times import from_iso
from triage_tui.tui.evaluation import job
from triage_tui.tui.evaluation.screen import EvaluationScreen


def evaluating(home, size=SIZES[0]):
    return running(home, size, first=lambda: EvaluationScreen(home))


async def until_shown(user, text):
    async with asyncio.timeout(60):
        while text not in " ".join(user.sees.split()):
            await user.pilot.pause(0.02)


@pytest.fixture
def tracker(mirror):
    """Report 501 duplicates 1 in other words, and looks like 2."""
    masters = [record(1, "Printer jams"), record(2, "Toolbar blurry"), record(3, "Export drops footnotes")]
    duplicates = [record(n, "Export drops footnotes", dupe_of=3, resolved=day(n + 1)) for n in (10, 11, 500)]
    store(mirror, [*masters, *duplicates, record(501, "[/b] Blurry toolbar", dupe_of=1, resolved=day(509))])
    return mirror


async def test_a_miss_opens_beside_its_master_and_what_outranked_it(tracker, home):
    async with evaluating(home, SIZES[1]) as user:
        await until_shown(user, "Recall@k")
        await user.press("tab")
        while "BM25F left 1 of 2" not in user.sees:
            await user.press("b")
        await until_shown(user, "501 of 1 not listed [/b] Blurry toolbar")

        await user.press("enter")
        await until_shown(user, "Printer jams")
        assert "true master" in user.sees
        await user.press("right")
        await until_shown(user, "Toolbar blurry")
        assert "ranked 1 by BM25F" in user.sees
        await user.press("escape")
        await until_shown(user, "BM25F left 1 of 2")


async def test_the_activation_date_is_asked_for_and_remembered(tracker, home):
    async with evaluating(home) as user:
        await user.press("tab", "tab", "tab")
        await until_shown(user, "no activation date")
        await user.press("a", *"soon", "enter")
        await until_shown(user, "is not a date")
        await user.press("a", *"2024-02-01", "enter")
        await until_shown(user, "Duplicate ratio")
        await user.press("end")
        await until_shown(user, "counts from filing")
    assert remembered_activation(tracker) == from_iso("2024-02-01")


async def test_missing_data_is_explained_in_every_view(mirror, home):
    async with evaluating(home) as user:
        await until_shown(user, "no duplicates")
        await user.press("tab", "enter", "b", "down")
        await until_shown(user, "no duplicates")
        await user.press("shift+tab", "shift+tab")
        await until_shown(user, "distinct stack traces")


async def test_a_study_shows_progress_and_can_be_cancelled_and_run_again(tracker, home, monkeypatch):
    stopped, really_run = Event(), job.run_study

    def endless(mirror, study, choices, progress):
        try:
            while not stopped.wait(0.01):
                progress("Replaying", 3, 12)
        finally:
            stopped.set()

    monkeypatch.setattr(job, "run_study", endless)
    async with evaluating(home) as user:
        await until_shown(user, "3 of 12")
        await user.press("x")
        await until_shown(user, "Cancelled")
        assert await asyncio.to_thread(stopped.wait, 30)

        monkeypatch.setattr(job, "run_study", really_run)
        await user.press("r")
        await until_shown(user, "Recall@10")


@pytest.mark.parametrize("size", SIZES)
async def test_snapshots(tracker, home, size, monkeypatch):
    monkeypatch.setattr(job, "run_study", fixed_study)
    views = {
        "retrieval": "Recall@10",
        "misses": "out of its top 10",
        "confidence": "surest",
        "before-after": "Duplicate ratio",
        "chunks": "Median over chunks",
        "traces": "CrashGraph",
    }
    async with evaluating(home, size) as user:
        for name, text in views.items():
            await until_shown(user, text)
            await user.settle()
            user.matches_snapshot(f"evaluation-{name}")
            await user.press("tab")
