"""Dialogs that ask one thing. Backing out answers None."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from triage_tui.text.safe import one_line, printable
from triage_tui.tui.page import Page
from triage_tui.tui.text import line, plain
from triage_tui.tui.widgets.row_list import RowList


class Dialog(Page, ModalScreen[object]):
    SCOPE = "dialog"

    def __init__(self, title: str, hint: str = "") -> None:
        super().__init__()
        self._title = title
        self._hint = hint

    def fields(self) -> Sequence[Widget]:
        raise NotImplementedError

    def keys_hint(self) -> str:
        return "enter accept"

    def compose(self) -> ComposeResult:
        hint = [Static(plain(self._hint), classes="hint")] if self._hint else []
        box = Vertical(*hint, *self.fields())
        box.border_title = line(self._title)
        box.border_subtitle = line(f"{self.keys_hint()} · {self.key_for('back')} cancel")
        yield box

    def on_mount(self) -> None:
        # At once, or the first letters typed would be taken for keys.
        for field in self.query("Input, TextArea, VerticalScroll"):
            self.set_focus(field)

    def applies(self, name: str) -> bool:
        return hasattr(self, f"action_{name}")

    async def perform(self, name: str) -> None:
        if self.applies(name):
            await super().perform(name)


class Prompt(Dialog):
    """One line of text. With `choices`, typing narrows them and Enter takes the one at the cursor."""

    def __init__(self, title: str, value: str = "", hint: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(title, hint)
        self._input = Input(one_line(value), compact=True)
        self._choices = choices
        self._offered: list[str] = []
        self._list = RowList(lambda index, width: line(self._offered[index]), id="choices")

    def fields(self) -> Sequence[Widget]:
        return [self._input, self._list] if self._choices else [self._input]

    def on_input_changed(self) -> None:
        if self._choices:
            typed = self._input.value.strip()
            matching = [choice for choice in self._choices if typed.casefold() in choice.casefold()]
            self._offered = sorted(matching, key=lambda choice: choice.casefold() != typed.casefold())
            if typed and typed.casefold() not in map(str.casefold, matching):
                self._offered.append(typed)
            self._list.fill(len(self._offered))

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_submitted(self) -> None:
        self.dismiss(self._offered[self._list.cursor] if self._offered else self._input.value.strip())

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.dismiss(self._offered[event.index])

    def action_down(self) -> None:
        if self._choices:
            self._list.move_to(self._list.cursor + 1)

    def action_up(self) -> None:
        if self._choices:
            self._list.move_to(self._list.cursor - 1)


class Editor(Dialog):
    """Several lines of text."""

    def __init__(self, title: str, text: str = "", hint: str = "") -> None:
        super().__init__(title, hint)
        self._area = TextArea(printable(text), compact=True, highlight_cursor_line=False)

    def fields(self) -> Sequence[Widget]:
        return [self._area]

    def keys_hint(self) -> str:
        return f"{self.key_for('accept')} accept"

    def action_accept(self) -> None:
        self.dismiss(self._area.text.strip())


class Confirm(Dialog):
    """Answers True for yes. No is the same as backing out."""

    def __init__(self, title: str, body: str | Text) -> None:
        super().__init__(title)
        self._body = VerticalScroll(Static(plain(body) if isinstance(body, str) else body))

    def fields(self) -> Sequence[Widget]:
        return [self._body]

    def keys_hint(self) -> str:
        return f"{self.key_for('yes')} yes · {self.key_for('no')} no"

    def action_yes(self) -> None:
        self.dismiss(True)

    def action_no(self) -> None:
        self.dismiss()

    def action_down(self) -> None:
        self._body.scroll_down()

    def action_up(self) -> None:
        self._body.scroll_up()
