"""An evaluation for scripts to read: nested for JSON, and one figure a row for CSV."""

from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from triage_tui.documents.csv import to_csv
from triage_tui.documents.parts import Cell
from triage_tui.evaluation.chunks import Contrasts
from triage_tui.evaluation.jit import JitStudy
from triage_tui.evaluation.retrieval import RetrievalStudy
from triage_tui.evaluation.scores import Estimate
from triage_tui.evaluation.studies import Evaluation
from triage_tui.evaluation.traces import TraceResult, TraceStudy
from triage_tui.evaluation.views.traces import means_and_spreads
from triage_tui.times import to_iso


def to_data(evaluation: Evaluation) -> dict[str, Any]:
    parts = {
        "retrieval": evaluation.retrieval and _retrieval(evaluation.retrieval),
        "jit": evaluation.jit and _jit(evaluation.jit),
        "traces": evaluation.traces and _traces(evaluation.traces),
        "skipped": evaluation.skipped,
        "source": evaluation.source,
    }
    return {name: to_builtins(part, str_keys=True) for name, part in parts.items() if part}


def to_figures_csv(evaluation: Evaluation) -> str:
    rows = (
        [study, "/".join(path[:-1]), path[-1], value]
        for study, part in to_data(evaluation).items()
        for path, value in _leaves(part, ())
    )
    return to_csv(["study", "subject", "measure", "value"], rows)


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Cell]]:
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, (*path, str(key)))
    else:
        yield path, value


def _retrieval(study: RetrievalStudy) -> dict[str, Any]:
    return {
        "queries": len(study.tested),
        "tuning_queries": study.tuning_queries,
        "rankers": {ranker: _estimates(metrics) for ranker, metrics in study.rankers.items()},
        "differences": {
            f"{pair.ranker}-{pair.baseline}": _estimates(pair.metrics)
            | {"wins": pair.wins, "ties": pair.ties, "losses": pair.losses}
            for pair in study.differences
        },
        "by_product": study.by_product,
        "by_trace": study.by_trace,
        "calibration": study.calibration,
        "settings": to_builtins(study.settings) | {"since": to_iso(study.settings.since)},
        "notes": study.notes,
    }


def _estimates(metrics: dict[str, Estimate]) -> dict[str, Any]:
    values = {metric: estimate.value for metric, estimate in metrics.items()}
    return {**values, "intervals": {metric: estimate.interval for metric, estimate in metrics.items()}}


def _jit(study: JitStudy) -> dict[str, Any]:
    dates = {name: to_iso(moment) for name, moment in to_builtins(study.sides).items()}
    return {
        "characteristics": study.characteristics,
        "performance": _contrasts(study.performance),
        "relative_improvement": _contrasts(study.relative_improvement),
        "chunks": study.chunks,
        "settings": to_builtins(study.settings) | dates,
        "notes": study.notes + study.ranker_notes,
    }


def _contrasts(contrasts: Contrasts) -> dict[str, Any]:
    return {
        subject: {
            metric: to_builtins(contrast.chunks) | {"change": contrast.change, "interval": contrast.interval}
            for metric, contrast in metrics.items()
        }
        for subject, metrics in contrasts.items()
    }


def _traces(study: TraceStudy) -> dict[str, Any]:
    return {
        "groups": study.groups,
        "queries": study.queries,
        "traces": study.traces,
        "rankers": {name: _trace_result(result) for name, result in study.rankers.items()},
        "sweep": {states: _trace_result(result) for states, result in study.sweep.items()},
        "settings": {"seeds": study.seeds, "states": study.states, "starts": study.starts},
    }


def _trace_result(result: TraceResult) -> dict[str, Any]:
    figures = means_and_spreads(result)
    means = {metric: mean for metric, (mean, _) in figures.items()}
    return {
        **means,
        "spread": {metric: spread for metric, (_, spread) in figures.items()},
        "settings": result.settings,
    }
