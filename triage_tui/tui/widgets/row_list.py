"""A list that draws only the rows in view, so its length costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from triage_tui.tui.text import console_for
from triage_tui.tui.widgets.lines import Painted

_WHEEL_ROWS = 3


class RowList(Painted):
    """`draw` makes the text of a row from its index and width. `placeholder` stands in an empty list.

    It scrolls by itself, because a ScrollView lays the whole screen out again on every step.
    """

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
        self.top = 0
        self.placeholder = Text()
        self._draw = draw
        self._has_cursor = has_cursor
        self._width = 0
        self._thumb = range(0)

    @property
    def page(self) -> int:
        return max(self.size.height, 1)

    def fill(self, count: int, cursor: int = 0) -> None:
        self.count = count
        self.move_to(cursor)

    def move_to(self, index: int) -> None:
        """Without a cursor, scroll that row to the top."""
        page = self.page
        self.cursor = top = max(min(index, self.count - 1), 0)
        if self._has_cursor:
            margin = min(2, (page - 1) // 2)
            top = min(max(self.top, self.cursor + margin + 1 - page), self.cursor - margin)
        self._show_from(top)

    def refresh_row(self, index: int) -> None:
        if 0 <= index - self.top < self.page:
            self.refresh(Region(0, index - self.top, self.size.width, 1))

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def on_mouse_scroll_down(self) -> None:
        self._show_from(self.top + _WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._show_from(self.top - _WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if self._thumb and offset.x == self._width - 1:
            self._show_from((self.count - self.page) * offset.y // max(self.page - 1, 1))
        elif self.top + offset.y < self.count:
            self.post_message(self.Clicked(self, self.top + offset.y, event.chain > 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._width, page = self.size.width, self.page
        length = max(page * page // self.count, 1) if self.count > page else 0
        start = round((page - length) * self.top / max(self.count - page, 1))
        self._thumb = range(start, start + length)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, index = self._width, self.top + y
        if not self.count:
            wrapped = self.placeholder.wrap(console_for(self.app), max(width - 2, 1))
            return self.paint(Text.assemble(" ", wrapped[y] if y < len(wrapped) else ""), width)
        if index >= self.count:
            return self.paint(Text(), width)
        is_current = self._has_cursor and index == self.cursor
        row = Text.assemble(
            ("▶", "name") if is_current else " ",
            self._draw(index, width - 3),
            style="cursor" if is_current else "",
        )
        row.truncate(max(width - 1, 0), pad=True)
        row.append("▐" if y in self._thumb else " ", "rule")
        return self.paint(row, width)

    def _show_from(self, top: int) -> None:
        self.top = max(min(top, self.count - self.page), 0)
        if not self._has_cursor:
            self.cursor = self.top
        self.refresh()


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
