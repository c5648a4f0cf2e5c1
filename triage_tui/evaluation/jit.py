"""Duplicates before and after a change of process, such as just-in-time search (Rakha et al.)."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise

from msgspec import Struct

from triage_tui.errors import TriageError
from triage_tui.evaluation.characteristics import compare_characteristics
from triage_tui.evaluation.chunks import (
    CHUNK_RANKERS,
    TUNING_QUERIES,
    Chunk,
    Contrasts,
    contrast_chunks,
    run_chunks,
)
from triage_tui.evaluation.periods import SIDES, Sides, add_months, draw, whole_years
from triage_tui.evaluation.replay import data_cautions, queries_of
from triage_tui.evaluation.settings import JitSettings
from triage_tui.evaluation.statistics import Comparison
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.rankers import RANKERS
from triage_tui.times import to_date

_DELAY_NOTE = "The delay counts from filing. The paper counts from triage, which few trackers record."


class ChunkUse(Struct, frozen=True):
    """The numbers used on one side. The pairs are the fewest and the most queries in a chunk."""

    distinct: int
    used: int
    tuning_queries: tuple[int, int]
    test_queries: tuple[int, int]


class JitStudy(Struct):
    settings: JitSettings
    sides: Sides
    characteristics: dict[str, Comparison]
    notes: list[str]
    chunks: dict[str, ChunkUse] = {}
    performance: Contrasts = {}
    relative_improvement: Contrasts = {}
    ranker_notes: list[str] = []


def jit_study(mirror: Mirror, settings: JitSettings, progress: Progress = silent) -> JitStudy:
    if settings.activated is None:
        raise TriageError(
            "The mirror has no activation date: the day on which its process changed."
            " Give it once with `triage report jit --activated DATE`."
        )
    first, last = mirror.rows("SELECT min(created), max(created) FROM reports")[0]
    if first is None:
        raise TriageError("No report has a filing date. Import an export that includes creation times.")
    span = f"The mirror's reports run from {to_date(first)} to {to_date(last)}"
    if not first < settings.activated <= last:
        side = "before" if settings.activated <= first else "after"
        raise TriageError(f"No report was filed {side} the activation date. {span}: choose a date between.")
    sides = Sides(settings.activated, add_months(settings.activated, settings.buffer_months))
    if last < sides.buffer_ends:
        raise TriageError(
            f"No report was filed after the buffer ends on {to_date(sides.buffer_ends)}."
            f" {span}: choose an earlier date or a shorter buffer (--buffer-months)."
        )
    study = JitStudy(settings, sides, compare_characteristics(mirror, sides, progress), [_DELAY_NOTE])
    if settings.chunks:
        try:
            _compare_rankers(study, mirror, whole_years(sides, first, last), progress)
        except TriageError as lack:
            study.ranker_notes = [f"The rankers were not compared. {lack}"]
    return study


def _compare_rankers(
    study: JitStudy, mirror: Mirror, years: dict[str, list[tuple[int, int]]], progress: Progress
) -> None:
    settings, cases = study.settings, queries_of(mirror)
    chunks: list[Chunk] = []
    used = {}
    for side in SIDES:
        queries = {(start, end): [q for q in cases if start <= q.filed < end] for start, end in years[side]}
        usable = [year for year in years[side] if len(queries[year]) >= 2]
        if not usable:
            raise TriageError(
                f"There is no whole year {side} the change with duplicates to tune and test on."
            )
        drawn = [Chunk(side, *year, queries[year]) for year in draw(usable, settings.chunks, settings.seed)]
        tuning, test = [chunk.tuning_queries for chunk in drawn], [len(chunk.tested) for chunk in drawn]
        used[side] = ChunkUse(len(usable), len(drawn), (min(tuning), max(tuning)), (min(test), max(test)))
        chunks += drawn
    with closing(Finder(mirror, progress, wait=True)) as finder:
        for name in CHUNK_RANKERS:
            run_chunks(finder, RANKERS[name], chunks, progress)
    study.chunks = used
    study.performance, study.relative_improvement = contrast_chunks(chunks, CHUNK_RANKERS, settings.seed)
    study.ranker_notes = [*_cautions(chunks, used, settings.chunks), *data_cautions(mirror)]


def _cautions(chunks: Sequence[Chunk], used: dict[str, ChunkUse], wanted: int) -> Iterator[str]:
    if any(use.used < wanted for use in used.values()):
        yield (
            f"There are fewer than {wanted} distinct chunks on a side, so each was used once:"
            f" {used['before'].used} before and {used['after'].used} after."
        )
    if any(chunk.tuning_queries < TUNING_QUERIES for chunk in chunks):
        yield f"A chunk with fewer than {2 * TUNING_QUERIES} queries tunes on their first half only."
    if any(later.start < earlier.end for earlier, later in pairwise(chunks)):
        yield (
            "Overlapping chunks are not independent, so their p-values are too small."
            " Trust the intervals, which come from resampling the queries themselves."
        )
