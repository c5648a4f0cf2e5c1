"""What all screens share: their keys come from the keymap, and an expected failure is only a message."""

import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import events
from textual.command import CommandPalette
from textual.screen import Screen

from triage_tui.errors import TriageError
from triage_tui.failures import explain
from triage_tui.mirror.names import link_to, name_of
from triage_tui.model import Report
from triage_tui.tui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from triage_tui.tui.app import TriageApp

EXPECTED_FAILURES = (TriageError, OSError, sqlite3.Error)
_Answer = TypeVar("_Answer")


class Page(Screen[Any]):
    """A subclass names its SCOPE in `actions.ACTIONS`, and has an `action_<name>` for each entry."""

    SCOPE: ClassVar[str]
    app: "TriageApp"

    async def perform(self, name: str) -> None:
        with self.explaining():
            outcome = getattr(self, f"action_{name}")()
            if isawaitable(outcome):
                await outcome

    def applies(self, name: str) -> bool:
        """Whether the footer and the palette offer this action now, and a text field lets its key pass."""
        return True

    def key_for(self, name: str) -> str:
        return self.app.keys.hint(self.SCOPE, name)

    def say(self, message: str, *, is_problem: bool = False) -> None:
        """Show a message in the footer until the next key, or as a toast if it is too long for that."""
        bars = self.query(KeyBar)
        if bars and len(message) < self.app.size.width - 1:
            bars.first().show(message, is_problem=is_problem)
        else:
            self.app.toast(message, is_problem=is_problem)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except EXPECTED_FAILURES as failure:
            self.say(explain(failure), is_problem=True)

    def ask(self, dialog: "Page", then: Callable[[_Answer], Any]) -> Awaitable[None]:
        """Open a dialog. `then` gets its answer, and is not called if the user backs out."""

        async def answered(answer: Any) -> None:
            if answer is not None:
                with self.explaining():
                    outcome = then(answer)
                    if isawaitable(outcome):
                        await outcome

        return self.app.push_screen(dialog, answered)

    def browse(self, report: Report) -> None:
        if not (address := link_to(self.app.mirror, report)):
            raise TriageError(f"The file that {name_of(report)} came from names no web address.")
        self.app.open_url(address)
        self.say(f"Opened {address}")

    async def on_key(self, event: events.Key) -> None:
        """Keys that a text field let pass. The app hands over all others at once."""
        if (name := self.app.keys.action_for(self.SCOPE, event)) and self.applies(name):
            event.stop()
            event.prevent_default()
            await self.perform(name)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.exit()

    async def action_help(self) -> None:
        from triage_tui.tui.screens.help import HelpScreen

        await self.app.push_screen(HelpScreen(self.SCOPE))

    async def action_palette(self) -> None:
        await self.app.push_screen(CommandPalette(placeholder="Type to find an action"))

    def action_theme(self) -> None:
        self.app.switch_theme()

    def action_quit(self) -> None:
        self.app.exit()
