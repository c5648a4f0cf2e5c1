"""The trace study, for people to read."""

from triage_tui.documents.parts import Block, Section, Table
from triage_tui.evaluation.scores import HEADLINE
from triage_tui.evaluation.traces import TraceResult, TraceStudy
from triage_tui.evaluation.views.retrieval import recall_chart
from triage_tui.evaluation.views.wording import metric_label, ranker_label


def means_and_spreads(result: TraceResult) -> dict[str, tuple[float, float]]:
    recalls = zip(result.recall, result.recall_spread, strict=True)
    return {
        **{f"recall@{k}": pair for k, pair in enumerate(recalls, 1)},
        "map": (result.map, result.map_spread),
    }


def traces_section(study: TraceStudy) -> Section:
    blocks: list[Block] = [
        f"{study.groups:,} groups have at least 4 distinct traces, {study.traces:,} in all."
        f" Each matcher ranked those groups for {study.queries:,} test traces.",
        _table("", "Matcher", {ranker_label(name): result for name, result in study.rankers.items()}),
        recall_chart({name: result.recall for name, result in study.rankers.items()}),
        f"Cells are the mean ± standard deviation of {len(study.seeds)} splits of each group into"
        f" 60% training, 10% validation and 30% test (seeds {', '.join(map(str, study.seeds))})."
        f" An HMM has {study.states} hidden states,"
        f" and is the best of {study.starts} random starts on validation.",
        "This protocol ranks only the large crash groups, so it flatters. The replay ranks all reports.",
    ]
    if study.sweep:
        by_states = {str(states): result for states, result in study.sweep.items()}
        blocks.append(_table("The HMM by its number of hidden states", "States", by_states))
    return Section("Stack traces", blocks)


def _table(title: str, subject: str, results: dict[str, TraceResult]) -> Table:
    rows = [
        [name, *("{:.3f} ±{:.2f}".format(*means_and_spreads(result)[metric]) for metric in HEADLINE)]
        for name, result in results.items()
    ]
    return Table(title, [subject, *map(metric_label, HEADLINE)], rows)
