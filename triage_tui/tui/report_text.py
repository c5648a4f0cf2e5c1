"""A report as lines of text: its heading, its description and its comments."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.console import Console
from rich.text import Text

from triage_tui import times
from triage_tui.model import Comment, Report
from triage_tui.text.phrases import counted
from triage_tui.tui.text import line, plain

Spans = Sequence[tuple[int, int]]
# A longer line is wrapped piece by piece, as the reader gets there.
_PIECE = 2000


class Flow:
    """Paragraphs wrapped only as far as they have been read, so a megabyte costs no more than a page."""

    def __init__(self, paragraphs: Iterable[Text], width: int, console: Console) -> None:
        self.lines: list[Text] = []
        self.top = 0
        self._unread = (row for paragraph in paragraphs for row in wrapped(paragraph, width, console))

    def read(self, count: int) -> list[Text]:
        self.lines += islice(self._unread, max(self.top + count - len(self.lines), 0))
        return self.lines[self.top : self.top + count]

    def scroll(self, rows: int, height: int) -> None:
        self.top = max(self.top + rows, 0)
        self.read(height)
        self.top = max(min(self.top, len(self.lines) - height), 0)


def wrapped(paragraph: Text, width: int, console: Console) -> list[Text]:
    if "\t" not in paragraph.plain and paragraph.cell_len <= width:
        return [paragraph]
    return list(paragraph.wrap(console, max(width, 2), tab_size=4))


def summary_of(report: Report, shared: Spans = ()) -> Text:
    summary = Text(" ").join(islice(_paragraphs(report.summary, shared), 4))
    summary.stylize("bold")
    return summary


def facts_of(report: Report, *, in_full: bool) -> list[Text]:
    place = " › ".join(filter(None, dict.fromkeys((report.product, report.component))))
    version = f"version {report.version}" if report.version.lower() not in ("", "unspecified") else ""
    rows: list[tuple[str, ...]] = [(version, report.severity, report.component or report.product)]
    if in_full:
        filed = " by ".join(filter(None, (times.to_date(report.created), report.creator)))
        system = " ".join(filter(None, dict.fromkeys((report.platform, report.op_sys))))
        rows = [
            (place,),
            (version, report.severity, system),
            (filed,),
            (*report.keywords, *report.flags, report.whiteboard),
        ]
    return [line(" · ".join(filter(None, row)), "muted") for row in rows if any(row)]


def description_of(report: Report, shared: Spans = ()) -> Iterator[Text]:
    """`shared` counts from the start of the summary."""
    start = len(report.summary) + 1
    if report.description.strip():
        yield from _paragraphs(report.description, [(first - start, end - start) for first, end in shared])
    else:
        yield Text("No description.", "muted")


def replies_of(report: Report) -> list[Comment]:
    return [comment for comment in report.comments if comment.count]


def comments_of(report: Report) -> Iterator[Text]:
    replies = replies_of(report)
    yield Text(counted(len(replies), "comment") if replies else "No comments.", "muted")
    for comment in replies:
        byline = (comment.creator, times.to_date(comment.created), "PRIVATE" * comment.is_private)
        yield Text()
        yield Text.assemble((f"#{comment.count} ", "name"), line(" · ".join(filter(None, byline)), "muted"))
        yield from _paragraphs(comment.text, ())


def _paragraphs(text: str, shared: Spans) -> Iterator[Text]:
    """Runs of blank lines become one."""
    start, was_blank = 0, True
    for row in text.split("\n"):
        is_blank = not row.strip()
        if is_blank and not was_blank:
            yield Text()
        for offset in range(0, 0 if is_blank else len(row), _PIECE):
            piece, at = plain(row[offset : offset + _PIECE].removesuffix("\r")), start + offset
            for first, end in shared:
                if first < at + len(piece) and end > at:
                    piece.stylize("shared", max(first - at, 0), end - at)
            yield piece
        start, was_blank = start + len(row) + 1, is_blank
