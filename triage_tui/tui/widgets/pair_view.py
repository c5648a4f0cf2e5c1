"""Two reports side by side, under the evidence that links them."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rich.text import Text
from textual import events

from triage_tui.decisions.comparison import Side
from triage_tui.model import Report
from triage_tui.tui.frames import aligned_frames, keep_end, thread_title
from triage_tui.tui.report_text import Flow, comments_of, description_of, facts_of, summary_of, wrapped
from triage_tui.tui.text import console_for, fitted
from triage_tui.tui.widgets.lines import Lines

_ROOMY_HEIGHT = 18
_CRAMPED_EVIDENCE_ROWS = 5
_GUTTER = 3


class PairView(Lines):
    """Shows one side at full width, or two. With little height, long evidence is cut."""

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.sides: Sequence[Side] = ()
        self.comments_only = False
        self._is_heading_only = False
        self._titles: Sequence[Text] = ()
        self._evidence: Sequence[Text] = ()
        self._flows: list[Flow] = []
        self._flow_width = 0
        self._text_height = 1

    def show(self, sides: Sequence[Side], titles: Sequence[Text] = (), evidence: Sequence[Text] = ()) -> None:
        if self._is_heading_only or [side.report for side in sides] != [side.report for side in self.sides]:
            self._flow_width = 0
        self.sides, self._titles, self._evidence = sides, titles, evidence
        self._is_heading_only = False
        self.redraw()

    def show_heading(self, report: Report) -> None:
        """For a report whose text is not loaded yet, and so must not be called empty."""
        self.show([Side(report, [])])
        self._is_heading_only, self._flow_width = True, 0

    def switch_comments(self) -> None:
        self.comments_only = not self.comments_only
        self._flow_width = 0
        self.redraw()

    def scroll_text(self, rows: int, *, only: int | None = None) -> None:
        for place, flow in enumerate(self._flows):
            if only in (None, place):
                flow.scroll(rows, self._text_height)
        self.redraw()

    def turn_page(self, pages: int) -> None:
        self.scroll_text(pages * max(self._text_height - 1, 1))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_text(3, only=self._side_at(event.x))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_text(-3, only=self._side_at(event.x))

    def lines(self, width: int, height: int) -> list[Text]:
        is_roomy = height >= _ROOMY_HEIGHT
        rows: list[Text] = []
        for place, text in enumerate(self._evidence):
            can_wrap = is_roomy or len(rows) + len(self._evidence) - place < _CRAMPED_EVIDENCE_ROWS
            rows += self._evidence_rows(text, width, can_wrap)
        if not self.sides:
            return rows
        column = (width - _GUTTER) // 2 if len(self.sides) > 1 else width
        if column != self._flow_width:
            self._flow_width = column
            self._flows = self._new_flows(column, is_roomy)
        if self._titles:
            rules = [Text.assemble(title, (" " + "─" * column, "rule")) for title in self._titles]
            for rule in rules:
                rule.truncate(column)
            rows.append(Text("─┬ ", "rule").join(rules))
        self._text_height = height - len(rows)
        columns = [flow.read(self._text_height) for flow in self._flows]
        for y in range(self._text_height):
            cells = [lines[y] if y < len(lines) else Text() for lines in columns]
            rows.append(
                Text.assemble(fitted(cells[0], column), (" │ ", "rule"), cells[1]) if cells[1:] else cells[0]
            )
        return rows

    def _evidence_rows(self, text: Text, width: int, can_wrap: bool) -> list[Text]:
        if text.cell_len <= width or not can_wrap:
            return [fitted(text, width)]
        indent = 6
        first, second, *rest = *wrapped(text[indent:], width - indent, console_for(self.app)), Text()
        return [text[:indent] + first, Text(" " * indent) + second + ("…" if rest[1:] else "")]

    def _new_flows(self, width: int, is_roomy: bool) -> list[Flow]:
        console = console_for(self.app)
        if self.comments_only:
            return [Flow(comments_of(side.report), width, console) for side in self.sides]
        headings = [wrapped(summary_of(side.report, side.shared), width, console) for side in self.sides]
        facts = [
            [fitted(row, width) for row in facts_of(side.report, in_full=is_roomy)] for side in self.sides
        ]
        # Equal heights keep the frames of the two traces on the same rows.
        tallest = max(len(heading) + len(rows) for heading, rows in zip(headings, facts, strict=True))
        gap = [Text()] * is_roomy
        flows = []
        for side, heading, rows, frames in zip(
            self.sides, headings, facts, self._frames(width, is_roomy), strict=True
        ):
            head = [*heading, *rows, *[Text()] * (tallest - len(heading) - len(rows)), *gap]
            text = description_of(side.report, side.shared)
            body = chain(frames, gap if frames else (), text, [Text()], comments_of(side.report))
            flows.append(Flow(head if self._is_heading_only else chain(head, body), width, console))
        return flows

    def _frames(self, width: int, is_roomy: bool) -> Iterator[list[Text]]:
        """The top of both traces, where each side has one."""
        if len(self.sides) < 2 or not all(side.threads for side in self.sides):
            yield from ([] for _ in self.sides)
            return
        threads = [side.threads[0] for side in self.sides]
        rows = aligned_frames(*threads)[: 6 if is_roomy else 3]
        for thread, cells in zip(threads, ([row[0] for row in rows], [row[2] for row in rows]), strict=True):
            frames = [
                Text.assemble((f"{sign if cell else ''} ", "muted"), keep_end(cell, width - 2))
                for cell, (_, sign, _) in zip(cells, rows, strict=True)
            ]
            yield [fitted(thread_title(thread), width), *frames] if is_roomy else frames

    def _side_at(self, x: int) -> int:
        return int(len(self.sides) > 1 and x > self.size.width // 2)
