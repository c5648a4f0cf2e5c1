"""A widget that is a few lines of text, made to measure."""

from collections.abc import Callable

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from triage_tui.tui.text import console_for, to_strip


class Painted(Widget):
    """Turns text into strips. Textual works a widget's style out anew on each use, so ask once a frame."""

    ALLOW_SELECT = False
    _brush = (Console(), Style())

    def render_lines(self, crop: Region) -> list[Strip]:
        self._brush = (console_for(self.app), self.rich_style)
        return super().render_lines(crop)

    def paint(self, text: Text, width: int) -> Strip:
        console, style = self._brush
        return to_strip(text, console, width, style)


class Lines(Painted):
    """A subclass writes `lines`, and calls `redraw` when they have changed."""

    _drawn: tuple[object, list[Text]] = (None, [])
    _width = 0

    def lines(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn = (None, [])
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._width = self.size.width
        if self._drawn[0] != self.size:
            self._drawn = (self.size, self.lines(*self.size))
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        lines = self._drawn[1]
        return self.paint(lines[y] if y < len(lines) else Text(), self._width)


class DrawnLines(Lines):
    """Lines that its screen draws, given the width and height."""

    def __init__(self, draw: Callable[[int, int], list[Text]], *, id: str) -> None:
        super().__init__(id=id)
        self._draw = draw

    def lines(self, width: int, height: int) -> list[Text]:
        return self._draw(width, height)
