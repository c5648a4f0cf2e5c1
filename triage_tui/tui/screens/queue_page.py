"""The queues of the triage screen: moving through one, switching between them, and searching."""

from itertools import filterfalse

from rich.text import Text
from textual.widgets import Input

from triage_tui.decisions.desk import Found
from triage_tui.decisions.history import staged_count
from triage_tui.decisions.queues import UNTRIAGED, save_queue
from triage_tui.errors import TriageError
from triage_tui.text.phrases import EMPTY_MIRROR, counted
from triage_tui.tui.dialogs import Prompt
from triage_tui.tui.page import Page
from triage_tui.tui.queue_board import QueueBoard
from triage_tui.tui.text import line, pane_title
from triage_tui.tui.widgets.queue_bar import QueueBar
from triage_tui.tui.widgets.queue_list import QueueList
from triage_tui.tui.widgets.row_list import ListKeys, RowList
from triage_tui.tui.widgets.search_line import SearchLine


class QueuePage(ListKeys, Page):
    """A subclass hears through `cursor_moved` that another report, or none, is under the cursor."""

    AUTO_FOCUS = ""
    rows: QueueList

    def __init__(self) -> None:
        super().__init__()
        self.board = QueueBoard(self.app, self._found)
        self.rows = QueueList()
        self.bar = QueueBar(self.board)
        self.search_line = SearchLine()
        # The report that the cursor goes to when the queue is next listed.
        self.wanted: int | None = None
        self._is_listed = False
        self._last_seen: dict[str, int] = {}

    def cursor_moved(self) -> None:
        raise NotImplementedError

    def go_to(self, index: int) -> None:
        self.wanted = None
        self.rows.move_to(index)
        self._show_title()
        self.cursor_moved()

    def open_queue(self, place: int, typed: str | None = None) -> None:
        if self.rows.ids:
            self._last_seen[self.board.current.search] = self.rows.ids[self.rows.cursor]
        self.board.place, self.board.typed = place % len(self.board.queues), typed
        search = self.board.current.search
        self.search_line.show_search(search)
        self.rows.placeholder = Text("Searching…", "muted")
        self.rows.list_reports([], 0)
        self._is_listed = False
        self.wanted = self._last_seen.get(search) if typed is None else None
        self.bar.redraw()
        self._show_title()
        self.cursor_moved()
        self.board.find_current()

    def drop_rows(self, gone: set[int]) -> None:
        """Decided reports leave at once, before the search has been run again."""
        cursor = self.rows.cursor - len(gone.intersection(self.rows.ids[: self.rows.cursor]))
        ids = list(filterfalse(gone.__contains__, self.rows.ids))
        self._list(ids, cursor)

    def action_next_queue(self) -> None:
        self.open_queue(self.board.place + (self.board.typed is None))

    def action_previous_queue(self) -> None:
        self.open_queue(self.board.place - (self.board.typed is None))

    def action_search(self) -> None:
        self.set_focus(self.search_line.input)

    def action_back(self) -> None:
        if self.focused:
            self.set_focus(None)
            self.search_line.show_search(self.board.current.search)
        elif self.board.typed is not None:
            self.open_queue(self.board.place)

    async def action_save_queue(self) -> None:
        search = self.board.current.search

        def save(name: str) -> None:
            save_queue(self.app.settings, name, search)
            self.board.reload()
            self.open_queue([queue.name.casefold() for queue in self.board.queues].index(name.casefold()))
            self.say(f"Saved the queue {name}.")

        hint = f"{search}\nName it {UNTRIAGED} to change what counts as untriaged."
        await self.ask(Prompt("Save this search as the queue", hint=hint), save)

    def action_forget_queue(self) -> None:
        name, search = self.board.current[:2]
        if self.board.typed is not None or name.casefold() not in map(str.casefold, self.app.settings.queues):
            raise TriageError("This is not a queue that you saved.")
        save_queue(self.app.settings, name, None)
        self.board.reload()
        # Its search stays open, so that saving it again is one key.
        self.open_queue(self.board.place, search)
        self.say(f"Removed the saved queue {name}.")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.set_focus(None)
        typed = event.value.strip()
        self.open_queue(
            self.board.place, None if typed == self.board.queues[self.board.place].search else typed
        )

    def on_queue_bar_clicked(self, event: QueueBar.Clicked) -> None:
        self.set_focus(None)
        self.open_queue(event.index)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.set_focus(None)
        self.go_to(event.index)
        if event.is_double:
            self.app.call_later(self.perform, "compare")

    def _found(self, found: Found) -> None:
        self.bar.redraw()
        self.rows.refresh()
        if found.search.text != self.board.current.search:
            return
        ids, cursor = list(found.ids), 0
        if self.wanted is not None and self.wanted in ids:
            cursor = ids.index(self.wanted)
        elif self.rows.ids:
            # The report under the cursor stays there even if it has left the queue: a key may be on its way.
            held = self.rows.ids[self.rows.cursor]
            if held not in ids:
                ids.insert(self.rows.cursor, held)
            cursor = ids.index(held)
        if not found.pending:
            self.wanted = None
        if not self._is_listed:
            self._is_listed = True
            if found.search.notes:
                self.say(" ".join(found.search.notes))
        self._list(ids, cursor)

    def _list(self, ids: list[int], cursor: int) -> None:
        self.rows.placeholder = Text() if ids else self._why_empty()
        self.rows.list_reports(ids, cursor)
        self._show_title()
        self.cursor_moved()

    def _show_title(self) -> None:
        found = self.board.found.get(self.board.current.search)
        place = f"{self.rows.cursor + 1:,} of {self.rows.count:,}" if self.rows.count else ""
        ranking = f"ranking {len(found.pending):,} more" if found and found.pending else ""
        self.rows.border_title = pane_title(self.board.current.name, place, ranking)

    def _why_empty(self) -> Text:
        found = self.board.found.get(self.board.current.search)
        if not self.app.mirror.value("SELECT 1 FROM reports LIMIT 1"):
            return Text(EMPTY_MIRROR)
        if found and found.pending:
            return Text("Ranking…", "muted")
        search, onward = self.key_for("search"), self.key_for("next_queue")
        if self.board.typed is None and not self.app.mirror.value(
            "SELECT 1 FROM reports WHERE is_open LIMIT 1"
        ):
            return line(
                f"Every report in the mirror is closed. Press {search} and type is:closed to list them."
            )
        widen = ", such as within:90d" if "within:" in self.board.current.search else ""
        advice = f"Press {search} to widen the search{widen}, or {onward} for the next queue."
        if staged := staged_count(self.app.mirror):
            advice += f" {self.key_for('push')} reviews your {counted(staged, 'staged decision')}."
        return line(f"{self.board.current.when_empty} {advice}")
