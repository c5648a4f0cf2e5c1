"""The top line: every queue with its count, and the state of the mirror."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message

from triage_tui.tui.queue_board import QueueBoard
from triage_tui.tui.text import line, spread
from triage_tui.tui.widgets.lines import Lines


class QueueBar(Lines):
    @dataclass
    class Clicked(Message):
        index: int

    def __init__(self, board: QueueBoard) -> None:
        super().__init__()
        self._board = board
        self._targets: list[tuple[range, int]] = []

    def lines(self, width: int, height: int) -> list[Text]:
        """Short names are used where the long ones do not fit. Then the tabs scroll."""
        tabs = self._tabs(is_short=False, gap=" ")
        for gap in (" ", ""):
            if _length(tabs) > width:
                tabs = self._tabs(is_short=True, gap=gap)
        first = 0
        while first < self._board.place and _length(tabs[first : self._board.place + 1]) > width - 2:
            first += 1
        bar, self._targets = Text("‹" if first else ""), []
        for index, tab in enumerate(tabs[first:], first):
            self._targets.append((range(bar.cell_len, bar.cell_len + tab.cell_len), index))
            bar.append_text(tab)
        return [spread(bar, Text("›" if bar.cell_len > width else ""), width)]

    def on_click(self, event: events.Click) -> None:
        for cells, index in self._targets:
            if event.x in cells:
                self.post_message(self.Clicked(index))

    def _tabs(self, *, is_short: bool, gap: str) -> list[Text]:
        tabs = []
        for index, queue in enumerate(self._board.queues):
            found = self._board.found.get(queue.search)
            count = "…" if found is None else f"{len(found.ids):,}{'+' * bool(found.pending)}"
            name = line((is_short and queue.short) or queue.name)
            if index == self._board.place and self._board.typed is None:
                tabs.append(Text.assemble(" ", name, f" {count} ", style="tab"))
            else:
                style = "bold" if found and found.ids else "muted"
                tabs.append(Text.assemble(" ", name, " ", (count, style), gap))
        return tabs


def _length(tabs: list[Text]) -> int:
    return sum(tab.cell_len for tab in tabs)
