"""Drive the app by its keys, and read its screen."""

import asyncio
import os
from contextlib import asynccontextmanager
from difflib import unified_diff
from pathlib import Path

from textual import events
from textual.keys import _character_to_key

from triage_tui.tui.app import TriageApp

SIZES = ((80, 24), (160, 48))
_SNAPSHOTS = Path(__file__).parent / "snapshots"


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """Waits after each key until all that it started is on screen."""
        for key in keys:
            await self.tap(key)
            await self.settle()

    async def tap(self, key):
        """Waits for the key's action, but not for the ranking that it may start."""
        is_character = len(key) == 1
        name = _character_to_key(key) if is_character else key
        self.app.post_message(events.Key(name, key if is_character else {"space": " "}.get(key)))
        await self.pilot.pause(0.002)

    async def type(self, text):
        for character in text:
            await self.tap(character)
        await self.settle()

    async def settle(self):
        quiet = 0
        async with asyncio.timeout(60):
            # After a fault the app stops, and leaving `running` raises it.
            while quiet < 2 and not self.app.return_code:
                await self.pilot.pause(0.002)
                is_busy = self.app.foreground.is_busy or self.app.background.is_busy or len(self.app.workers)
                quiet = 0 if is_busy else quiet + 1

    @property
    def sees(self):
        strips = self.app.screen._compositor.render_strips()
        return "".join(strip.text.rstrip() + "\n" for strip in strips)

    @property
    def was_told(self):
        """The footer, and any toast."""
        return " ".join([self.sees.splitlines()[-1], *(toast.message for toast in self.app._notifications)])

    def matches_snapshot(self, name):
        """Set UPDATE_SNAPSHOTS=1 to accept what is on screen."""
        width, height = self.app.size
        path = _SNAPSHOTS / f"{name}-{width}x{height}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(self.sees, encoding="utf-8", newline="\n")
        changes = "\n".join(unified_diff(path.read_text(encoding="utf-8").split("\n"), self.sees.split("\n")))
        assert not changes, f"{path.name} has changed:\n{changes}"


@asynccontextmanager
async def running(home, size=SIZES[1], first=None):
    app = TriageApp(home, first)
    app.quiet_seconds = 0
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
