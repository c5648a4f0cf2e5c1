"""Help: every key, and the search language."""

from rich.text import Text
from textual.app import ComposeResult

from triage_tui.decisions.search import SEARCH_HELP
from triage_tui.tui.actions import ANYWHERE, SCOPE_TITLES
from triage_tui.tui.keymap import setting_name
from triage_tui.tui.page import Page
from triage_tui.tui.text import fitted, line, pane_title, spread
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.row_list import ListKeys, RowList

_KEYS_WIDTH = 22
_LEGEND = (
    ("62%", "How likely it is that the report duplicates this group"),
    ("★", "A strong candidate"),
    ("×4", "The size of the candidate's duplicate group"),
    ("underlined", "A rare word that both reports use"),
    ("staged", "Waits for you to push it; a local verdict is never sent"),
)


class HelpScreen(ListKeys, Page):
    """The keys of the screen that asked come first."""

    SCOPE = "help"

    def __init__(self, scope: str) -> None:
        super().__init__()
        self.rows = RowList(self._row, has_cursor=False)
        self.rows.border_title = pane_title("Help", "at the right, each action's name in the settings file")
        self._entries: list[tuple[str, str, str]] = []
        first = list(dict.fromkeys((scope, ANYWHERE)))
        for each in first:
            self._add_keys(each)
        self._add("On screen", [(*entry, "") for entry in _LEGEND])
        self._add("Search", [(*entry, "") for entry in SEARCH_HELP])
        for each in SCOPE_TITLES:
            if each not in (*first, self.SCOPE):
                self._add_keys(each)
        self._add("Settings file", [("", str(self.app.settings.path), "")])

    def compose(self) -> ComposeResult:
        yield self.rows
        yield KeyBar()

    def on_mount(self) -> None:
        self.rows.fill(len(self._entries))

    async def action_help(self) -> None:
        self.action_back()

    def _add_keys(self, scope: str) -> None:
        entries = []
        for action in self.app.keys.actions[scope].values():
            name = setting_name(scope, action.name)
            if _KEYS_WIDTH + len(action.help) + len(name) + 8 <= self.app.size.width:
                entries.append((action.keys, action.help, name))
            else:
                entries += [(action.keys, action.help, ""), ("", " ", name)]
        self._add(SCOPE_TITLES[scope], entries)

    def _add(self, title: str, entries: list[tuple[str, str, str]]) -> None:
        self._entries += [(title, "", ""), *entries, ("", "", "")]

    def _row(self, index: int, width: int) -> Text:
        keys, meaning, name = self._entries[index]
        if not meaning:
            return line(keys, "name")
        keys_width = max(_KEYS_WIDTH, len(keys) + 2)
        entry = Text.assemble("  ", fitted(line(keys, "key"), keys_width), line(meaning))
        return spread(entry, line(name, "muted"), min(width, 110))
