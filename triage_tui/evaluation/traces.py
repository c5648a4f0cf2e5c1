"""The trace study of Ebrahimi et al.: rank the duplicate groups for each held-out stack."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from triage_tui.errors import TriageError
from triage_tui.evaluation.metrics import mean_average_precision, recall_curve
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import all_groups
from triage_tui.progress import Progress, silent
from triage_tui.ranking.finder import Finder
from triage_tui.traces import alignment, hmm
from triage_tui.traces.crash_graph import CrashGraphs
from triage_tui.traces.encoding import Encoded, Floats, is_signature

SPLITS = 3
STARTS = 10
SWEPT_STATES = range(15, 51, 5)

_VALIDATION_SHARE, _TEST_SHARE = 0.1, 0.3
_SMOOTHINGS = [hmm.Smoothing(share, depth=depth) for share, depth in product((0.5, 0.1, 0.9), (1.0, 0.5))]
_ALIGNMENTS = [alignment.Settings(*pair) for pair in product((0.7, 1.0, 0.4), (2.0, 1.0, 3.0))]

Scorer = Callable[[Encoded], Floats]


class TraceResult(Struct, frozen=True):
    """Means over the splits, with standard deviations. `ranks` and `settings` have an entry a split."""

    recall: tuple[float, ...]
    recall_spread: tuple[float, ...]
    map: float
    map_spread: float
    ranks: tuple[tuple[float, ...], ...]
    settings: tuple[dict[str, float], ...]


class TraceStudy(Struct, frozen=True):
    """`queries` counts the test stacks of one split. `sweep` holds the HMM by its number of states."""

    groups: int
    queries: int
    traces: int
    seeds: tuple[int, ...]
    states: int
    starts: int
    rankers: dict[str, TraceResult]
    sweep: dict[int, TraceResult]


class _Trial(NamedTuple):
    ranks: tuple[float, ...]
    settings: dict[str, float]


def trace_study(
    mirror: Mirror,
    *,
    seed: int = 0,
    states: int = hmm.DEFAULT_STATES,
    sweep: bool = False,
    progress: Progress = silent,
) -> TraceStudy:
    groups = stacks_by_group(mirror, progress)
    if len(groups) < 2:
        raise TriageError(
            f"The trace study needs two duplicate groups with {hmm.FEWEST_TRACES} or more distinct stack"
            f" traces each, and this mirror has {'only one' if groups else 'none'}."
        )
    seeds = tuple(range(seed, seed + SPLITS))
    splits = [_Split(groups, split_seed) for split_seed in seeds]
    counts = sorted({states, *(SWEPT_STATES if sweep else ())})
    fitted = 0

    def count_fit() -> None:
        nonlocal fitted
        fitted += 1
        progress("Fitting HMMs", fitted, len(counts) * SPLITS * len(groups))

    by_states = {count: _result([split.try_hmm(count, count_fit) for split in splits]) for count in counts}
    return TraceStudy(
        groups=len(groups),
        queries=sum(map(len, splits[0].test)),
        traces=sum(map(len, groups)),
        seeds=seeds,
        states=states,
        starts=STARTS,
        rankers={
            "hmm": by_states[states],
            "crashgraph": _result([split.try_crash_graph() for split in splits]),
            "alignment": _result([split.try_alignment() for split in splits]),
        },
        sweep=by_states if sweep else {},
    )


def stacks_by_group(mirror: Mirror, progress: Progress = silent) -> list[list[Encoded]]:
    """The distinct stacks of each group that has enough of them."""
    with closing(Finder(mirror, progress, wait=True)) as finder:
        distinct = [
            dict.fromkeys(stack for _, stack in finder.index.stacks(group.members))
            for group in all_groups(mirror)
        ]
    decoded = ([np.frombuffer(stack, np.uint32) for stack in stacks] for stacks in distinct)
    groups = ([stack for stack in stacks if not is_signature(stack)] for stacks in decoded)
    return [stacks for stacks in groups if len(stacks) >= hmm.FEWEST_TRACES]


class _Split:
    """Each group's stacks dealt 60/10/30. Frame frequencies come from the training part alone."""

    def __init__(self, groups: list[list[Encoded]], seed: int) -> None:
        self._seed = seed
        random = np.random.default_rng(seed)
        self.training, self.validation, self.test = zip(*(_dealt(s, random) for s in groups), strict=True)
        self._stacks = [stack for stacks in self.training for stack in stacks]
        self._counts = Counter(frame for stack in self._stacks for frame in set(stack.tolist()))

    def try_hmm(self, states: int, count_fit: Callable[[], None]) -> _Trial:
        from triage_tui.traces.baum_welch import best_of_starts

        random, models = np.random.default_rng([self._seed, states]), []
        for training, validation in zip(self.training, self.validation, strict=True):
            models.append(best_of_starts(training, validation, self._background, states, STARTS, random))
            count_fit()

        def scorer(smoothing: hmm.Smoothing) -> Scorer:
            batch = hmm.Batch(models, smoothing)
            return lambda stack: batch.scores(stack, self._background(stack))

        return self._tuned(scorer, _SMOOTHINGS)

    def try_crash_graph(self) -> _Trial:
        return _Trial(_ranks(CrashGraphs(self.training).scores, self.test), {})

    def try_alignment(self) -> _Trial:
        frames, lengths = np.concatenate(self._stacks), np.array([len(stack) for stack in self._stacks])
        starts = np.cumsum([0, *map(len, self.training[:-1])])

        def scorer(settings: alignment.Settings) -> Scorer:
            pool = alignment.Pool(frames, lengths, self._frequency, len(self._stacks), settings)
            return lambda stack: np.maximum.reduceat(pool.score(stack).alignment, starts)

        return self._tuned(scorer, _ALIGNMENTS)

    def _tuned(self, scorer: Callable[[Any], Scorer], grid: Sequence[Any]) -> _Trial:
        best = max(grid, key=lambda tried: mean_average_precision(_ranks(scorer(tried), self.validation)))
        return _Trial(_ranks(scorer(best), self.test), best._asdict())

    def _frequency(self, frames: Encoded) -> NDArray:
        return np.array([self._counts[frame] for frame in frames.tolist()])

    def _background(self, stack: Encoded) -> Floats:
        return hmm.background_of(stack, self._frequency, len(self._stacks))


def _dealt(stacks: list[Encoded], random: np.random.Generator) -> tuple[list[Encoded], ...]:
    shuffled = [stacks[place] for place in random.permutation(len(stacks))]
    test = max(1, round(_TEST_SHARE * len(stacks)))
    held_out = test + max(1, round(_VALIDATION_SHARE * len(stacks)))
    return shuffled[held_out:], shuffled[test:held_out], shuffled[:test]


def _ranks(score: Scorer, stacks_of_groups: Iterable[list[Encoded]]) -> tuple[float, ...]:
    return tuple(
        _rank(score(stack), place) for place, stacks in enumerate(stacks_of_groups) for stack in stacks
    )


def _rank(scores: Floats, right: int) -> float:
    """Groups with the same score share their mean rank, so a ranker that knows nothing gains nothing."""
    tied = np.abs(scores - scores[right]) < 1e-9
    return float(np.sum((scores > scores[right]) & ~tied) + (tied.sum() + 1) / 2)


def _result(trials: list[_Trial]) -> TraceResult:
    curves = np.array([recall_curve(trial.ranks) for trial in trials])
    maps = np.array([mean_average_precision(trial.ranks) for trial in trials])
    return TraceResult(
        recall=tuple(curves.mean(axis=0).tolist()),
        recall_spread=tuple(curves.std(axis=0, ddof=1).tolist()),
        map=float(maps.mean()),
        map_spread=float(maps.std(ddof=1)),
        ranks=tuple(trial.ranks for trial in trials),
        settings=tuple(trial.settings for trial in trials),
    )
