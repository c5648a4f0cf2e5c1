"""Ask for a report by its id or URL, fetching it from the tracker if the mirror lacks it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from triage_tui.errors import UnknownReport
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import find_id
from triage_tui.tui.dialogs import Prompt
from triage_tui.tui.page import Page


async def ask_for_report(page: Page, title: str, then: Callable[[int], object]) -> None:
    async def fetch(typed: str) -> None:
        with page.explaining():
            then(await asyncio.to_thread(_fetch, page.app.home, typed))

    def look_up(typed: str) -> None:
        if not typed:
            return
        try:
            report_id = find_id(page.app.mirror, typed)
        except UnknownReport:
            page.say(f"Looking for {typed}…")
            page.run_worker(fetch(typed))
        else:
            then(report_id)

    await page.ask(Prompt(title, hint="Type its id, or paste its URL."), look_up)


def _fetch(home: Path, typed: str) -> int:
    from triage_tui.tracker.fetch import find_or_fetch

    with Mirror(home) as mirror:
        return find_or_fetch(mirror, typed)
