"""Review the staged decisions, send them once confirmed, and revert sent ones."""

import asyncio
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.decisions import add_decisions
from triage_tui.model import Stage
from triage_tui.text.phrases import counted
from triage_tui.tracker import export, outbox
from triage_tui.tracker.connection import require_key
from triage_tui.tracker.outbox import Outgoing
from triage_tui.tracker.push import Result, push
from triage_tui.tracker.revert import reversal_of
from triage_tui.tui.dialogs import Confirm, Editor, Prompt
from triage_tui.tui.page import Page
from triage_tui.tui.screens.pair import PairScreen
from triage_tui.tui.text import console_for, fitted, line, pane_title, plain
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.row_list import ListKeys, RowList

_STATE_STYLES = {"ready": "good", "sent": "good", "conflict": "bad", "held": "bad", "private": "warning"}


class PushScreen(ListKeys, Page):
    SCOPE = "push"
    DEFAULT_CSS = """
    PushScreen > RowList { height: 1fr; }
    PushScreen.-wide { layout: horizontal; }
    PushScreen.-wide > RowList { width: 1fr; }
    """

    def __init__(self, home: Path) -> None:
        super().__init__()
        self.rows = RowList(self._row)
        self.detail = RowList(lambda index, width: self._detail_lines[index], has_cursor=False)
        self._home = home
        self._entries: list[Outgoing] = []
        self._detail_lines: list[Text] = []
        self._shows_log = False
        self._is_sending = False
        self._is_closed = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.detail
        yield KeyBar()

    def on_mount(self) -> None:
        self._list()

    def on_unmount(self) -> None:
        self._is_closed = True

    def on_resize(self) -> None:
        self.call_after_refresh(self._describe)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        if event.rows is self.rows:
            self.go_to(event.index)

    def go_to(self, index: int) -> None:
        self.rows.move_to(index)
        self._describe()

    def applies(self, name: str) -> bool:
        stage = self._entries[self.rows.cursor].decision.stage if self._entries else None
        return {
            "send": bool(stage) and not self._shows_log,
            "edit": stage in (Stage.STAGED, Stage.CONFLICT),
            "withdraw": stage in (Stage.STAGED, Stage.CONFLICT),
            "retry": stage is Stage.CONFLICT,
            "revert": stage is Stage.SENT,
            "compare": bool(stage),
        }.get(name, True)

    def action_back(self) -> None:
        self._refuse_while_sending()
        super().action_back()

    def action_log(self) -> None:
        self._refuse_while_sending()
        self._shows_log = not self._shows_log
        self._list(cursor=0)

    def action_read_on(self) -> None:
        self.detail.move_to(self.detail.cursor + self.detail.page)

    def action_read_back(self) -> None:
        self.detail.move_to(self.detail.cursor - self.detail.page)

    async def action_compare(self) -> None:
        decision = self._current().decision
        await self.app.push_screen(
            PairScreen(decision.report_id, [decision.other_id] if decision.other_id else [])
        )

    async def action_edit(self) -> None:
        entry = self._current()

        def store(comment: str) -> None:
            outbox.edit_comment(self.app.mirror, entry.decision.id, comment)
            self._list()

        if not self.applies("edit"):
            raise TriageError("Only a comment that has not been sent can be edited.")
        await self.ask(Editor(f"Comment on {entry.name}", entry.decision.comment), store)

    def action_withdraw(self) -> None:
        entry = self._current()
        outbox.withdraw(self.app.mirror, entry.decision.id)
        self._list()
        self.say(f"Withdrew the decision on {entry.name}.")

    def action_retry(self) -> None:
        outbox.restage(self.app.mirror, self._current().decision.id)
        self._list()
        self.say("Staged again.")

    def action_revert(self) -> None:
        add_decisions(self.app.mirror, [reversal_of(self.app.mirror, self._current().decision)])
        self._shows_log = False
        self._list()
        self.go_to(self.rows.count)
        self.say(f"Staged. Press {self.key_for('send')} to send.")

    async def action_send(self) -> None:
        self._refuse_while_sending()
        self._shows_log = False
        self._list()
        ready = [entry for entry in self._entries if entry.is_ready]
        if not ready:
            raise TriageError("No decision is ready to be sent.")
        if not outbox.is_live(self.app.mirror):
            hint = "This mirror was made from files, so the decisions go to a new .csv or .json file."
            await self.ask(Prompt("Write to", "decisions.csv", hint), partial(self._export, ready))
            return
        require_key()
        warnings = "\n".join(entry.exposure for entry in ready if entry.exposure)
        if not warnings:
            await self._confirm(ready)
            return
        others = [entry for entry in ready if not entry.exposure]
        dialog = Confirm("Link private with public reports?", f"{warnings}\n\nNo leaves these staged.")
        await self.app.push_screen(dialog, lambda yes: self._confirm(ready if yes else others))

    async def _confirm(self, entries: list[Outgoing]) -> None:
        """Any links between private and public reports in `entries` have had a yes of their own."""

        def start(yes: bool) -> None:
            self._is_sending = True
            self.run_worker(self._send(entries, [entry.decision.tag for entry in entries if entry.exposure]))

        if entries:
            listing = "\n".join(f"{entry.name}: {entry.effect}" for entry in entries)
            body = (
                f"To {self.app.mirror.meta('bugzilla_url')}, which mails the people on each bug.\n\n{listing}"
            )
            await self.ask(Confirm(f"Send {counted(len(entries), 'decision')}?", body), start)

    async def _send(self, confirmed: list[Outgoing], may_expose: list[str]) -> None:
        def deliver() -> list[Result]:
            with Mirror(self._home) as mirror:
                return list(push(mirror, confirmed, may_expose, self._show_progress))

        with self.explaining():
            try:
                results = await asyncio.to_thread(deliver)
            finally:
                self._is_sending = False
                if not self._is_closed and self.is_running:
                    self._list()
            troubles = [str(result) for result in results if result.note]
            summary = f"Done: {len(results) - len(troubles)} of {counted(len(results), 'decision')}."
            self.say("\n".join([summary, *troubles[:3]]), is_problem=bool(troubles))

    def _show_progress(self, stage: str, done: int, total: int | None) -> None:
        """Called on the sending thread, which thereby stops between two decisions once the app quits."""
        if self._is_closed:
            raise TriageError("The push was stopped.")
        self.call_later(self.say, f"{stage} {done + 1} of {total}…" if total else f"{stage}…")

    def _export(self, ready: list[Outgoing], name: str) -> None:
        path = Path(name or "decisions.csv")
        export.write(path, export.render(ready, as_json=path.suffix == ".json"))
        export.mark_exported(self.app.mirror, ready)
        self._list()
        self.say(f"Wrote {counted(len(ready), 'decision')} to {path}.")

    def _refuse_while_sending(self) -> None:
        if self._is_sending:
            raise TriageError("Wait until the push has finished.")

    def _current(self) -> Outgoing:
        self._refuse_while_sending()
        if not self._entries:
            raise TriageError("There is no decision here.")
        return self._entries[self.rows.cursor]

    def _list(self, cursor: int | None = None) -> None:
        self._entries = (outbox.sent_log if self._shows_log else outbox.waiting)(self.app.mirror)
        title, empty = (
            ("Sent", "Nothing has been sent.") if self._shows_log else ("To send", "Nothing is staged.")
        )
        self.rows.border_title = pane_title(title, counted(len(self._entries), "decision"))
        self.rows.placeholder = Text(empty, "muted")
        self.rows.fill(len(self._entries), self.rows.cursor if cursor is None else cursor)
        self._describe()

    def _row(self, index: int, width: int) -> Text:
        entry = self._entries[index]
        state = _state_of(entry)
        row = Text.assemble(
            (f"{times.to_date(entry.decision.receipt.get('sent'))} " if self._shows_log else "", "muted"),
            (f"{state:8} ", _STATE_STYLES.get(state, "muted")),
            line(entry.name, "name"),
            " ",
            line(entry.effect),
            "  ",
            line(entry.report.summary if entry.report else "", "muted"),
        )
        return fitted(row, width)

    def _describe(self) -> None:
        entry = self._entries[self.rows.cursor] if self._entries else None
        will_go = entry and entry.is_ready and not self._shows_log and outbox.is_live(self.app.mirror)
        self.detail.border_title = pane_title("What will be sent" if will_go else "The decision")
        text = _details(entry) if entry else Text()
        width = max(self.detail.scrollable_content_region.width - 3, 20)
        self._detail_lines = list(text.wrap(console_for(self.app), width))
        self.detail.fill(len(self._detail_lines))
        self.query_one(KeyBar).redraw()


def _state_of(entry: Outgoing) -> str:
    if entry.decision.stage is not Stage.STAGED:
        return entry.decision.stage.value
    return "held" if entry.obstacle else "private" if entry.exposure else "ready"


def _details(entry: Outgoing) -> Text:
    parts = [plain(f"! {warning}", "warning") for warning in entry.warnings]
    for name, report in ((entry.name, entry.report), (entry.other_name, entry.other)):
        if report:
            mark = (" private" * report.is_private, "warning")
            parts.append(Text.assemble(line(name, "name"), mark, " ", line(report.summary)))
    parts += [Text(), Text.assemble(("Change   ", "muted"), plain(entry.effect if entry.changes else "none"))]
    if entry.comment:
        parts += [Text("Comment", "muted"), plain(entry.comment)]
    return Text("\n").join(parts)
