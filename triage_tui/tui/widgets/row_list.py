"""A list that draws only the rows in view, so its length costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from triage_tui.tui.text import console_for, to_strip


class RowList(ScrollView, can_focus=False):
    """`draw` makes the text of a row from its index and width. `placeholder` stands in an empty list."""

    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        rows: "RowList"
        index: int
        is_double: bool

    def __init__(
        self, draw: Callable[[int, int], Text], *, has_cursor: bool = True, id: str | None = None
    ) -> None:
        super().__init__(id=id, classes="pane")
        self.count = 0
        self.cursor = 0
        self.placeholder = Text()
        self._draw = draw
        self._has_cursor = has_cursor

    @property
    def page(self) -> int:
        return max(self.scrollable_content_region.height, 1)

    def fill(self, count: int, cursor: int = 0) -> None:
        if count != self.count:
            self.count = count
            self.virtual_size = Size(0, count)
        self.move_to(cursor)

    def move_to(self, index: int) -> None:
        """Without a cursor, scroll that row to the top."""
        self.cursor = max(min(index, self.count - (1 if self._has_cursor else self.page)), 0)
        top = self.cursor
        if self._has_cursor:
            margin = min(2, (self.page - 1) // 2)
            top = min(max(self.scroll_offset.y, self.cursor + margin + 1 - self.page), self.cursor - margin)
        self.scroll_target_y = self.scroll_y = max(min(top, self.count - self.page), 0)
        self.refresh()

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and (
            index := self.scroll_offset.y + offset.y
        ) < self.count:
            self.post_message(self.Clicked(self, index, event.chain > 1))

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = self.scroll_offset.y + y
        text = Text()
        if not self.count:
            wrapped = self.placeholder.wrap(console_for(self.app), max(width - 2, 1))
            text = Text.assemble(" ", wrapped[y]) if y < len(wrapped) else text
        elif index < self.count:
            is_current = self._has_cursor and index == self.cursor
            marker = ("▶", "name") if is_current else " "
            text = Text.assemble(marker, self._draw(index, width - 2), style="cursor" if is_current else "")
        return to_strip(text, self.app, width, self.rich_style)


class ListKeys:
    """The movement actions of a screen whose main part is `rows`."""

    rows: RowList

    def go_to(self, index: int) -> None:
        self.rows.move_to(index)

    def action_down(self) -> None:
        self.go_to(self.rows.cursor + 1)

    def action_up(self) -> None:
        self.go_to(self.rows.cursor - 1)

    def action_page_down(self) -> None:
        self.go_to(self.rows.cursor + self.rows.page)

    def action_page_up(self) -> None:
        self.go_to(self.rows.cursor - self.rows.page)

    def action_first(self) -> None:
        self.go_to(0)

    def action_last(self) -> None:
        self.go_to(self.rows.count)
