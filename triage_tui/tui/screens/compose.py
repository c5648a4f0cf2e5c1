"""Compose: candidates for a report that is still being typed."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.events import Paste
from textual.widgets import TextArea

from triage_tui.decisions.desk import Desk
from triage_tui.text.safe import printable
from triage_tui.tui.page import Page
from triage_tui.tui.text import pane_title
from triage_tui.tui.widgets.case_pane import CaseKeys, CasePane, Prepared, prepare
from triage_tui.tui.widgets.key_bar import KeyBar

_INVITATION = Text("Candidates appear as you type.", "muted")


class DraftArea(TextArea):
    async def _on_paste(self, event: Paste) -> None:
        # Logs are pasted with their escape codes, which TextArea would send to the terminal.
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class ComposeScreen(CaseKeys, Page):
    SCOPE = "compose"

    def __init__(self) -> None:
        super().__init__()
        self.pane = CasePane(is_draft=True)
        self.draft = DraftArea(
            self.app.draft,
            classes="pane",
            highlight_cursor_line=False,
            placeholder="The first line is the summary. Go on with the description, or paste a trace.",
        )
        self.draft.cursor_blink = False
        self.draft.border_title = pane_title("Draft", "nothing is filed")

    def compose(self) -> ComposeResult:
        yield Container(self.draft, self.pane, classes="split")
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self.draft)
        self.draft.move_cursor(self.draft.document.end)
        self.rank_again()

    def on_unmount(self) -> None:
        self.app.foreground.cancel("draft")

    def on_text_area_changed(self) -> None:
        self.app.draft = self.draft.text
        self.rank_again()

    def key_for(self, name: str) -> str:
        return self.app.keys.hint(self.SCOPE, name, typing=True)

    def rank_again(self) -> None:
        text, ranker = self.draft.text, self.ranker
        is_typing = self.draft.cursor_at_end_of_text
        if not text.strip():
            self.app.foreground.cancel("draft")
            self.pane.show_nothing(_INVITATION)
            return

        def rank(desk: Desk) -> Prepared:
            return prepare(desk, desk.draft_case(text, ranker, typing=is_typing))

        self.app.foreground.submit("draft", rank, lambda prepared: self.pane.show(*prepared))
