"""How quickly the screens answer: from process start, and from a key to the painted result.

Give it mirrors to time, or none for Xamarin's tracker. Decisions that it makes are undone.
"""

import argparse
import asyncio
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import data_file, p95, print_table, triage
from triage_tui.mirror.reports import load_report
from triage_tui.ranking.rankers import DEFAULT_RANKER
from triage_tui.tui.tuning import favour_latency

favour_latency()

from textual import events  # noqa: E402

from triage_tui.tui.app import TriageApp  # noqa: E402

SIZE = (160, 48)
PATIENCE_SECONDS = 30
TARGETS = {"start to first candidates": 1200, "queue: next report": 50, "queue: jump": 50, "compose: key": 50}
_FIRST_CANDIDATES = re.compile(rb"Candidates for [^\n]{0,200}?" + DEFAULT_RANKER.encode())


def start_seconds(home):
    """The real command in a pseudo-terminal, until it has written the first report's candidates."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": str(SIZE[0]), "LINES": str(SIZE[1])}
    command = [sys.executable, "-m", "triage_tui", "--home", str(home)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        written = b""
        while not _FIRST_CANDIDATES.search(written):
            if not select.select([ours], [], [], PATIENCE_SECONDS)[0]:
                process.kill()
                sys.exit(f"No candidates appeared. Is the untriaged queue of {home} empty?")
            written = written[-1000:] + os.read(ours, 1 << 16)
        taken = time.perf_counter() - started
        process.kill()
    os.close(ours)
    return taken


class TimedApp(TriageApp):
    """Renders every frame to escape codes, as for a terminal, and notes the first that shows the result."""

    CSS_PATH = Path(sys.modules[TriageApp.__module__].__file__).with_name(TriageApp.CSS_PATH)
    awaited = None

    def _display(self, screen, renderable):
        if renderable is not None:
            renderable.render_segments(self.console)
            if self.awaited and self.awaited[0]():
                self.awaited[1].set_result(time.perf_counter())
                self.awaited = None


class Session:
    def __init__(self, app):
        self.app = app
        self.main = app.screen
        self.timings = defaultdict(list)

    async def time(self, action, key, is_done, pause=0.1):
        """Keys come ten a second, and background ranking goes on as it would."""
        painted = asyncio.get_running_loop().create_future()
        self.app.awaited = (is_done, painted)
        started = time.perf_counter()
        self.app.post_message(events.Key("space" if key == " " else key, key if len(key) == 1 else None))
        self.timings[action].append(await asyncio.wait_for(painted, PATIENCE_SECONDS) - started)
        await asyncio.sleep(pause)

    async def press(self, *keys):
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await asyncio.sleep(0.05)
        while self.app.foreground.is_busy:
            await asyncio.sleep(0.02)

    def shows_another(self):
        """A test that the main screen has the case of a report other than the present one."""
        pane, before = self.main.pane, self.main.rows.current.id
        return lambda: pane.case is not None and pane.case.report.id != before

    def is_on(self, name):
        return lambda: type(self.app.screen).__name__ == name

    async def search(self, action, text):
        await self.press("/")
        self.main.search_line.input.value = text
        main = self.main
        await self.time(
            action,
            "enter",
            lambda: (
                main.board.typed == text
                and text in main.board.found
                and (main.pane.case or not main.rows.ids)
            ),
        )

    async def walk(self, steps):
        await self.search("search: every report", "sort:newest")
        for _ in range(steps):
            await self.time("queue: next report", "j", self.shows_another())
        for _ in range(steps):
            await self.time("queue: jump", "pagedown", self.shows_another())

    async def look(self):
        pane = self.main.pane
        for _ in range(10):
            await self.press("pagedown", "w")
            before = pane.comparison
            await self.time("next candidate", "l", lambda before=before: pane.comparison is not before)
            await self.time("read both reports", "v", lambda: getattr(self.app.screen, "_sides", None))
            await self.time("back", "escape", self.is_on("TriageScreen"))
        for action, key, screen in (("help", "f1", "HelpScreen"), ("history", "H", "HistoryScreen")):
            await self.time(action, key, self.is_on(screen))
            await self.press("escape")
        await self.search("search: words and filters", "crash is:open has:trace")
        await self.time("traces", "t", self.is_on("TraceScreen"))
        await self.press("escape")

    async def decide(self):
        await self.search("search: open reports", "is:open -is:decided")
        for action, key in (("new bug", "n"), ("duplicate", "d")) * 8:
            await self.press("j")
            if not self.main.pane.candidates.selected:
                await self.press("w")
            await self.time(action, key, self.shows_another())
            await self.time("undo", "u", self.shows_another())

    async def compose(self, drafts):
        for summary in drafts:
            self.app.draft = ""
            await self.press("c")
            pane = self.app.screen.pane
            for end in range(1, len(summary) + 1):
                await self.time(
                    "compose: key",
                    summary[end - 1],
                    lambda pane=pane, typed=summary[:end]: pane.case and pane.case.report.summary == typed,
                )
            await self.press("escape")

    async def queues(self):
        await self.press("escape")
        for _ in self.main.board.queues:
            place = self.main.board.place
            await self.time(
                "next queue",
                "tab",
                lambda place=place: (
                    self.main.board.place != place
                    and self.main._is_listed
                    and (self.main.pane.case or not self.main.rows.ids)
                ),
            )
        await self.time(
            "floods",
            "f",
            lambda: (
                "Grouping" not in str(self.app.screen.rows.placeholder or "Grouping")
                and self.is_on("FloodsScreen")()
            ),
        )


async def _key_timings(home, steps):
    app = TimedApp(home)
    async with app.run_test(size=SIZE):
        session = Session(app)
        await session.press("g")
        await session.walk(steps)
        newest = [load_report(app.mirror, report_id) for report_id in session.main.rows.ids[:3]]
        await session.look()
        await session.decide()
        await session.compose([" ".join(re.findall(r"[A-Za-z0-9]+", each.summary))[:50] for each in newest])
        await session.queues()
    return session.timings


def screen_timings(home, steps=50, starts=7):
    """Seconds for each action, several samples of each."""
    triage(home, "similar", "--text", "Any query brings the index up to date")
    starting = [start_seconds(home) for _ in range(starts)]
    return {"start to first candidates": starting, **asyncio.run(_key_timings(home, steps))}


def report(home):
    rows = [
        (
            action,
            len(taken),
            f"{statistics.median(taken) * 1000:.0f}",
            f"{p95(taken) * 1000:.0f}",
            TARGETS.get(action, ""),
        )
        for action, taken in screen_timings(home).items()
    ]
    print_table((home.name, "Samples", "Median ms", "p95 ms", "Target ms"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", nargs="*", type=Path)
    mirrors = parser.parse_args().mirrors
    for home in mirrors:
        report(home)
    if not mirrors:
        with tempfile.TemporaryDirectory() as folder:
            triage(Path(folder, "xamarin"), "import", data_file("trackers/xamarin.jsonl.gz"))
            report(Path(folder, "xamarin"))


if __name__ == "__main__":
    main()
