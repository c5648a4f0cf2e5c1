"""The floods among the reports of a search."""

from rich.text import Text
from textual.app import ComposeResult

from triage_tui.decisions.desk import Desk
from triage_tui.decisions.floods import SMALLEST, Flood, find_floods
from triage_tui.decisions.history import outcome_of, summarise, undo
from triage_tui.decisions.search import parse_search
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Decision, Report
from triage_tui.text.phrases import counted
from triage_tui.tui.dialogs import Prompt
from triage_tui.tui.page import Page
from triage_tui.tui.screens.flood import FloodScreen
from triage_tui.tui.text import fitted, line, pane_title, told_apart
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.row_list import ListKeys, RowList


class FloodsScreen(ListKeys, Page):
    SCOPE = "floods"

    def __init__(self, search: str) -> None:
        super().__init__()
        self.rows = RowList(self._row, id="floods")
        self.preview = RowList(self._member_row, has_cursor=False)
        self._search = search
        self._floods: list[Flood] = []
        self._reports: dict[int, Report] = {}
        self._previewed: list[Report] = []

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.preview
        yield KeyBar()

    def on_mount(self) -> None:
        self._find(self._search)

    def on_unmount(self) -> None:
        self.app.background.cancel("floods")

    def applies(self, name: str) -> bool:
        return name != "open" or bool(self._floods)

    def go_to(self, index: int) -> None:
        self.rows.move_to(index)
        members = self._floods[self.rows.cursor].members if self._floods else []
        self._previewed = [self._reports[member] for member in members]
        self.preview.border_title = pane_title("Members")
        self.preview.fill(len(members))

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        if event.rows is self.rows:
            self.go_to(event.index)
            if event.is_double:
                self.app.call_later(self.perform, "open")

    async def action_open(self) -> None:
        if self._floods:
            await self.ask(FloodScreen(self._floods[self.rows.cursor]), self._staged)

    async def action_search(self) -> None:
        hint = "A search, such as `is:open has:trace` or `within:90d`."
        await self.ask(Prompt("Look for floods among", self._search, hint), self._find)

    def action_undo(self) -> None:
        batch = undo(self.app.mirror)
        self._find(self._search)
        self.say(summarise(self.app.mirror, batch))

    def _staged(self, batch: list[Decision]) -> None:
        self._find(self._search)
        self.say(outcome_of(self.app.mirror, batch))

    def _find(self, search: str) -> None:
        def find(desk: Desk) -> tuple[list[Flood], dict[int, Report]]:
            floods = find_floods(desk, parse_search(search))
            return floods, load_headers(desk.mirror, [each for flood in floods for each in flood.members])

        self._search = search
        self._list([], {}, "Grouping…")
        self.app.background.submit("floods", find, lambda found: self._list(*found))

    def _list(self, floods: list[Flood], reports: dict[int, Report], placeholder: str = "") -> None:
        self._floods = [flood for flood in floods if all(member in reports for member in flood.members)]
        self._reports = reports
        key = self.key_for("search")
        nothing = f"No {SMALLEST} open reports of this search look alike. Press {key} to widen it."
        self.rows.placeholder = line(placeholder or nothing, "muted")
        self.rows.border_title = pane_title("Floods", "" if placeholder else f"{len(floods):,}", self._search)
        self.rows.fill(len(self._floods))
        self.go_to(0)
        self.query_one(KeyBar).redraw()

    def _row(self, index: int, width: int) -> Text:
        flood = self._floods[index]
        row = Text.assemble(
            (f"{counted(len(flood.members), 'report'):>12} ", "bold"),
            (f"{len(flood.preselected):>3} strong ", "strong" if flood.preselected else "muted"),
            ("crash " if flood.is_crash else "      ", "warning"),
            line(self._reports[flood.master].summary),
        )
        return fitted(row, width)

    def _member_row(self, index: int, width: int) -> Text:
        report = self._previewed[index]
        name = line(name_of(report), "name")
        above = [self._previewed[index - 1].summary] if index else []
        return fitted(
            Text.assemble(name, " ", told_apart(report.summary, above, width - len(name) - 1)), width
        )
