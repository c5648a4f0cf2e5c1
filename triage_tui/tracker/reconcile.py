"""Look after the mirrored reports that no search of the scope finds: those that left, and masters."""

import shlex
from collections import Counter

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_headers
from triage_tui.mirror.store import remove
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.search import list_among
from triage_tui.tracker.catch_up import stale_ids
from triage_tui.tracker.download import copy_reports
from triage_tui.tracker.scope import Scope
from triage_tui.tracker.state import EVERY_ID, State

_ORDINARY_LOSSES = 10
_ORDINARY_SHARE = 0.2
_ADVICE_FROM_SHARE = 0.1
_ADVICE_FROM_COUNT = 5

_MASTERS = """
SELECT master_id FROM links
UNION SELECT other_id FROM decisions WHERE verdict = 'duplicate'
    AND stage IN ('staged', 'sending', 'conflict')
"""
_LINKS_BY_PLACE = """
SELECT duplicate.product, duplicate.component, master.product, master.component, count(*) FROM links
JOIN reports duplicate ON duplicate.id = report_id JOIN reports master ON master.id = master_id
GROUP BY 1, 2, 3, 4
"""


class TooManyGone(TriageError):
    """So many reports vanished at once that the cause may be a fault."""


def reconcile(mirror: Mirror, client: Client, state: State, listed: set[int], prune: bool) -> Counter[str]:
    """Given a complete listing, refresh or remove each report that it left out."""
    stored = [report_id for (report_id,) in mirror.rows("SELECT id FROM reports")]
    unlisted = load_headers(mirror, set(stored) - listed)
    visible = list_among(client, unlisted)
    hidden = unlisted.keys() - {bug.id for bug in visible}
    masters = {master_id for (master_id,) in mirror.rows(_MASTERS)}
    left = {bug.id for bug in visible if state.scope.holds(unlisted[bug.id]) and not state.scope.holds(bug)}
    moved = left - masters
    gone = len(hidden) + len(moved)
    if gone > max(_ORDINARY_LOSSES, _ORDINARY_SHARE * len(stored)) and not prune:
        raise TooManyGone(
            f"{gone:,} of the {len(stored):,} mirrored reports vanished at once ({len(hidden):,} hidden or"
            f" deleted, {len(moved):,} moved), so none was removed. If a product was renamed, add it with"
            " --product. If they are really gone, run: triage sync --prune"
        )
    remove(mirror, moved)
    staying = [bug for bug in visible if bug.id not in moved]
    stale = stale_ids(mirror, staying, EVERY_ID if state.refetch_below else 0, state.watermark)
    # A hidden report is removed only once the server, asked for it by id, says that it is.
    return copy_reports(mirror, client, {*stale, *hidden}) + Counter(removed=len(moved))


def fetch_masters(mirror: Mirror, client: Client, state: State) -> Counter[str]:
    """Follow duplicate links out of the mirror, to the ends of their chains."""
    counts: Counter[str] = Counter()
    asked = set(state.hidden_masters)
    dangling = "SELECT master_id FROM links WHERE master_id NOT IN (SELECT id FROM reports)"
    while missing := {master_id for (master_id,) in mirror.rows(dangling)} - asked:
        visible = {bug.id for bug in list_among(client, missing)}
        counts += copy_reports(mirror, client, visible)
        state.hidden_masters += sorted(missing - visible)
        asked |= missing
    return counts


def scope_advice(mirror: Mirror, scope: Scope) -> list[str]:
    """Where past duplicates found their masters, new ones will too."""
    outside: Counter[str] = Counter()
    total = 0
    for product, component, master_product, master_component, count in mirror.rows(_LINKS_BY_PLACE):
        if scope.covers(product, component):
            total += count
            if not scope.covers(master_product, master_component):
                outside[master_product] += count
    if outside.total() < max(_ADVICE_FROM_COUNT, _ADVICE_FROM_SHARE * total):
        return []
    commonest = outside.most_common(3)
    places = ", ".join(f"{product} ({count:,})" for product, count in commonest)
    options = " ".join(f"--also-product {shlex.quote(product)}" for product, _ in commonest)
    return [
        f"{outside.total() / total:.0%} of the known duplicates have their master outside the filter,"
        f" mostly in {places}. To find such masters without triaging there, run: triage sync {options}"
    ]
