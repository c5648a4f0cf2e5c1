"""Tracker text as the screens show it, and the named styles that they share."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.color import Color
from textual.strip import Strip

from triage_tui import times
from triage_tui.mirror.names import name_of
from triage_tui.model import Report
from triage_tui.ranking.query import DRAFT_ID
from triage_tui.text.phrases import counted
from triage_tui.text.safe import one_line, printable

if TYPE_CHECKING:
    from textual.app import App

_LONG_START = 20
# So many characters after a shared start are enough to tell two summaries apart.
_TELLING = 12


def plain(text: str, style: str = "") -> Text:
    """Text that is never read as markup or escape codes."""
    return Text(printable(text), style)


def line(text: str, style: str = "") -> Text:
    return Text(one_line(text[:2000]), style)


def fitted(text: Text, width: int) -> Text:
    """Cut or pad to exactly `width` cells."""
    if width < 1:
        return Text()
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """`right` at the right edge, and as much of `left` as fits before it."""
    return (
        Text.assemble(fitted(left, width - right.cell_len - 1), " ", right) if right else fitted(left, width)
    )


def told_apart(summary: str, others: Iterable[str], room: int, style: str = "") -> Text:
    """Where the row would end before a summary differs from one of `others`, it loses their shared start."""
    text = line(summary, style)
    alike = (sum(takewhile(bool, map(eq, text.plain[:200], other))) for other in others if other != summary)
    shared = re.sub(r"\w*$", "", text.plain[: max(alike, default=0)])
    if len(text) <= room or len(shared) < max(room - _TELLING, _LONG_START):
        return text
    starts = (word.start() for word in re.finditer(r"\b\w", shared))
    cut = next((start for start in starts if len(text) - start < room), len(shared))
    return Text("…" + text.plain[cut:], style)


def percent(share: float | None) -> str:
    return "" if share is None else "<1%" if share < 0.005 else f"{min(share, 0.99):.0%}"


def age(report: Report) -> str:
    """Such as 3d or 2y."""
    return "" if report.created is None else time_since(report.created)


def time_since(moment: int) -> str:
    count, unit = times.span(max(times.now() - moment, 60)).split()
    return count + ("mo" if unit.startswith("month") else unit[0])


def state_of(report: Report) -> str:
    return f"{report.status} {report.resolution}".strip() or ("open" if report.is_open else "closed")


def report_title(report: Report, master: Report | None = None) -> Text:
    """`master` is named too where it is another report."""
    if report.id == DRAFT_ID:
        return Text("Draft", "name")
    title = Text.assemble(line(name_of(report), "name"), (" PRIVATE" * report.is_private, "bad"), " ")
    if master and master.id != report.id:
        return title + line(f"best match in {name_of(master)}'s group", "muted")
    replies = sum(comment.count > 0 for comment in report.comments)
    return title + line(state_of(report) + f" · {counted(replies, 'comment')}" * bool(replies), "muted")


def pane_title(name: str, *remarks: str) -> Text:
    details = [(f" · {one_line(remark)}", "not bold") for remark in remarks if remark]
    return Text.assemble(" ", line(name), *details, " ")


def to_strip(text: Text, console: Console, width: int, base: Style) -> Strip:
    style = base + console.get_style(text.style) if text.style else base
    segments = [Segment(run, style + own) for run, own, _ in text.render(console)]
    return Strip(Segment.adjust_line_length(segments, width, style), width)


def console_for(app: "App[Any]") -> Console:
    """A console that gives the style names their colours in the current theme."""
    names = ("text-primary", "text-accent", "text-success", "text-warning", "text-error")
    return _console(*(app.theme_variables[name] for name in (*names, "foreground", "background", "primary")))


@cache
def _console(*colours: str) -> Console:
    primary, accent, good, warning, bad, foreground, background, tint = map(Color.parse, colours)
    has_rgb = background.ansi is None

    def faded(share: float) -> Style:
        return Style(color=background.blend(foreground, share).rich_color) if has_rgb else Style(dim=True)

    cursor = Style(bgcolor=background.blend(tint, 0.28).rich_color) if has_rgb else Style(reverse=True)
    styles = {
        "name": Style(color=primary.rich_color, bold=True),
        "key": Style(color=accent.rich_color, bold=True),
        "shared": Style(color=accent.rich_color, underline=True),
        "good": Style(color=good.rich_color),
        "strong": Style(color=good.rich_color, bold=True),
        "warning": Style(color=warning.rich_color),
        "bad": Style(color=bad.rich_color, bold=True),
        "muted": faded(0.68),
        "rule": faded(0.3),
        "cursor": cursor,
        "tab": Style(color=primary.rich_color, bold=True, reverse=True),
    }
    return Console(theme=Theme(styles), emoji=False, markup=False)
