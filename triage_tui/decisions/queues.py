"""Queues are named searches: the shipped ones, and those in the settings."""

from typing import NamedTuple

from triage_tui.decisions.search import Search, parse_search, quoted
from triage_tui.decisions.settings import Settings, load_settings, save_setting
from triage_tui.decisions.workflow import initial_statuses
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror

UNTRIAGED = "Untriaged"


class Queue(NamedTuple):
    """`short` names it on a narrow screen, and `when_empty` says what it would hold."""

    name: str
    search: str
    short: str = ""
    when_empty: str = "No report matches this search."


def load_queues(mirror: Mirror, settings: Settings) -> list[Queue]:
    """A saved queue replaces the shipped one of its name. The narrower ones follow Untriaged."""
    saved = {name.casefold(): Queue(name, search.strip()) for name, search in settings.queues.items()}
    own = saved.get(UNTRIAGED.casefold())
    untriaged = own.search if own else _untriaged(mirror)
    shipped = [
        Queue(
            UNTRIAGED, untriaged, "", "Nothing is waiting: every report in this search is triaged or closed."
        ),
        Queue(
            "Likely duplicates",
            f"{untriaged} is:likely sort:confidence",
            "Likely",
            "No untriaged report has a strong candidate.",
        ),
        Queue("Crashes", f"{untriaged} has:trace", "", "No untriaged report has a trace or crash signature."),
        Queue(
            "Possible regressions",
            f"{untriaged} is:regression",
            "Regress.",
            "No untriaged report strongly matches a bug that its version should have fixed.",
        ),
        Queue("Snoozed", "is:snoozed", "", "No report is snoozed."),
        Queue("Staged", "is:staged", "", "No decision is waiting to be pushed."),
        Queue(
            "Look again",
            "is:revisit",
            "Again",
            "No open report has gained a strong candidate, a trace or a reply since you decided on it.",
        ),
    ]
    queues = [queue._replace(search=saved.pop(queue.name.casefold(), queue).search) for queue in shipped]
    return [*queues, *saved.values()]


def search_within(mirror: Mirror, name: str | None, text: str) -> Search:
    """A search, narrowed to the queue of that name if one is given."""
    if name is None:
        return parse_search(text)
    queues = load_queues(mirror, load_settings(mirror.home))
    for queue in queues:
        if name.casefold() in (queue.name.casefold(), queue.short.casefold()):
            return parse_search(f"{queue.search} {text}")
    names = ", ".join(queue.name for queue in queues)
    raise TriageError(f"There is no queue named {name}. The queues are: {names}.")


def save_queue(settings: Settings, name: str, search: str | None) -> None:
    """Without a search, forget the saved queue."""
    if not name.strip():
        raise TriageError("A queue needs a name.")
    spelling = next((known for known in settings.queues if known.casefold() == name.casefold()), name)
    save_setting(settings.path.parent, ("queues", spelling), search)
    if search is None:
        settings.queues.pop(spelling, None)
    else:
        settings.queues[spelling] = search


def _untriaged(mirror: Mirror) -> str:
    statuses = ",".join(map(quoted, initial_statuses(mirror)))
    waiting = f"status:{statuses}" if statuses else "is:open"
    scope = " is:in-scope" if mirror.meta("triage_scope") else ""
    return f"{waiting}{scope} within:14d -is:triaged -is:decided,snoozed"
