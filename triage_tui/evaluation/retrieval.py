"""The chronological replay: tune on the earlier duplicates, and rank the later ones as they were filed."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from msgspec import Struct

from triage_tui.errors import TriageError
from triage_tui.evaluation.calibration import Calibration, Suggestion, calibrate
from triage_tui.evaluation.metrics import NOT_FOUND, per_query
from triage_tui.evaluation.replay import data_cautions, queries_of, with_progress
from triage_tui.evaluation.scores import HEADLINE, Difference, Estimate, score
from triage_tui.evaluation.settings import RetrievalSettings
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.past import as_filed
from triage_tui.mirror.reports import load_report
from triage_tui.progress import Progress, silent
from triage_tui.ranking.examples import Case, gather, original_cases, outcome, summary_only
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.ranker import Example, Ranker
from triage_tui.ranking.rankers import RANKERS, ranker_named
from triage_tui.ranking.training import fit_checked
from triage_tui.times import to_date
from triage_tui.traces.extract import crashes_of

TUNING_SHARE = 0.7
MISSED_BELOW = 10
# Tuning holds its pools in memory, and a few dozen weights need no more queries than this.
_MOST_TUNING_QUERIES = 2500
_TUNING_ORIGINALS, _TEST_ORIGINALS = 600, 1500
_KEPT_CANDIDATES = 100
_FEW_QUERIES = 100


class Placing(Struct, frozen=True, gc=False):
    """Where a ranker put the right group, and the groups it `listed`, down to that one at least."""

    rank: int | None
    listed: list[int]
    confidence: float | None


class Replayed(Struct, frozen=True):
    """One tested query. `master` is the earliest report of its group; the rest is as it was filed."""

    query: int
    master: int
    filed: int | None
    product: str
    has_trace: bool
    placings: dict[str, Placing]

    def rank(self, ranker: str) -> float:
        return self.placings[ranker].rank or NOT_FOUND

    def outranking(self, ranker: str) -> list[int]:
        """The groups of the top ten that stood above the right one."""
        return self.placings[ranker].listed[: int(min(self.rank(ranker) - 1, MISSED_BELOW))]


class Part(Struct, frozen=True):
    """The metrics of some of the queries. A ranker that could rank none of them is left out."""

    queries: int
    rankers: dict[str, dict[str, float]]


class RetrievalStudy(Struct, frozen=True):
    """`masters` leads from each duplicate to the earliest report of its group."""

    settings: RetrievalSettings
    tuning_queries: int
    rankers: dict[str, dict[str, Estimate]]
    differences: list[Difference]
    by_product: dict[str, Part]
    by_trace: dict[str, Part]
    calibration: dict[str, Calibration]
    tested: list[Replayed]
    masters: dict[int, int]
    notes: list[str]

    @property
    def best_ranker(self) -> str:
        return max(self.rankers, key=lambda ranker: self.rankers[ranker]["map"].value)

    def misses(self, ranker: str) -> list[Replayed]:
        """The queries whose group was not in the top ten, newest first."""
        return [query for query in reversed(self.tested) if query.rank(ranker) > MISSED_BELOW]


def retrieval_study(
    mirror: Mirror, settings: RetrievalSettings, progress: Progress = silent
) -> RetrievalStudy:
    asked = [ranker_named(name) for name in dict.fromkeys(settings.rankers or RANKERS)]
    queries = queries_of(mirror)
    earlier, test = _split(queries, settings.since)
    tuning = earlier[-_MOST_TUNING_QUERIES:]
    placings, calibration = {}, {}
    with closing(Finder(mirror, progress, wait=True)) as finder:
        for ranker in asked:
            placings[ranker.name], suggestions = _replay(finder, ranker, tuning, test, settings, progress)
            if ranker.has_confidence:
                calibration[ranker.name] = calibrate(suggestions, len(test))
    tested = [
        _described(mirror, case, {name: found[place] for name, found in placings.items()})
        for place, case in enumerate(with_progress(test, "Summing up", progress))
    ]
    able = _able(list(placings), tested)
    if not able:
        raise TriageError(f"{_nothing_to_rank(list(placings))} Choose another ranker.")
    rankers, differences = score(
        {name: [query.rank(name) for query in tested] for name in able}, settings.seed
    )
    return RetrievalStudy(
        settings=settings,
        tuning_queries=len(tuning),
        rankers=rankers,
        differences=differences,
        by_product=_parts(able, tested, [query.product or "(none)" for query in tested]),
        by_trace=_parts(able, tested, ["with a trace" if q.has_trace else "without a trace" for q in tested]),
        calibration={name: found for name, found in calibration.items() if name in able},
        tested=tested,
        masters={case.report_id: case.earlier[0] for case in queries},
        notes=[*data_cautions(mirror), *_cautions(list(placings), able, tested, len(earlier))],
    )


def _split(queries: list[Case], since: int | None) -> tuple[list[Case], list[Case]]:
    kept = [case for case in queries if since is None or case.filed >= since]
    if not kept:
        raise TriageError(
            f"No duplicate was filed since {to_date(since)}."
            f" The latest is from {to_date(queries[-1].filed)}: choose an earlier date."
        )
    split = int(len(kept) * TUNING_SHARE)
    return kept[:split], kept[split:]


def _replay(
    finder: Finder,
    ranker: Ranker[Any],
    tuning: list[Case],
    test: list[Case],
    settings: RetrievalSettings,
    progress: Progress,
) -> tuple[list[Placing], list[Suggestion]]:
    """The placings of the test's duplicates, and the first suggestions for new reports of their period."""

    def examples(duplicates: list[Case], originals: int, stage: str) -> Iterator[Example]:
        sample = (
            original_cases(finder.mirror, duplicates, originals, settings.seed)
            if ranker.has_confidence
            else []
        )
        ask = summary_only if settings.summary_only else Query.as_filed
        for case in with_progress(duplicates + sample, f"{stage} {ranker.name}", progress):
            yield from gather(finder, ranker, [case], ask)

    weights = ranker.prior()
    if ranker.is_trainable and tuning:
        weights, _ = fit_checked(ranker, list(examples(tuning, _TUNING_ORIGINALS, "Tuning")))
    placings, suggestions = [], []
    for example in examples(test, _TEST_ORIGINALS, "Replaying"):
        shown = outcome(ranker, example, weights)
        suggestions.append(Suggestion(shown.confidence or 0.0, shown.rank == 1, example.weight))
        if example.is_duplicate:
            listed = shown.ranked[: max(_KEPT_CANDIDATES, shown.rank or 0)]
            placings.append(Placing(shown.rank, listed, shown.confidence))
    return placings, suggestions


def _described(mirror: Mirror, case: Case, placings: dict[str, Placing]) -> Replayed:
    report = as_filed(load_report(mirror, case.report_id))
    return Replayed(
        report.id, case.earlier[0], report.created, report.product, bool(crashes_of(report)), placings
    )


def _able(rankers: Sequence[str], tested: Sequence[Replayed]) -> list[str]:
    return [ranker for ranker in rankers if any(query.placings[ranker].listed for query in tested)]


def _parts(rankers: Sequence[str], tested: Sequence[Replayed], labels: Sequence[str]) -> dict[str, Part]:
    grouped: dict[str, list[Replayed]] = {}
    for label, query in zip(labels, tested, strict=True):
        grouped.setdefault(label, []).append(query)
    return {
        label: Part(len(members), {ranker: _headline(ranker, members) for ranker in _able(rankers, members)})
        for label, members in sorted(grouped.items(), key=lambda item: -len(item[1]))
    }


def _headline(ranker: str, tested: Sequence[Replayed]) -> dict[str, float]:
    ranks = [query.rank(ranker) for query in tested]
    return {metric: float(per_query(ranks, metric).mean()) for metric in HEADLINE}


def _nothing_to_rank(rankers: Sequence[str]) -> str:
    return (
        f"No tested query shares a trace or words with earlier reports for {' or '.join(rankers)} to rank by."
    )


def _cautions(
    asked: Sequence[str], able: Sequence[str], tested: Sequence[Replayed], earlier: int
) -> Iterator[str]:
    if unable := [ranker for ranker in asked if ranker not in able]:
        yield _nothing_to_rank(unable)
    if idle := [r for r in able if 2 * sum(bool(query.placings[r].listed) for query in tested) < len(tested)]:
        yield (
            f"Most queries gave {' and '.join(idle)} nothing to go on, and count as misses."
            " Judge a trace ranker on the queries with a trace."
        )
    if len(tested) < _FEW_QUERIES:
        yield "With so few tested queries the figures are rough, and so are the intervals."
    if earlier > _MOST_TUNING_QUERIES:
        yield f"Of the {earlier:,} earlier queries, the latest {_MOST_TUNING_QUERIES:,} were used for tuning."
