"""The triage screen: a queue, and beside it the case of the report under the cursor."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from triage_tui.decisions.desk import select
from triage_tui.decisions.history import outcome_of, summarise
from triage_tui.decisions.search import parse_search
from triage_tui.decisions.survey import reach_of
from triage_tui.errors import TriageError
from triage_tui.model import Decision, Report, Verdict
from triage_tui.tui.case_store import CaseStore
from triage_tui.tui.frame_hold import FrameHold
from triage_tui.tui.keymap import TRACKER_ACTION
from triage_tui.tui.screens.queue_page import QueuePage
from triage_tui.tui.screens.verdict_keys import VerdictKeys
from triage_tui.tui.widgets.case_pane import CaseKeys, CasePane, Prepared
from triage_tui.tui.widgets.key_bar import KeyBar

_WATCH_SECONDS = 1.0
_NEED_CANDIDATE = {"duplicate", "duplicate_with_comment", "reject", "related", "reverse", "browse_candidate"}
_NEED_REPORT = {"new", "snooze", "note", "duplicate_of", "compare", "browse"}


class TriageScreen(CaseKeys, VerdictKeys, QueuePage):
    SCOPE = "triage"

    def __init__(self) -> None:
        super().__init__()
        self.pane = CasePane()
        self._key_bar = KeyBar()
        self._cases = CaseStore(self.app.foreground, self._case_ready)
        self._frame_hold = FrameHold(self)
        self._shown: Prepared | None = None
        self._version = self._mirror_version()
        self._needs_counting = True
        self._is_syncing = False
        # The queue as it stood before the last verdict, by its search and that verdict's batch.
        self._listed_before: dict[tuple[str, str], list[int]] = {}

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self.search_line
        yield Container(self.rows, self.pane, classes="split")
        yield self._key_bar

    def on_mount(self) -> None:
        self.open_queue(0)
        self.set_interval(_WATCH_SECONDS, self.notice_changes)

    def on_screen_resume(self) -> None:
        if self._mirror_version()[1] != self._version[1]:
            # Reports decided on another screen.
            matching = select(self.app.mirror, parse_search(self.board.current.search), self.rows.ids)
            self.drop_rows(set(self.rows.ids).difference(matching))
        self.notice_changes()

    def on_descendant_focus(self) -> None:
        self._key_bar.redraw()

    def on_descendant_blur(self) -> None:
        self._key_bar.redraw()

    def applies(self, name: str) -> bool:
        if self.focused:
            return name in ("back", "help", "quit")
        if name in _NEED_CANDIDATE:
            return self.pane.candidates.selected is not None or (
                self.pane.case is None and bool(self.rows.ids)
            )
        if name == "trace":
            return self.pane.case is not None and bool(self.pane.case.crashes)
        if name in _NEED_REPORT or name.startswith(TRACKER_ACTION):
            return bool(self.rows.ids)
        return name != "back" or self.board.typed is not None

    def open_queue(self, place: int, typed: str | None = None) -> None:
        self._needs_counting = True
        super().open_queue(place, typed)

    def cursor_moved(self) -> None:
        report = self.rows.current
        prepared = self._cases.get(report.id) if report else None
        if prepared:
            if prepared is not self._shown:
                self.pane.show(*prepared)
        elif not (report and self.pane.case and self.pane.case.report.id == report.id):
            self.pane.show_nothing(Text("Ranking…" if report else "", "muted"), report)
        self._shown = prepared
        if self.pane.case is None and (report or not self._is_listed):
            self._frame_hold.begin()
        else:
            self._frame_hold.release()
        self._key_bar.redraw()
        if report and not prepared:
            self._cases.fetch([report.id], self.ranker)
        else:
            self.call_after_refresh(self._work_ahead)

    def rank_again(self) -> None:
        self._cases.outdate()
        self.pane.show_nothing(Text())
        self.cursor_moved()

    def shown_report(self) -> Report:
        report = self.pane.case.report if self.pane.case else self.rows.current
        if report is None:
            raise TriageError("There is no report to decide on.")
        return report

    def decided(self, batch: list[Decision], *, moves_on: bool) -> None:
        ids = {decision.report_id for decision in batch}
        search = parse_search(self.board.current.search)
        staying = (
            set()
            if moves_on and "is:revisit" in search.tests
            else set(select(self.app.mirror, search, list(ids)))
        )
        self._outdate(batch)
        self._listed_before = {(self.board.current.search, batch[0].batch): self.rows.ids}
        if moves_on and self.rows.ids and self.rows.ids[self.rows.cursor] in staying:
            self.rows.move_to(self.rows.cursor + 1)
        elif batch[-1].verdict is Verdict.NOT_DUPLICATE:
            self.pane.drop_selected()
        self.drop_rows(ids - staying if moves_on else set())
        self.say(outcome_of(self.app.mirror, batch))

    def undone(self, batch: list[Decision]) -> None:
        self._outdate(batch)
        report_id = batch[0].report_id
        before = self._listed_before.pop((self.board.current.search, batch[0].batch), [])
        if report_id in before:
            self._list(before, before.index(report_id))
        else:
            self.wanted = report_id
            # Until the queue is listed again, no key may fall on the report that happens to be next.
            self.rows.list_reports([], 0)
            self.rows.placeholder = Text()
            self.cursor_moved()
            self.board.find_current()
        self.say(summarise(self.app.mirror, batch))

    def notice_changes(self) -> None:
        """Pick up what a sync, a script or another screen has written."""
        with self.explaining():
            if self.is_current and (version := self._mirror_version()) != self._version:
                self._version = version
                self.rows.forget_rows()
                self.board.reload()
                if not self.focused:
                    self.search_line.show_search(self.board.current.search)
                self._outdate(None)
                self.board.find_current()
                self.cursor_moved()
            self.search_line.show_state(is_syncing=self._is_syncing)

    def action_read_on(self) -> None:
        self.pane.pair.turn_page(1)

    def action_read_back(self) -> None:
        self.pane.pair.turn_page(-1)

    async def action_compose(self) -> None:
        from triage_tui.tui.screens.compose import ComposeScreen

        await self.app.push_screen(ComposeScreen())

    async def action_floods(self) -> None:
        from triage_tui.tui.screens.floods import FloodsScreen

        await self.app.push_screen(FloodsScreen(self.board.current.search))

    async def action_history(self) -> None:
        from triage_tui.tui.screens.history import HistoryScreen

        await self.app.push_screen(HistoryScreen())

    async def action_push(self) -> None:
        from triage_tui.tui.screens.push import PushScreen

        await self.app.push_screen(PushScreen(self.app.home))

    async def action_evaluate(self) -> None:
        from triage_tui.tui.evaluation.screen import EvaluationScreen

        await self.app.push_screen(EvaluationScreen(self.app.home))

    def action_sync(self) -> None:
        if not self.app.mirror.meta("bugzilla_url"):
            raise TriageError("This mirror has no Bugzilla. Run `triage sync URL`, or import a newer file.")
        if not self._is_syncing:
            self._is_syncing = True
            self.run_worker(self._sync())
        self.search_line.show_state(is_syncing=True)

    async def _sync(self) -> None:
        from triage_tui.tui.syncing import sync_in_background

        with self.explaining():
            try:
                self.say(await sync_in_background(self.app.home))
            finally:
                self._is_syncing = False
        self.notice_changes()

    def _case_ready(self, prepared: Prepared) -> None:
        self.rows.refresh_report(prepared[0].report.id)
        if self.rows.ids and prepared[0].report.id == self.rows.ids[self.rows.cursor]:
            self.cursor_moved()

    def _work_ahead(self) -> None:
        """Once the cursor's case is painted: its neighbours, then the other queues."""
        ids, cursor = self.rows.ids, self.rows.cursor
        self._cases.fetch([*ids[cursor : cursor + 3], *ids[max(cursor - 1, 0) : cursor]], self.ranker)
        if self._needs_counting:
            self._needs_counting = False
            self.board.find_all()

    def _outdate(self, batch: list[Decision] | None) -> None:
        """After these decisions, or with None after any change."""
        if batch:
            self._version = (self._version[0], self._mirror_version()[1])
        reach = reach_of(batch)
        self.app.survey.outdate(reach)
        self._cases.outdate(reach)
        self.board.drop_searches()
        # Searching a long queue takes longer than ranking a report, so it follows in the background.
        self._needs_counting = True
        self.search_line.show_state(is_syncing=self._is_syncing)

    def _mirror_version(self) -> tuple[int, int]:
        """The first number grows when other connections write, the second when ours does."""
        return self.app.mirror.value("PRAGMA data_version"), self.app.mirror.db.conn.total_changes
