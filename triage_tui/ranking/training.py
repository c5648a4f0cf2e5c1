"""Fit the rankers to a mirror's known duplicates. New weights must prove themselves before they serve."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from triage_tui import times
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import OWN_LINKS
from triage_tui.progress import Progress, silent
from triage_tui.ranking import processes
from triage_tui.ranking.examples import Case, duplicate_cases, gather, original_cases, outcome
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.ranker import Example, Ranker, Weights, split_by_time
from triage_tui.ranking.rankers import RANKERS
from triage_tui.ranking.weights import save_weights

FEWEST_DUPLICATES = 20
MANY_DUPLICATES = 400
# The latest duplicates say most about the next ones, and a cap keeps training short on any tracker.
_MOST_DUPLICATES = 800
_ORIGINALS = 600
_CASES_AT_ONCE = 100
_GROWTH_THAT_RETRAINS = 1.1


class Fitted(Struct, frozen=True):
    """MAP on the latest duplicates, under the shipped weights and under weights fitted on earlier ones."""

    ranker: str
    duplicates: int
    held_out: int
    shipped_map: float
    fitted_map: float
    adopted: bool


def fit_checked(ranker: Ranker[Any], examples: Sequence[Example]) -> tuple[Weights, Fitted]:
    """The weights that a mirror with these examples gets."""
    duplicates = [example for example in examples if example.is_duplicate]
    earlier, held_out = split_by_time(duplicates)
    trial = ranker.fit(earlier)
    before, after = (_mean_precision(ranker, held_out, weights) for weights in (ranker.prior(), trial))
    adopted = after > before - ranker.allowance * (len(duplicates) >= MANY_DUPLICATES)
    weights = ranker.fit(duplicates) if adopted else ranker.prior()
    fitted = Fitted(ranker.name, len(duplicates), len(held_out), before, after, adopted)
    return ranker.calibrated(weights, examples), fitted


def train(finder: Finder, progress: Progress = silent) -> list[Fitted]:
    """Returns nothing where the mirror knows too few duplicates."""
    mirror = finder.mirror
    known = duplicate_cases(mirror)
    if len(known) < FEWEST_DUPLICATES:
        return []
    duplicates = known[-_MOST_DUPLICATES:]
    shared = processes.may_start_processes() and finder.index.totals.reports >= processes.FEWEST_REPORTS

    @cache
    def examples_for(name: str) -> list[Example]:
        cases = duplicates + (_originals(mirror, duplicates) if RANKERS[name].has_confidence else [])
        parts = [cases[start : start + _CASES_AT_ONCE] for start in range(0, len(cases), _CASES_AT_ONCE)]
        examples: list[Example] = []
        with closing(
            processes.mapped(partial(_gathered, mirror.home, name), parts, shared=shared)
        ) as gathered:
            for part in gathered:
                examples += part
                progress(f"Training {name}", len(examples), len(cases))
        return examples

    results = [
        (ranker, *fit_checked(ranker, examples_for(ranker.learns_from or ranker.name)))
        for ranker in RANKERS.values()
        if ranker.is_trainable
    ]
    with mirror.transaction():
        for ranker, weights, _ in results:
            save_weights(mirror, ranker, weights)
        mirror.set_meta("trained", {"at": times.now(), "links": _links(mirror), "editions": _editions()})
    return [fitted for _, _, fitted in results]


def is_due(mirror: Mirror) -> bool:
    trained = mirror.meta("trained")
    before = trained["links"] if trained and trained["editions"] == _editions() else 0
    return _links(mirror) >= max(before * _GROWTH_THAT_RETRAINS, before + FEWEST_DUPLICATES)


def _gathered(home: Path, ranker: str, cases: list[Case]) -> list[Example]:
    with Mirror(home) as mirror, closing(Finder(mirror)) as finder:
        return list(gather(finder, RANKERS[ranker], cases))


def _originals(mirror: Mirror, duplicates: list[Case]) -> list[Case]:
    """A sample from the duplicates' period, and the reports that the user has called new since."""
    called_new = mirror.rows(
        "SELECT DISTINCT reports.created, report_id FROM decisions JOIN reports ON reports.id = report_id"
        " WHERE verdict = 'new' AND stage = 'local' AND reports.created > ? ORDER BY 1, 2 LIMIT ?",
        [duplicates[-1].filed, _ORIGINALS],
    )
    return original_cases(mirror, duplicates, _ORIGINALS) + [Case(*row) for row in called_new]


def _links(mirror: Mirror) -> int:
    count: int = mirror.value(
        f"SELECT (SELECT count(*) FROM links) + count(*) FROM decisions WHERE {OWN_LINKS}"
    )
    return count


def _editions() -> dict[str, str]:
    return {ranker.name: ranker.edition for ranker in RANKERS.values() if ranker.is_trainable}


def _mean_precision(ranker: Ranker[Any], examples: Sequence[Example], weights: Weights) -> float:
    ranks = (outcome(ranker, example, weights).rank for example in examples)
    return sum(1 / rank for rank in ranks if rank) / max(len(examples), 1)
