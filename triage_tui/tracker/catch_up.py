"""List bugs cheaply, newest first, and fetch those that the mirror lacks or holds stale.

First, resumed, widened and incremental syncs are all this one pass. It needs no cursor: whatever a
killed run stored is no longer stale.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.progress import Progress
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.search import Listed, list_bugs
from triage_tui.tracker.download import Batch, apply, download
from triage_tui.tracker.state import State, save_state

# Two changes can share a second, and the later can wait for a lock (50 s at most on MySQL).
# So a time this close to the last sync does not show that the copy is current.
SETTLING_SECONDS = 60

# A report without comments came from an export that has none.
_STORED = f"""
SELECT id, changed, product, component FROM reports WHERE id {AMONG}
AND EXISTS (SELECT 1 FROM comments WHERE report_id = reports.id)
"""


def stale_ids(mirror: Mirror, bugs: list[Listed], refetch_below: int, watermark: int | None) -> list[int]:
    """Any other time counts, not only a later one, since clocks go back. A rename moves no time at all."""
    stored = {row[0]: row[1:] for row in mirror.rows(_STORED, [json_ids(bug.id for bug in bugs)])}
    return [
        bug.id
        for bug in bugs
        if bug.id < refetch_below
        or stored.get(bug.id) != (bug.changed, bug.product, bug.component)
        or (watermark is not None and bug.changed >= watermark - SETTLING_SECONDS)
    ]


class CatchUp:
    """After `run`, `listed` holds every id in scope that the search found."""

    def __init__(self, mirror: Mirror, client: Client, state: State, progress: Progress) -> None:
        self.mirror, self.client, self.state, self.progress = mirror, client, state, progress
        self.listed: set[int] = set()
        self._expected: int | None = None

    def run(self, filters: dict[str, Any], watermark: int | None) -> Counter[str]:
        counts: Counter[str] = Counter()
        done = 0
        self.progress("Reports", 0, None)
        for batch in download(self.mirror, self.client, self._batches(filters, watermark)):
            with self.mirror.transaction():
                counts += apply(self.mirror, self._within_scope(batch))
                self.state.refetch_below = min(self.state.refetch_below, batch.ids[-1])
                save_state(self.mirror, self.state)
            done += len(batch.ids)
            self.progress("Reports", done, self._expected)
        return counts

    def _batches(self, filters: dict[str, Any], watermark: int | None) -> Iterator[list[int]]:
        scope, size = self.state.scope, self.client.site.batch_size
        waiting: list[int] = []
        newest = found = 0
        pages = list_bugs(self.client, scope.search_filters() | filters)
        for page, next_page in pairwise(chain(pages, [[]])):
            wanted = [bug for bug in page if scope.holds(bug)]
            self.listed.update(bug.id for bug in wanted)
            stale = stale_ids(self.mirror, wanted, self.state.refetch_below, watermark)
            waiting += stale
            found += len(stale)
            newest = max(newest, page[0].id)
            # The server gives no total, so expect the older ids to be as dense as those seen.
            reaches_back = next_page and not filters and not scope.since
            self._expected = found * newest // (newest - page[-1].id + 1) if reaches_back else found
            while len(waiting) >= size:
                yield waiting[:size]
                del waiting[:size]
        if waiting:
            yield waiting

    def _within_scope(self, batch: Batch) -> Batch:
        """A bug that left since it was listed is reconciliation's business."""
        left = {r["id"] for r in batch.records if not self.state.scope.covers(r["product"], r["component"])}
        self.listed -= left
        return batch._replace(
            ids=[report_id for report_id in batch.ids if report_id not in left],
            records=[record for record in batch.records if record["id"] not in left],
        )
