"""Past decisions, newest first. Any that has not been sent can be undone."""

from rich.text import Text
from textual.app import ComposeResult

from triage_tui import times
from triage_tui.decisions.history import STAGE_WORDS, describe, summarise, undo
from triage_tui.decisions.verdicts import display_name
from triage_tui.errors import TriageError
from triage_tui.mirror.decisions import load_decisions
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Stage
from triage_tui.text.phrases import counted
from triage_tui.tui.page import Page
from triage_tui.tui.screens.pair import PairScreen
from triage_tui.tui.text import fitted, line, pane_title
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.row_list import ListKeys, RowList

_STAGE_STYLES = {Stage.STAGED: "warning", Stage.SENT: "good", Stage.CONFLICT: "bad"}


class HistoryScreen(ListKeys, Page):
    SCOPE = "history"

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList(self._row)
        self.rows.placeholder = Text("You have made no decisions yet.", "muted")
        self._ids: list[int] = []

    def compose(self) -> ComposeResult:
        yield self.rows
        yield KeyBar()

    def on_mount(self) -> None:
        self._list()

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.go_to(event.index)

    def action_undo(self) -> None:
        batch = undo(self.app.mirror, self._decision(self.rows.cursor).id)
        self._list()
        self.say(summarise(self.app.mirror, batch))

    async def action_compare(self) -> None:
        decision = self._decision(self.rows.cursor)
        await self.app.push_screen(
            PairScreen(decision.report_id, [decision.other_id] if decision.other_id else [])
        )

    def _list(self) -> None:
        rows = self.app.mirror.rows("SELECT id FROM decisions WHERE stage != 'undone' ORDER BY id DESC")
        self._ids = [decision_id for (decision_id,) in rows]
        self.rows.border_title = pane_title("Past decisions", counted(len(self._ids), "decision"))
        self.rows.fill(len(self._ids), self.rows.cursor)

    def _decision(self, index: int) -> Decision:
        if not self._ids:
            raise TriageError("There is no decision here.")
        return load_decisions(self.app.mirror, "id = ?", [self._ids[index]])[0]

    def _row(self, index: int, width: int) -> Text:
        mirror, decision = self.app.mirror, self._decision(index)
        report = load_headers(mirror, [decision.report_id]).get(decision.report_id)
        row = Text.assemble(
            (f"{times.to_date(decision.created)} ", "muted"),
            (f"{STAGE_WORDS[decision.stage]:11} ", _STAGE_STYLES.get(decision.stage, "muted")),
            line(display_name(mirror, decision.report_id), "name"),
            " ",
            line(describe(mirror, decision)),
            "  ",
            line(report.summary if report else "", "muted"),
        )
        return fitted(row, width)
