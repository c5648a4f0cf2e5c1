"""Every key, declared once. The footer, help, palette, settings and guide are drawn from this list."""

from typing import NamedTuple

ANYWHERE = "app"


class Action(NamedTuple):
    """`name` runs the screen's `action_<name>`. A `label` puts it in the footer, in this order."""

    name: str
    keys: str
    help: str
    label: str = ""


_MOVES = (
    Action("down", "down j", "Next row"),
    Action("up", "up k", "Previous row"),
    Action("page_down", "pagedown ctrl+d", "Down a page"),
    Action("page_up", "pageup ctrl+u", "Up a page"),
    Action("first", "home g", "First row"),
    Action("last", "end G", "Last row"),
)

# Keys are separated by spaces. A screen's own keys come before those of ANYWHERE.
ACTIONS: dict[str, tuple[Action, ...]] = {
    "triage": (
        Action("duplicate", "d", "Duplicate of this candidate", "duplicate"),
        Action("new", "n", "New bug (local)", "new"),
        Action("reject", "x", "Not this one: never offer it again (local)", "not this"),
        Action("undo", "u", "Undo the last decision", "undo"),
        Action("compare", "enter v", "Read both reports and their comments", "read"),
        Action("floods", "f", "Floods: many reports of one problem", "floods"),
        Action("push", "p", "Review and push the staged decisions", "push"),
        Action("search", "/", "Search, or edit this queue's search", "search"),
        Action("snooze", "s", "Snooze until a date or new activity (local)", "snooze"),
        Action("duplicate_with_comment", "D", "Duplicate, with a comment on what the master lacks"),
        Action("duplicate_of", "i #", "Duplicate of a typed id or URL"),
        Action("reverse", "R", "The candidate duplicates this report"),
        Action("related", "r", "Related, but not a duplicate (local)"),
        Action("note", "a", "Add a note (local)"),
        Action("next_candidate", "right l", "Next candidate"),
        Action("previous_candidate", "left h", "Previous candidate"),
        Action("weak", "w", "Show or fold the weak candidates"),
        Action("ranker", "b", "Switch ranker"),
        Action("trace", "t", "Align the two stack traces", "trace"),
        Action("read_on", "space J", "Scroll the reports down"),
        Action("read_back", "backspace K", "Scroll the reports up"),
        Action("browse", "o", "Open the report in the browser"),
        Action("browse_candidate", "O", "Open the candidate in the browser"),
        Action("next_queue", "tab ]", "Next queue", "queue"),
        Action("previous_queue", "shift+tab [", "Previous queue"),
        Action("save_queue", "S", "Save this search as a queue"),
        Action("forget_queue", "X", "Remove a saved queue, or reset a shipped one"),
        Action("compose", "c", "Compose: search as you type a report", "compose"),
        Action("history", "H", "Past decisions"),
        Action("sync", "Y ctrl+r", "Sync in the background"),
        Action("evaluate", "e", "Evaluate the rankers on this tracker"),
        *_MOVES,
        Action("back", "escape", "Leave the search, back to the queue"),
        Action("quit", "q", "Quit"),
    ),
    "pair": (
        Action("comments", "c", "Jump between descriptions and comments", "comments"),
        Action("next_report", "right l", "Next report on the right", "next"),
        Action("previous_report", "left h", "Previous report on the right"),
        Action("layout", "v", "Both reports, the left one or the right one", "view"),
        Action("trace", "t", "Align the two stack traces", "trace"),
        Action("browse", "o", "Open the left report in the browser"),
        Action("browse_candidate", "O", "Open the right report in the browser"),
        Action("down", "down j", "Scroll down"),
        Action("up", "up k", "Scroll up"),
        Action("page_down", "space pagedown ctrl+d", "Down a page", "page"),
        Action("page_up", "backspace pageup ctrl+u", "Up a page"),
        Action("first", "home g", "To the top"),
    ),
    "trace": (
        Action("left_thread", "left h", "Next thread or trace of the left report", "left thread"),
        Action("right_thread", "right l", "Next thread or trace of the right report", "right thread"),
        *_MOVES,
    ),
    "compose": (
        Action("next_candidate", "tab ctrl+n", "Next candidate", "next"),
        Action("previous_candidate", "shift+tab", "Previous candidate"),
        Action("compare", "ctrl+o", "Read the candidate in full", "read"),
        Action("weak", "ctrl+f", "Show or fold the weak candidates", "weak"),
        Action("trace", "ctrl+t", "Align the two stack traces", "trace"),
        Action("ranker", "ctrl+r", "Switch ranker"),
    ),
    "floods": (
        Action("open", "enter right l", "Review this flood", "review"),
        Action("search", "/", "Choose which reports to group", "scope"),
        Action("undo", "u", "Undo the last decision", "undo"),
        *_MOVES,
    ),
    "flood": (
        Action("select", "space x", "Select this report, or drop it", "select"),
        Action("stage", "d", "Stage the selected reports as duplicates of the master", "stage"),
        Action("master", "m", "Make this report the master", "master"),
        Action("master_by_id", "i #", "Type the master's id or URL", "master by id"),
        Action("compare", "enter v", "Read this report beside the master", "read"),
        Action("select_all", "a", "Select all, or none", "all"),
        Action("trace", "t", "Align this report's trace with the master's"),
        *_MOVES,
    ),
    "history": (
        Action("undo", "u", "Undo this decision, with those made in the same step", "undo"),
        Action("compare", "enter v", "Read the reports", "read"),
        *_MOVES,
    ),
    "push": (
        Action("send", "p", "Send the ready decisions, or write them to a file (asks first)", "send"),
        Action("edit", "e", "Edit this decision's comment", "comment"),
        Action("retry", "R", "Stand by this decision despite its conflict", "retry"),
        Action("withdraw", "u", "Withdraw this decision", "withdraw"),
        Action("revert", "r", "Revert this sent decision: reopen the bug", "revert"),
        Action("log", "tab l", "Switch between waiting and sent decisions", "sent/waiting"),
        Action("compare", "enter v", "Read the reports", "read"),
        Action("read_on", "space J", "Scroll the comment down"),
        Action("read_back", "backspace K", "Scroll the comment up"),
        *_MOVES,
    ),
    "evaluation": (
        Action("next_view", "tab right l ]", "Next view", "view"),
        Action("previous_view", "shift+tab left h [", "Previous view"),
        Action("open", "enter v", "Read this miss beside its master and what outranked it", "read"),
        Action("ranker", "b", "List another ranker's misses", "ranker"),
        Action("activation", "a", "Set the date on which the process changed", "date"),
        Action("cancel", "x", "Cancel this study", "cancel"),
        Action("run", "r", "Run this study again, if it was cancelled or the mirror has changed", "run"),
        *_MOVES,
    ),
    "help": _MOVES,
    "dialog": (
        Action("accept", "ctrl+s", "Accept a text of several lines"),
        Action("yes", "y", "Answer yes"),
        Action("no", "n", "Answer no"),
        Action("down", "down", "Next choice"),
        Action("up", "up", "Previous choice"),
    ),
    ANYWHERE: (
        Action("back", "escape q", "Go back", "back"),
        Action("help", "? f1", "Help: every key", "help"),
        Action("palette", ": ctrl+p", "Command palette"),
        Action("theme", "T", "Switch between light and dark"),
        Action("quit", "ctrl+q ctrl+c", "Quit"),
    ),
}

SCOPE_TITLES = {
    "triage": "Triage",
    "pair": "Two reports",
    "trace": "Traces",
    "compose": "Compose",
    "floods": "Floods",
    "flood": "One flood",
    "history": "Past decisions",
    "push": "Push",
    "evaluation": "Evaluation",
    "help": "Help",
    "dialog": "Dialogs",
    ANYWHERE: "Anywhere",
}
