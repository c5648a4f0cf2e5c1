"""How figures are named and written."""

from triage_tui.documents.parts import MISSING
from triage_tui.evaluation.statistics import Interval

_RANKERS = {"bm25f": "BM25F", "rep": "REP", "hmm": "HMM", "crashgraph": "CrashGraph"}


def ranker_label(name: str) -> str:
    return _RANKERS.get(name, name.capitalize())


def metric_label(metric: str) -> str:
    return "MAP" if metric == "map" else metric.capitalize()


def signed(value: float | None, interval: Interval | None = None) -> str:
    if value is None:
        return MISSING
    return f"{value:+.3f} ({interval[0]:+.2f}, {interval[1]:+.2f})" if interval else f"{value:+.3f}"


def p_value(p: float | None) -> str:
    return MISSING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
