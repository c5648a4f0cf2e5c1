"""The second line: the queue's search, which can be edited, and the state of the mirror."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Static

from triage_tui.decisions.history import staged_count
from triage_tui.text.safe import one_line
from triage_tui.tui.text import time_since

if TYPE_CHECKING:
    from triage_tui.tui.app import TriageApp


class SearchLine(Horizontal):
    app: "TriageApp"

    def __init__(self) -> None:
        super().__init__()
        self.input = Input(
            compact=True, placeholder="words, product: status: is:open has:trace created:>2024-03"
        )
        self.input.cursor_blink = False
        self._state = Static(id="state")
        self._state_text = ""

    def compose(self) -> ComposeResult:
        yield Static("/", id="sign")
        yield self.input
        yield self._state

    def show_search(self, text: str) -> None:
        self.input.value = one_line(text)
        self.input.cursor_position = 0

    def show_state(self, *, is_syncing: bool) -> None:
        mirror = self.app.mirror
        is_wide = self.screen.has_class("-wide")
        synced = mirror.meta("synced")
        parts = [
            "synthetic sample" if is_wide and mirror.meta("sample") else "",
            "syncing…" if is_syncing else "",
            f"synced {time_since(synced)} ago" if synced and not is_syncing else "",
            f"{staged:,} staged" if is_wide and (staged := staged_count(mirror)) else "",
        ]
        text = " · ".join(filter(None, parts))
        if text != self._state_text:
            self._state_text = text
            self._state.update(Text(text))
