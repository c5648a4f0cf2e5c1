"""Which queues there are, which one is open, and what each holds."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from triage_tui.decisions.desk import Found
from triage_tui.decisions.queues import Queue, load_queues
from triage_tui.decisions.search import parse_search

if TYPE_CHECKING:
    from triage_tui.tui.app import TriageApp


class QueueBoard:
    """`typed` is a search that stands in for the queue at `place`. `found` is keyed by search text."""

    def __init__(self, app: "TriageApp", on_found: Callable[[Found], None]) -> None:
        self._app = app
        self._on_found = on_found
        self.queues = load_queues(app.mirror, app.settings)
        self.place = 0
        self.typed: str | None = None
        self.found: dict[str, Found] = {}

    @property
    def current(self) -> Queue:
        return self.queues[self.place] if self.typed is None else Queue("Search", self.typed)

    def reload(self) -> None:
        self.queues = load_queues(self._app.mirror, self._app.settings)
        self.place = min(self.place, len(self.queues) - 1)

    def find_current(self) -> None:
        search = parse_search(self.current.search)
        self._app.foreground.submit("queue", lambda desk: desk.find(search), self._receive)

    def drop_searches(self) -> None:
        """Those under way began before a change, so their answers would be stale."""
        self._app.foreground.cancel("queue")
        self._app.background.cancel("queues")

    def find_all(self) -> None:
        """Count every queue, ranking what that takes, whenever the user leaves time for it."""
        texts = dict.fromkeys([self.current.search, *(queue.search for queue in self.queues)])
        self.found = {text: found for text, found in self.found.items() if text in texts}
        searches = [parse_search(text) for text in texts]
        self._app.background.submit_steps("queues", lambda desk: desk.find_gradually(searches), self._receive)

    def _receive(self, found: Found) -> None:
        self.found[found.search.text] = found
        self._on_found(found)
