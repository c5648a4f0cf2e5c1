"""The blend's pool. Most masters are recent, so recent weeks get searches of their own."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from triage_tui.ranking.crashes.alignment import pick_by_stack
from triage_tui.ranking.index.postings import WEEK, week_tag
from triage_tui.ranking.probe import Probe

_WORDS, _SUMMARY_WORDS = 28, 10
_FROM_ALL_TIME = 150
# Weeks either side of the query, and how many reports to take from them.
_FROM_NEAR_WEEKS = ((10, 110), (1, 40))
_BY_STACK = 40
_BY_MEANING = 40
_NEIGHBOURS = 10
# tantivy releases the GIL, so the widest search runs beside the others.
_ALONGSIDE = ThreadPoolExecutor(1)


def pick(probe: Probe, limit: int) -> list[int]:
    clauses = probe.word_clauses(_WORDS) + probe.word_clauses(_SUMMARY_WORDS, "summary")
    search = partial(probe.index.postings.best, clauses, max(_FROM_ALL_TIME, limit) + len(probe.excluded))
    from_all_time = _ALONGSIDE.submit(search, probe.moment)
    picked = pick_by_stack(probe, _BY_STACK)
    if probe.embedded is not None:
        picked += probe.vectors.nearest(probe.embedded, probe.filed, probe.moment, _BY_MEANING)
    if probe.filed:
        for weeks, count in _FROM_NEAR_WEEKS:
            times = (probe.filed + week * WEEK for week in range(-weeks, weeks + 1))
            picked += probe.best(clauses, count, tuple(map(week_tag, times)))
    # Worked out while the widest search still runs.
    cited = probe.cited
    neighbours = _just_before(probe) if probe.filed else []
    picked += from_all_time.result()
    return picked + (neighbours if picked else []) + cited


def _just_before(probe: Probe) -> list[int]:
    """Two reports of one fresh breakage may share no word at all."""
    rows = probe.mirror.rows(
        "SELECT id FROM reports WHERE created <= ? ORDER BY created DESC, id DESC LIMIT ?",
        [probe.filed, _NEIGHBOURS],
    )
    return [row[0] for row in rows]
