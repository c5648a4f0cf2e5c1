"""Rich renderables, for the command line and the screens alike."""

import math
from itertools import cycle
from typing import Any

from rich import box
from rich import table as rich_table
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.rule import Rule
from rich.text import Text

from triage_tui.documents.parts import Block, BoxChart, Document, LineChart, Table, cell_text
from triage_tui.text.safe import one_line

_CHART_WIDTH, _CHART_HEIGHT = 80, 18
# Markers differ too, so that colour is not needed to tell lines apart.
_PENS = (
    ("●", (31, 131, 198)),
    ("x", (224, 123, 0)),
    ("+", (20, 160, 122)),
    ("o", (200, 104, 168)),
    ("*", (143, 123, 224)),
)
_GUIDE_COLOUR = (128, 136, 144)
_MARKS_A_LINE = 4
_WIDEST_FIGURE = 12


def to_terminal(document: Document) -> RenderableType:
    pieces: list[RenderableType] = [Text(one_line(document.title), "bold")]
    if document.introduction:
        pieces.append(Text(one_line(document.introduction)))
    for section in document.sections:
        pieces += [Text(), Rule(Text(one_line(section.title), "bold"), align="left", style="dim")]
        for block in section.blocks:
            pieces += [Text(), renderable(block)]
    return Group(*pieces)


def renderable(block: Block) -> RenderableType:
    if isinstance(block, str):
        return Text(one_line(block))
    if isinstance(block, Table):
        return _table(block)
    return _Lines(block) if isinstance(block, LineChart) else _Boxes(block)


def draw_lines(plot: Any, chart: LineChart) -> Text:
    """Draw on a plotext figure. Returns the legend, which inside the figure would hide the lines."""
    legend = Text.assemble((one_line(chart.title), "bold"))
    for guide in (line for line in chart.lines if line.guide):
        plot.plot(list(guide.xs), list(guide.ys), marker="·", color=_GUIDE_COLOUR)
        legend.append(f"  · {one_line(guide.name)}", _style(_GUIDE_COLOUR))
    penned = list(zip((line for line in chart.lines if not line.guide), cycle(_PENS)))
    for line, (marker, colour) in penned:
        plot.plot(list(line.xs), list(line.ys), marker="hd", color=colour)
        legend.append(f"  {marker} {one_line(line.name)}", _style(colour))
    # On top and staggered, so that lines which coincide all stay visible.
    for place, (line, (marker, colour)) in enumerate(penned):
        step = max(len(line.xs) // _MARKS_A_LINE, 1)
        marked = slice(place % step, None, step)
        plot.scatter(list(line.xs[marked]), list(line.ys[marked]), marker=marker, color=colour)
    plot.xlim(chart.x_ticks[0], chart.x_ticks[-1])
    plot.xticks(list(chart.x_ticks), [f"{tick:g}" for tick in chart.x_ticks])
    # A terminal has few rows, so the axis spans only the tenths that the lines reach.
    shares = [share for line in chart.lines for share in line.ys]
    low = min(math.floor(min(shares) * 10), 9)
    high = max(math.ceil(max(shares) * 10), low + 1)
    plot.ylim(low / 10, high / 10)
    plot.yticks([tenth / 10 for tenth in range(low, high + 1, 1 + (high - low > 5))])
    plot.xlabel(one_line(chart.x_label))
    return legend


def _style(colour: tuple[int, int, int]) -> str:
    return "rgb({},{},{})".format(*colour)


def _table(table: Table) -> RenderableType:
    grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    header, *rows = ([one_line(cell_text(cell)) for cell in row] for row in (table.header, *table.rows))
    for column in zip(header, *rows, strict=True):
        # Where room is short, names and sentences wrap while figures stay whole.
        grid.add_column(Text(column[0]), overflow="fold", no_wrap=max(map(len, column)) <= _WIDEST_FIGURE)
    for row in rows:
        grid.add_row(*map(Text, row))
    return Group(Text(one_line(table.title), "bold"), grid) if table.title else grid


class _Lines:
    def __init__(self, chart: LineChart) -> None:
        self.chart = chart

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        import plotext

        plotext.clear_figure()
        plotext.theme("clear")
        plotext.limit_size(False, False)
        plotext.plot_size(min(options.max_width, _CHART_WIDTH), _CHART_HEIGHT)
        yield draw_lines(plotext, self.chart)
        yield Text.from_ansi(plotext.build().rstrip(), no_wrap=True)


class _Boxes:
    """One row a box, so that many distributions fit on a small screen."""

    def __init__(self, chart: BoxChart) -> None:
        self.chart = chart

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        chart = self.chart
        margin = max(len(shown.name) for shown in chart.boxes) + 1
        width = max(min(options.max_width, _CHART_WIDTH) - margin - len(" median 0,000.0"), 12)
        yield Text(one_line(chart.title), "bold")
        if chart.finding:
            yield Text(one_line(chart.finding))
        for shown, (_, colour) in zip(chart.boxes, cycle(_PENS)):
            low, first, median, third, high = (round(chart.place(x) * (width - 1)) for x in shown.marks)
            cells = [
                " " if not low <= x <= high else "▒" if first <= x <= third else "─" for x in range(width)
            ]
            cells[median] = "█"
            label = f" median {cell_text(shown.marks[2])}"
            yield Text.assemble(one_line(shown.name).ljust(margin), ("".join(cells), _style(colour)), label)
        left, right = map(cell_text, chart.ends)
        yield Text(" " * margin + left + right.rjust(width - len(left)), "dim")
