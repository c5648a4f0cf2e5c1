"""The application: what every screen shares, and the route that keys take."""

import time
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import Input, TextArea

from triage_tui.decisions.actions import load_actions
from triage_tui.decisions.settings import load_settings, save_setting
from triage_tui.decisions.survey import Survey
from triage_tui.failures import explain
from triage_tui.mirror.database import Mirror
from triage_tui.text.safe import printable
from triage_tui.tui.keymap import Keymap
from triage_tui.tui.page import EXPECTED_FAILURES, Page
from triage_tui.tui.text import plain
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.workers import DeskWorker

_LONG_WORK = 1000
_DARK = Theme(
    "dark",
    primary="#5aa2f0",
    accent="#f0b35a",
    success="#63c584",
    warning="#eea05b",
    error="#ef6b73",
    foreground="#d9dee7",
    background="#14171d",
    surface="#1c2129",
    panel="#262c37",
)
_LIGHT = Theme(
    "light",
    primary="#2f7ad6",
    accent="#d97a00",
    success="#1f9d4d",
    warning="#d9640a",
    error="#d6303c",
    foreground="#22272e",
    background="#fbfbf9",
    surface="#f0f1f0",
    panel="#e3e6e9",
    dark=False,
)


class TriageApp(App[None]):
    """`first` makes the screen to start on, in place of the triage screen."""

    TITLE = "triage"
    # The palette opens by a key of the keymap, not by Textual's fixed one.
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    CSS_PATH = "app.tcss"
    # Background ranking shares the interpreter with the screen, so it rests this long after each key.
    quiet_seconds = 0.15

    def __init__(self, home: Path, first: Callable[[], Screen[Any]] | None = None) -> None:
        super().__init__()
        self.home = home
        self.settings = load_settings(home)
        self.tracker_actions = load_actions(self.settings)
        self.keys = Keymap(self.settings, self.tracker_actions.values())
        self.register_theme(_DARK)
        self.register_theme(_LIGHT)
        if self.settings.theme and self.settings.theme not in self.available_themes:
            self.settings.refuse(("theme",), f"the themes are {', '.join(sorted(self.available_themes))}.")
        self.theme = self.settings.theme or "dark"
        self.animation_level = "none"
        self.mirror = Mirror(home)
        self.survey = Survey()
        self.draft = ""
        self._first = first
        self._last_key = 0.0

    async def on_mount(self) -> None:
        from triage_tui.tui.screens.triage import TriageScreen

        worker = partial(
            DeskWorker,
            self.home,
            self.survey,
            call_on_screen=self.call_later,
            fail=self._fail,
            progress=self._show_progress,
        )
        self.foreground = worker()
        self.background = worker(must_wait=self._is_user_waiting)
        await self.push_screen(self._first() if self._first else TriageScreen())

    def on_unmount(self) -> None:
        self.foreground.stop()
        self.background.stop()
        self.mirror.close()

    async def on_event(self, event: events.Event) -> None:
        """Finish a key's action before the next is read, or text typed ahead would become verdicts."""
        if isinstance(event, events.Key) and not event.is_forwarded and isinstance(page := self.screen, Page):
            self._last_key = time.monotonic()
            for bar in page.query_children(KeyBar):
                bar.show("")
            is_typing = isinstance(page.focused, Input | TextArea)
            if not is_typing and (name := self.keys.action_for(page.SCOPE, event)):
                await page.perform(name)
                return
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Page):
            for action in self.keys.available(screen.SCOPE):
                if screen.applies(action.name) and action.name != "palette":
                    key = screen.key_for(action.name)
                    yield SystemCommand(
                        action.help, f"Key: {key}" if key else "", partial(screen.perform, action.name)
                    )

    def toast(self, message: str, *, is_problem: bool = False) -> None:
        self.clear_notifications()
        self.notify(printable(message), severity="error" if is_problem else "information", markup=False)

    def switch_theme(self) -> None:
        self.theme = "light" if self.current_theme.dark else "dark"
        save_setting(self.home, ("theme",), self.theme)

    def _is_user_waiting(self) -> bool:
        return self.foreground.is_busy or time.monotonic() - self._last_key < self.quiet_seconds

    def _show_progress(self, stage: str, done: int, total: int | None) -> None:
        """Only for long work: catching up with a few reports must not replace a message."""
        if total and total >= _LONG_WORK:
            self.call_later(self._say, f"{stage}: {done:,} of {total:,}" if done < total else "")

    def _say(self, message: str, is_problem: bool = False) -> None:
        if isinstance(self.screen, Page):
            self.screen.say(message, is_problem=is_problem)

    def _fail(self, failure: Exception) -> None:
        if not isinstance(failure, EXPECTED_FAILURES):
            raise failure
        self._say(explain(failure), is_problem=True)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which can hold a key or private text."""
        failure = self._exception
        if isinstance(failure, EXPECTED_FAILURES):
            report = f"triage: {explain(failure)}"
        else:
            report = "".join(traceback.format_exception(failure))
            report += "triage stopped on a fault of its own. Your decisions are stored."
        self._exit_renderables.append(plain(report))
        self._close_messages_no_wait()
