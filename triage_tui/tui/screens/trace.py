"""Two stack traces aligned frame by frame, like a diff."""

from rich.text import Text
from textual.app import ComposeResult

from triage_tui.decisions.comparison import Side, Thread
from triage_tui.errors import TriageError
from triage_tui.text.phrases import counted
from triage_tui.tui.frames import aligned_frames, keep_end, thread_title
from triage_tui.tui.page import Page
from triage_tui.tui.text import fitted, pane_title, report_title
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.lines import DrawnLines
from triage_tui.tui.widgets.row_list import ListKeys, RowList


class TraceScreen(ListKeys, Page):
    SCOPE = "trace"

    def __init__(self, left: Side, right: Side | None = None) -> None:
        if not (left.threads or (right and right.threads)):
            raise TriageError("There is no stack trace or crash signature to show.")
        super().__init__()
        self._sides = [left, right] if right else [left]
        self._places = [0, 0]
        self._frames: list[tuple[Text, str, Text]] = []
        self.rows = RowList(self._row)
        self._heading = DrawnLines(self._heading_lines, id="heading")
        self._whole_frame = DrawnLines(self._whole_frame_lines, id="frame")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.rows
        yield self._whole_frame
        yield KeyBar()

    def on_mount(self) -> None:
        self._align()

    def applies(self, name: str) -> bool:
        side = {"left_thread": 0, "right_thread": 1}.get(name)
        return side is None or (side < len(self._sides) and len(self._sides[side].threads) > 1)

    def go_to(self, index: int) -> None:
        self.rows.move_to(index)
        self._whole_frame.redraw()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.go_to(event.index)

    def action_left_thread(self) -> None:
        self._places[0] += 1
        self._align()

    def action_right_thread(self) -> None:
        self._places[len(self._sides) - 1] += 1
        self._align()

    def _thread(self, side: int) -> Thread | None:
        threads = self._sides[side].threads if side < len(self._sides) else []
        return threads[self._places[side] % len(threads)] if threads else None

    def _align(self) -> None:
        self._frames = aligned_frames(self._thread(0), self._thread(1))
        signs = [sign for _, sign, _ in self._frames]
        counts = [
            f"= {signs.count('=')} shared",
            f"- {signs.count('-')} left only",
            f"+ {signs.count('+')} right only",
        ]
        self.rows.border_title = pane_title(
            "Frames", *([counted(len(signs), "frame")] if " " in signs else counts)
        )
        self.rows.fill(len(self._frames))
        self._heading.redraw()
        self._whole_frame.redraw()

    def _row(self, index: int, width: int) -> Text:
        left, sign, right = self._frames[index]
        if len(self._sides) == 1:
            return keep_end(left, width)
        column = (width - 3) // 2
        marker = (f" {sign} ", "good" if sign == "=" else "warning")
        return Text.assemble(fitted(keep_end(left, column), column), marker, keep_end(right, column))

    def _heading_lines(self, width: int, height: int) -> list[Text]:
        column = (width + 3) // len(self._sides) - 3
        titles, threads = [], []
        for place, side in enumerate(self._sides):
            count = len(side.threads)
            which = f"{self._places[place] % count + 1} of {count}: " if count > 1 else ""
            titles.append(fitted(report_title(side.report), column))
            threads.append(fitted(Text.assemble(which, thread_title(self._thread(place))), column))
        return [Text("   ").join(titles), Text("   ").join(threads)]

    def _whole_frame_lines(self, width: int, height: int) -> list[Text]:
        """The frame at the cursor, uncut."""
        if not self._frames:
            return []
        left, _, right = self._frames[self.rows.cursor]
        frame = left or right
        return [frame[:width], frame[width:]]
