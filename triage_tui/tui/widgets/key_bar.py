"""The footer: the keys that apply now, or the latest message."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.widgets import Input, TextArea

from triage_tui.tui.text import line, spread
from triage_tui.tui.widgets.lines import Lines

if TYPE_CHECKING:
    from triage_tui.tui.page import Page

_ALWAYS_SHOWN = ("back", "help")


class KeyBar(Lines):
    screen: "Page"

    def __init__(self) -> None:
        super().__init__()
        self.message = Text()
        self._targets: list[tuple[range, str]] = []

    def show(self, message: str, *, is_problem: bool = False) -> None:
        if message or self.message:
            self.message = line(f"! {message}", "bad") if is_problem else line(message, "bold")
            self.redraw()

    def lines(self, width: int, height: int) -> list[Text]:
        """A message takes the place of the keys that no longer fit beside it."""
        page = self.screen
        is_typing = isinstance(page.focused, Input | TextArea)
        entries = {
            action.name: Text.assemble(line(key, "key"), " ", line(action.label), "  ")
            for action in page.app.keys.available(page.SCOPE)
            if action.label
            and page.applies(action.name)
            and (key := page.app.keys.hint(page.SCOPE, action.name, typing=is_typing))
        }
        room = width - (self.message.cell_len + 1 if self.message else -2)
        chosen = set()
        for name in sorted(entries, key=lambda name: name not in _ALWAYS_SHOWN):
            room -= entries[name].cell_len
            if room >= 0:
                chosen.add(name)
        keys, self._targets = Text(), []
        for name, entry in entries.items():
            if name in chosen:
                self._targets.append((range(keys.cell_len, keys.cell_len + entry.cell_len), name))
                keys.append_text(entry)
        return [spread(keys, self.message, width) if self.message else keys]

    async def on_click(self, event: events.Click) -> None:
        for cells, name in self._targets:
            if event.x - self.gutter.left in cells:
                self.app.call_later(self.screen.perform, name)
