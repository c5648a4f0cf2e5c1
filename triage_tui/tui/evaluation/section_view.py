"""Sentences, tables and charts in a scrolling pane."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static
from textual_plotext import PlotextPlot

from triage_tui.documents.parts import Block, BoxChart, LineChart
from triage_tui.documents.terminal import draw_lines, renderable

_TWO_COLUMNS_FROM = 140


class SectionView(VerticalScroll, can_focus=False):
    """On a wide screen the charts stand beside the text."""

    DEFAULT_CSS = """
    SectionView { padding: 0 1; }
    SectionView .block { margin-bottom: 1; }
    SectionView #words { width: 80; margin-right: 3; }
    SectionView PlotextPlot { height: 15; }
    SectionView #charts PlotextPlot { height: 21; }
    """

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._blocks: Sequence[Block] = ()
        self._is_wide = False

    async def show(self, blocks: Sequence[Block]) -> None:
        self._blocks, self._is_wide = blocks, self.app.size.width >= _TWO_COLUMNS_FROM
        await self.recompose()
        self.scroll_home(animate=False)

    async def on_resize(self) -> None:
        if self._is_wide != (self.app.size.width >= _TWO_COLUMNS_FROM):
            await self.show(self._blocks)

    def compose(self) -> ComposeResult:
        if not self._is_wide:
            yield from map(_widget, self._blocks)
            return
        charts = [block for block in self._blocks if isinstance(block, LineChart | BoxChart)]
        words = [block for block in self._blocks if block not in charts]
        with HorizontalGroup():
            yield VerticalGroup(*map(_widget, words), id="words")
            yield VerticalGroup(*map(_widget, charts), id="charts")


def _widget(block: Block) -> Widget:
    if not isinstance(block, LineChart):
        return Static(renderable(block), classes="block")
    plot = PlotextPlot()
    plot.theme = "textual-clear"
    legend = draw_lines(plot.plt, block)
    return VerticalGroup(Static(legend), plot, classes="block")
