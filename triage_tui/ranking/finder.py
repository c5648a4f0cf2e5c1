"""The one way in to ranking, for commands, screens and studies alike."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.mirror.groups import FOREVER
from triage_tui.mirror.past import as_of
from triage_tui.mirror.reports import load_reports
from triage_tui.model import Candidate, Crash
from triage_tui.progress import Progress, silent
from triage_tui.ranking.completion import completed
from triage_tui.ranking.index.catch_up import is_level, open_index
from triage_tui.ranking.index.damage import DamagedIndex
from triage_tui.ranking.index.store import Index
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.processes import may_start_processes
from triage_tui.ranking.query import Query
from triage_tui.ranking.ranker import Ranker, Weights, best_first
from triage_tui.ranking.rankers import DEFAULT_RANKER, ranker_named
from triage_tui.ranking.semantic.vectors import Vectors
from triage_tui.ranking.weights import weights_in_use
from triage_tui.ranking.wording import Span, shared_spans
from triage_tui.text.terms import search_terms

Result = TypeVar("Result")


class Gathered(NamedTuple):
    """`evidence` is None for an empty pool."""

    pool: Pool
    evidence: Any


class Finder:
    """Open one per thread. With `wait`, an update by another process is waited for rather than missed."""

    def __init__(self, mirror: Mirror, progress: Progress = silent, *, wait: bool = False) -> None:
        self.mirror, self._progress, self._wait = mirror, progress, wait
        self._index: Index | None = None
        self._vectors = Vectors(mirror)
        self._reopen()

    def close(self) -> None:
        self._vectors.close()
        if self._index:
            self._index.close()
        self._index = None

    @property
    def index(self) -> Index:
        """Level with the mirror, unless another process is busy making it so."""
        if self._index is None or not is_level(self._index, self.mirror):
            self._reopen()
        assert self._index
        return self._index

    def similar(self, query: Query, ranker: str = DEFAULT_RANKER, limit: int = 10) -> list[Candidate]:
        """The best groups, with summaries, reasons and confidence."""
        return self._reading(lambda index: self._candidates(index, query, ranker_named(ranker), limit))

    def rank(self, query: Query, ranker: str = DEFAULT_RANKER, limit: int = 10) -> list[tuple[int, float]]:
        """The order of `similar`, as bare ids and scores."""
        chosen = ranker_named(ranker)
        gathered = self.gather(query, chosen, limit)
        scores = _scores(chosen, gathered, weights_in_use(self.mirror, chosen))
        places = best_first(scores)[:limit]
        return list(zip(gathered.pool.heads[places].tolist(), scores[places].tolist(), strict=True))

    def gather(self, query: Query, ranker: Ranker[Any], limit: int) -> Gathered:
        return self._reading(lambda index: self._gathered(index, query, ranker, limit))

    def matching(self, text: str) -> list[int]:
        """Every report that has all the words of `text`, best first."""

        def search(index: Index) -> list[int]:
            probe = Probe(self.mirror, index, self._vectors, Query.draft(" ".join(text.split())))
            order = probe.word_clauses(16) + probe.word_clauses(16, "summary")
            return index.postings.containing(search_terms(text), order)

        return self._reading(search) if search_terms(text) else []

    def with_traces(self) -> list[int]:
        return self._reading(Index.with_traces)

    def crashes(self, report_id: int) -> list[Crash]:
        return self._reading(lambda index: index.crashes(report_id))

    def shared_words(self, left: str, right: str) -> tuple[list[Span], list[Span]]:
        return self._reading(lambda index: shared_spans(index, left, right))

    def _reading(self, job: Callable[[Index], Result]) -> Result:
        """Run `job`, and once more on a rebuilt index if this one proves damaged."""
        try:
            return job(self.index)
        except DamagedIndex:
            self._reopen(rebuild=True)
            return job(self.index)

    def _reopen(self, *, rebuild: bool = False) -> None:
        self.close()
        self._index = open_index(
            self.mirror, self._progress, wait=self._wait, rebuild=rebuild, in_processes=may_start_processes()
        )

    def _gathered(self, index: Index, query: Query, ranker: Ranker[Any], limit: int) -> Gathered:
        probe = Probe(self.mirror, index, self._vectors, query)
        if query.typing:
            probe = Probe(self.mirror, index, self._vectors, completed(probe))
        pool = Pool(probe, ranker.pick(probe, limit), ranker.columns)
        return Gathered(pool, ranker.evidence(pool) if pool.ids else None)

    def _candidates(self, index: Index, query: Query, ranker: Ranker[Any], limit: int) -> list[Candidate]:
        pool, evidence = gathered = self._gathered(index, query, ranker, limit)
        weights = weights_in_use(self.mirror, ranker)
        scores = _scores(ranker, gathered, weights)
        places = best_first(scores)[:limit].tolist()
        if not places:
            return []
        confidences = ranker.confidences(evidence, scores, weights)
        headings = self._headings(pool.heads[places].tolist(), query.moment)
        candidates = []
        for place, detail in zip(places, ranker.details(pool, evidence, weights, places), strict=True):
            group = pool.group(place)
            # A sync in another process may just have removed it.
            if group.head in headings:
                summary, status, resolution = headings[group.head]
                candidate = Candidate(
                    id=group.head,
                    summary=summary,
                    status=status,
                    resolution=resolution,
                    score=round(float(scores[place]), 4),
                    confidence=None if confidences is None else round(float(confidences[place]), 4),
                    matched=detail.matched,
                    members=list(group.members),
                    reasons=detail.reasons,
                    scores={name: round(score, 4) for name, score in detail.scores.items()},
                )
                candidates.append(candidate)
        return candidates

    def _headings(self, ids: list[int], moment: int) -> dict[int, tuple[str, str, str]]:
        if moment == FOREVER:
            rows = self.mirror.rows(
                f"SELECT id, summary, status, resolution FROM reports WHERE id {AMONG}",
                [json_ids(ids)],
            )
            return {row[0]: row[1:] for row in rows}
        then = (as_of(report, moment) for report in load_reports(self.mirror, ids).values())
        return {report.id: (report.summary, report.status, report.resolution) for report in then}


def _scores(ranker: Ranker[Any], gathered: Gathered, weights: Weights) -> Floats:
    return np.empty(0) if gathered.evidence is None else ranker.score(gathered.evidence, weights)
