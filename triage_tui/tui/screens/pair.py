"""Two reports in full, with their comments."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult

from triage_tui.decisions.comparison import Side, compare, side_of
from triage_tui.decisions.desk import Desk
from triage_tui.decisions.history import reminders, standing_decisions
from triage_tui.mirror.reports import load_report
from triage_tui.model import Candidate, Report
from triage_tui.tui.evidence import evidence_of, notice_lines, scores_of
from triage_tui.tui.page import Page
from triage_tui.tui.screens.trace import TraceScreen
from triage_tui.tui.text import pane_title, report_title
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.pair_view import PairView

_LAYOUTS = (slice(0, 2), slice(0, 1), slice(1, 2))


class PairScreen(Page):
    """`left` is a report or its id. The right side steps through `right_ids`, with their `captions`."""

    SCOPE = "pair"

    def __init__(
        self,
        left: Report | int,
        right_ids: Sequence[int],
        candidate: Candidate | None = None,
        captions: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.view = PairView()
        self._left = left
        self._right_ids = right_ids
        self._candidate = candidate
        self._captions = captions
        self._place = 0
        self._layout_place = 0
        self._sides: list[Side] = []
        self._titles: list[Text] = []
        self._evidence: list[Text] = []

    def compose(self) -> ComposeResult:
        yield self.view
        yield KeyBar()

    def on_mount(self) -> None:
        self._load()

    def applies(self, name: str) -> bool:
        needed = {"next_report": 2, "previous_report": 2, "layout": 1, "browse_candidate": 1}
        return len(self._right_ids) >= needed.get(name, 0)

    def action_next_report(self) -> None:
        self._load(1)

    def action_previous_report(self) -> None:
        self._load(-1)

    def action_layout(self) -> None:
        self._layout_place = (self._layout_place + 1) % len(_LAYOUTS) if self._right_ids else 0
        self._draw()

    def action_comments(self) -> None:
        self.view.switch_comments()

    async def action_trace(self) -> None:
        if self._sides:
            await self.app.push_screen(TraceScreen(*self._sides))

    def action_browse(self) -> None:
        if self._sides:
            self.browse(self._sides[0].report)

    def action_browse_candidate(self) -> None:
        if self._sides:
            self.browse(self._sides[-1].report)

    def action_down(self) -> None:
        self.view.scroll_text(1)

    def action_up(self) -> None:
        self.view.scroll_text(-1)

    def action_page_down(self) -> None:
        self.view.turn_page(1)

    def action_page_up(self) -> None:
        self.view.turn_page(-1)

    def action_first(self) -> None:
        self.view.scroll_text(-(2**31))

    def on_unmount(self) -> None:
        self.app.foreground.cancel("pair")

    def _load(self, step: int = 0) -> None:
        place = self._place = (self._place + step) % max(len(self._right_ids), 1)
        self.app.foreground.submit("pair", lambda desk: self._read(desk, place), self._receive)

    def _read(self, desk: Desk, place: int) -> tuple[list[Side], list[Text], list[Text]]:
        from triage_tui.traces.extract import crashes_of

        left = load_report(desk.mirror, self._left) if isinstance(self._left, int) else self._left
        crashes = desk.finder.crashes(left.id) or crashes_of(left)
        notices = notice_lines(reminders(desk.mirror, standing_decisions(desk.mirror, left.id))[:5])
        if not self._right_ids:
            return [side_of(left, crashes)], [report_title(left)], notices
        compared = compare(desk.mirror, desk.finder, left, crashes, self._right_ids[place])
        titles = [report_title(left), report_title(compared.right.report, compared.master)]
        return [compared.left, compared.right], titles, [*notices, *evidence_of(compared, self._candidate)]

    def _receive(self, content: tuple[list[Side], list[Text], list[Text]]) -> None:
        self._sides, self._titles, self._evidence = content
        self._draw()

    def _draw(self) -> None:
        remarks = [
            f"{self._place + 1} of {len(self._right_ids)} on the right" if self._right_ids[1:] else "",
            self._captions[self._place] if self._captions else "",
            scores_of(self._candidate) if self._candidate else "",
        ]
        self.view.border_title = pane_title("Compare" if self._right_ids else "Report", *remarks)
        shown = _LAYOUTS[self._layout_place]
        self.view.show(self._sides[shown], self._titles[shown], self._evidence)
