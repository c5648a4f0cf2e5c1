"""A widget that is a few lines of text, made to measure."""

from collections.abc import Callable

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from triage_tui.tui.text import to_strip


class Lines(Widget):
    """A subclass writes `lines`, and calls `redraw` when they have changed."""

    ALLOW_SELECT = False
    _drawn: tuple[object, list[Text]] = (None, [])

    def lines(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn = (None, [])
        self.refresh()

    def render_line(self, y: int) -> Strip:
        size = self.size
        if self._drawn[0] != size:
            self._drawn = (size, self.lines(*size))
        lines = self._drawn[1]
        return to_strip(lines[y] if y < len(lines) else Text(), self.app, size.width, self.rich_style)


class DrawnLines(Lines):
    """Lines that its screen draws, given the width and height."""

    def __init__(self, draw: Callable[[int, int], list[Text]], *, id: str) -> None:
        super().__init__(id=id)
        self._draw = draw

    def lines(self, width: int, height: int) -> list[Text]:
        return self._draw(width, height)
