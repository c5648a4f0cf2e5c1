"""Invented results, so that snapshots of the evaluation screen do not follow every change to a ranker."""

from triage_tui.evaluation.calibration import Suggestion, calibrate
from triage_tui.evaluation.chunks import Contrast
from triage_tui.evaluation.jit import ChunkUse, JitStudy
from triage_tui.evaluation.metrics import CUTOFFS
from triage_tui.evaluation.periods import Sides
from triage_tui.evaluation.retrieval import Part, Placing, Replayed, RetrievalStudy
from triage_tui.evaluation.scores import METRICS, Difference, Estimate
from triage_tui.evaluation.settings import JitSettings, RetrievalSettings
from triage_tui.evaluation.statistics import compare
from triage_tui.evaluation.traces import TraceResult, TraceStudy
from triage_tui.times import from_iso

ACTIVATED = from_iso("2011-01-01")


def curve(first):
    return tuple(1 - (1 - first) / k**0.3 for k in CUTOFFS)


def estimates(first):
    values = (*curve(first), first + 0.1)
    return {metric: Estimate(v, (v - 0.03, v + 0.03)) for metric, v in zip(METRICS, values, strict=True)}


def retrieval():
    tested = [
        Replayed(
            query,
            master,
            ACTIVATED,
            "Editor",
            False,
            dict.fromkeys(("rep", "blend"), Placing(rank, [2], 0.1)),
        )
        for query, master, rank in ((11, 3, 1), (500, 3, 14), (501, 1, None))
    ]
    gain = dict.fromkeys(METRICS, Estimate(0.1, (0.07, 0.13)))
    part = Part(3, {"rep": {"recall@10": 0.7, "map": 0.5}, "blend": {"recall@10": 0.8, "map": 0.7}})
    suggestions = [Suggestion(n / 100, n * 37 % 100 < n) for n in range(100)]
    suggestions.append(Suggestion(0.01, False, weight=400))
    return RetrievalStudy(
        settings=RetrievalSettings(),
        tuning_queries=7,
        rankers={"rep": estimates(0.4), "blend": estimates(0.6)},
        differences=[Difference("blend", "rep", gain, 2, 1, 0)],
        by_product={"Editor": part},
        by_trace={"without a trace": part},
        calibration={"blend": calibrate(suggestions, 60)},
        tested=tested,
        masters={},
        notes=[],
    )


def jit():
    high, low = [n / 100 for n in range(20, 40)], [n / 100 for n in range(10, 30)]
    characteristics = {
        "duplicate_ratio": compare(high, low),
        "identification_delay": compare([0.5, 1, 2, 30], [0.5, 2, 3, 90]),
        "comments": compare([], [], "duplicate with comments"),
        "textual_similarity": compare(low, high),
    }
    fall = {"map": Contrast(compare(high, low), -0.1, (-0.2, 0.01))}
    return JitStudy(
        JitSettings(ACTIVATED),
        Sides(ACTIVATED, from_iso("2012-01-01")),
        characteristics,
        notes=[],
        chunks=dict.fromkeys(("before", "after"), ChunkUse(20, 20, (150, 200), (150, 310))),
        performance={"bm25f": fall, "rep": fall},
        relative_improvement={"rep_over_bm25f": {"map": Contrast(compare(low, high), 0.1, (0.05, 0.15))}},
    )


def traces():
    rankers = {
        name: TraceResult(curve(first), (0.02,) * 20, first + 0.1, 0.01, (), ())
        for name, first in (("hmm", 0.7), ("crashgraph", 0.6), ("alignment", 0.8))
    }
    return TraceStudy(40, 90, 300, (0, 1, 2), 20, 10, rankers, {})


def fixed_study(mirror, name, choices, progress):
    return {"retrieval": retrieval, "jit": jit, "traces": traces}[name]()
