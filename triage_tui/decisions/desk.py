"""The desk answers what a triager asks of the mirror: searches, cases and comparisons."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from triage_tui.decisions.search import RANKED_TESTS, TRACE_TEST, Search
from triage_tui.decisions.survey import Survey
from triage_tui.errors import UnknownReport
from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.mirror.names import find_id
from triage_tui.progress import Progress, silent

if TYPE_CHECKING:
    from triage_tui.decisions.cases import Case
    from triage_tui.ranking.finder import Finder

_ORDER_BY = {"oldest": "created, id", "changed": "changed DESC, id DESC"}
_RANKED_BETWEEN_UPDATES = 20


class Found(Struct):
    """`pending` reports must be ranked before `ids` is complete."""

    search: Search
    ids: list[int]
    pending: list[int] = []


class Desk:
    """Use one per thread. The ranker loads only when something needs it.

    A desk that shares a `survey` serves a screen, so it does not wait for another process's indexing.
    """

    def __init__(self, mirror: Mirror, survey: Survey | None = None, progress: Progress = silent) -> None:
        self.mirror = mirror
        self.survey = survey or Survey()
        self._progress = progress
        self._waits = survey is None
        self._traced: tuple[int, set[int]] = (-1, set())

    @cached_property
    def finder(self) -> "Finder":
        from triage_tui.ranking.finder import Finder

        return Finder(self.mirror, self._progress, wait=self._waits)

    def case(self, report_id: int, ranker: str = "") -> "Case":
        from triage_tui.decisions.cases import report_case
        from triage_tui.ranking.rankers import DEFAULT_RANKER

        epoch = self.survey.epoch
        case = report_case(self.mirror, self.finder, report_id, ranker or DEFAULT_RANKER)
        if case.ranker == DEFAULT_RANKER:
            self.survey.note(case, epoch)
        return case

    def draft_case(self, text: str, ranker: str = "", *, typing: bool = False) -> "Case":
        from triage_tui.decisions.cases import draft_case
        from triage_tui.ranking.rankers import DEFAULT_RANKER

        return draft_case(self.mirror, self.finder, text, ranker or DEFAULT_RANKER, typing=typing)

    def find(self, search: Search) -> Found:
        """What can be said without ranking anything."""
        ids = self._by_words(search) if search.words else select(self.mirror, search)
        if search.excluded:
            unwanted = set().union(*map(self.finder.matching, search.excluded))
            ids = [report_id for report_id in ids if report_id not in unwanted]
        if TRACE_TEST in search.tests:
            traced = self._with_traces()
            ids = [report_id for report_id in ids if (report_id in traced) == search.tests[TRACE_TEST]]
        return self._by_assessment(search, ids) if search.needs_ranking else Found(search, ids)

    def find_all(self, search: Search) -> list[int]:
        pending = self.find(search).pending
        for done, report_id in enumerate(pending):
            self._progress("Ranking", done, len(pending))
            self._assess(report_id)
        return self.find(search).ids

    def find_gradually(self, searches: Sequence[Search]) -> Iterator[Found | None]:
        """Ever better answers to several searches. None marks a step after which the caller may pause."""
        unfinished = []
        for search in searches:
            yield (found := self.find(search))
            if found.pending:
                unfinished.append(found)
        for found in unfinished:
            for done, report_id in enumerate(found.pending, 1):
                if self._assess(report_id):
                    yield self.find(found.search) if done % _RANKED_BETWEEN_UPDATES == 0 else None
            yield self.find(found.search)

    def _assess(self, report_id: int) -> bool:
        if self.survey.is_current(report_id):
            return False
        # A sync may have removed the report since the search.
        with suppress(UnknownReport):
            self.case(report_id)
        return True

    def _by_words(self, search: Search) -> list[int]:
        best_first = self.finder.matching(" ".join(search.words))
        if len(search.words) == 1:
            with suppress(UnknownReport):
                best_first = list(dict.fromkeys([find_id(self.mirror, search.words[0]), *best_first]))
        if search.order in ("newest", *_ORDER_BY):
            return select(self.mirror, search, best_first)
        if not search.conditions:
            return best_first
        passing = set(select(self.mirror, search, best_first))
        return [report_id for report_id in best_first if report_id in passing]

    def _by_assessment(self, search: Search, ids: list[int]) -> Found:
        known = self.survey.assessments
        wanted = [(test, search.tests[test]) for test in RANKED_TESTS if test in search.tests]
        pending = [report_id for report_id in ids if not self.survey.is_current(report_id)]
        passing = [
            report_id
            for report_id in ids
            if all(
                report_id in known and (test in known[report_id].tests) == answer for test, answer in wanted
            )
        ]
        if search.order == "confidence":
            passing.sort(key=lambda report_id: -known[report_id].confidence if report_id in known else 0)
        return Found(search, passing, pending)

    def _with_traces(self) -> set[int]:
        if self._traced[0] != (revision := self.finder.index.totals.revision):
            self._traced = (revision, set(self.finder.with_traces()))
        return self._traced[1]


def select(mirror: Mirror, search: Search, among: Sequence[int] | None = None) -> list[int]:
    """The reports that pass the search's SQL filters, in its order."""
    clauses = [condition.sql for condition in search.conditions]
    parameters = [parameter for condition in search.conditions for parameter in condition.parameters]
    if among is not None:
        clauses.append(f"id {AMONG}")
        parameters.append(json_ids(among))
    where = " AND ".join(f"({clause})" for clause in clauses) or "1"
    order = _ORDER_BY.get(search.order, "created DESC, id DESC")
    return [
        row[0] for row in mirror.rows(f"SELECT id FROM reports WHERE {where} ORDER BY {order}", parameters)
    ]
