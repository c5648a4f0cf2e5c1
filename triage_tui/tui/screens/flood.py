"""One flood: drop the strays, pick the master, and stage the rest in one step."""

import re

from rich.text import Text
from textual.app import ComposeResult

from triage_tui.decisions.comparison import Comparison, Side, compare
from triage_tui.decisions.desk import Desk
from triage_tui.decisions.flood_review import Member, review
from triage_tui.decisions.floods import Flood
from triage_tui.decisions.verdicts import mark_duplicates
from triage_tui.errors import TriageError
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_report
from triage_tui.tui.evidence import evidence_of
from triage_tui.tui.lookup import ask_for_report
from triage_tui.tui.page import Page
from triage_tui.tui.screens.pair import PairScreen
from triage_tui.tui.screens.trace import TraceScreen
from triage_tui.tui.text import line, pane_title, plain, report_title, spread
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.pair_view import PairView
from triage_tui.tui.widgets.row_list import ListKeys, RowList

_SHARED_KEPT = 6


class FloodScreen(ListKeys, Page):
    """Answers with the decisions that it staged."""

    SCOPE = "flood"

    def __init__(self, flood: Flood) -> None:
        super().__init__()
        self.rows = RowList(self._row, id="members")
        self.rows.placeholder = Text("Comparing…", "muted")
        self.pair = PairView()
        self.selected = set(flood.preselected)
        self._flood = flood
        self._master_id = flood.master
        self._is_changing_master = False
        self._members: list[Member] = []
        self._comparison: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.pair
        yield KeyBar()

    def on_mount(self) -> None:
        self._choose_master(self._flood.master)

    def on_unmount(self) -> None:
        self.app.foreground.cancel("flood")
        self.app.foreground.cancel("flood pair")

    def go_to(self, index: int) -> None:
        self.rows.move_to(index)
        if not self._members:
            return
        member_id, master_id = self._current().report.id, self._master_id

        def read(desk: Desk) -> Comparison:
            report = load_report(desk.mirror, member_id)
            return compare(desk.mirror, desk.finder, report, desk.finder.crashes(member_id), master_id)

        self.app.foreground.submit("flood pair", read, self._show_pair)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.go_to(event.index)
        if event.is_double:
            with self.explaining():
                self._toggle(self._current())

    def action_select(self) -> None:
        self._toggle(self._current())
        self.action_down()

    def action_select_all(self) -> None:
        everyone = set(self._flood.members) - {self._master_id}
        self.selected = set() if self.selected >= everyone else everyone
        self._redraw()

    def action_master(self) -> None:
        self._choose_master(self._current().report.id)

    async def action_master_by_id(self) -> None:
        await ask_for_report(self, "The master of this flood", self._choose_master)

    def action_stage(self) -> None:
        if self._is_changing_master:
            raise TriageError("The new master is not on screen yet.")
        reports = [member.report for member in self._members if member.report.id in self.selected]
        if not reports:
            raise TriageError(f"No report is selected. {self.key_for('select')} selects one.")
        self.dismiss(mark_duplicates(self.app.mirror, reports, self._master_id))

    async def action_compare(self) -> None:
        report_id = self._current().report.id
        await self.app.push_screen(PairScreen(report_id, [self._master_id] * (report_id != self._master_id)))

    async def action_trace(self) -> None:
        if self._comparison:
            await self.app.push_screen(TraceScreen(self._comparison.left, self._comparison.right))

    def _current(self) -> Member:
        if not self._members:
            raise TriageError("The reports are not on screen yet.")
        return self._members[self.rows.cursor]

    def _toggle(self, member: Member) -> None:
        if member.is_outside:
            raise TriageError(
                f"This report is outside the flood. {self.key_for('master')} makes it the master."
            )
        self.selected = (self.selected ^ {member.report.id}) - {self._master_id}
        self._redraw()

    def _choose_master(self, master_id: int) -> None:
        def receive(members: list[Member]) -> None:
            # The old master goes with the reports that were selected as its duplicates.
            if self.selected and self._master_id in self._flood.members:
                self.selected.add(self._master_id)
            self.selected.discard(master_id)
            self._master_id, self._members, self._is_changing_master = master_id, members, False
            self.rows.fill(len(members), self.rows.cursor)
            self._redraw()
            self.go_to(self.rows.cursor)

        self._is_changing_master = True
        self.app.foreground.submit("flood", lambda desk: review(desk, self._flood, master_id), receive)

    def _redraw(self) -> None:
        names = {member.report.id: name_of(member.report) for member in self._members}
        self.rows.border_title = pane_title(
            f"Flood of {len(self._flood.members):,}",
            f"{len(self.selected):,} selected",
            f"master {names.get(self._master_id, '')}",
            "differences are underlined",
        )
        self.rows.refresh()

    def _show_pair(self, comparison: Comparison) -> None:
        self._comparison = comparison
        left, right = comparison.left, comparison.right
        if left.report.id == right.report.id:
            self.pair.border_title = pane_title("Master", report_title(left.report).plain)
            self.pair.show([Side(left.report, left.threads)])
        else:
            self.pair.border_title = pane_title("Beside the master")
            titles = [report_title(left.report), report_title(right.report)]
            self.pair.show([left, right], titles, list(evidence_of(comparison, None)))

    def _row(self, index: int, width: int) -> Text:
        member = self._members[index]
        report = member.report
        is_master = report.id == self._master_id
        box = ("[x]   ", "strong") if report.id in self.selected else ("[ ]   ", "muted")
        role = ("master", "key") if is_master else ("other ", "muted") if member.is_outside else box
        row = Text.assemble(role, " ", line(name_of(report), "name"), " ")
        if member.is_outside:
            row.append_text(Text.assemble(line(report.resolution or report.status, "warning"), " "))
        remarks = Text() if is_master else line(_remarks(member, is_wide=width > 110), "muted")
        room = width - row.cell_len - remarks.cell_len - 1
        return spread(row + _wording(member, width if is_master else room), remarks, width)


def _remarks(member: Member, *, is_wide: bool) -> str:
    likeness = [f"text {member.text_likeness:.2f}"]
    if member.stack_likeness is not None:
        likeness.append(f"trace {member.stack_likeness:.2f}")
    return " · ".join([*member.other_fields[:3], *likeness] if is_wide else likeness[-1:])


def _wording(member: Member, room: int) -> Text:
    """Shared words are cut first, or near twins would differ only beyond the edge of the screen."""
    excess = sum(len(run) for run, _ in member.wording) - room
    has_own_words = any(differs for _, differs in member.wording)
    summary = Text()
    for run, differs in member.wording:
        cut = 0 if differs or not has_own_words else max(min(excess + 1, len(run) - _SHARED_KEPT), 0)
        kept = f"…{run[cut:]}" if cut > 1 else run
        excess -= len(run) - len(kept)
        summary.append_text(plain(re.sub(r"\s", " ", kept), "shared" if differs else ""))
    return summary
