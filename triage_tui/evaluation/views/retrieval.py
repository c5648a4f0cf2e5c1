"""The replay, for people to read."""

from collections.abc import Sequence

from triage_tui.documents.parts import Block, Cell, Line, LineChart, Link, Section, Table
from triage_tui.evaluation.calibration import Calibration
from triage_tui.evaluation.metrics import CUTOFFS
from triage_tui.evaluation.retrieval import MISSED_BELOW, Part, Replayed, RetrievalStudy
from triage_tui.evaluation.scores import HEADLINE
from triage_tui.evaluation.views.wording import metric_label, ranker_label, signed
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.names import link_to, name_of
from triage_tui.mirror.reports import load_headers
from triage_tui.times import to_date

_SHARE_TICKS = (0, 0.25, 0.5, 0.75, 1)
_MISSES_SHOWN = 10


def recall_chart(curves: dict[str, Sequence[float]]) -> LineChart:
    lines = [Line(ranker_label(ranker), CUTOFFS, curve) for ranker, curve in curves.items()]
    return LineChart("Recall@k", "k", (1, 5, 10, 15, 20), lines)


def retrieval_section(study: RetrievalStudy) -> Section:
    header = ["Ranker", *map(metric_label, HEADLINE)]
    rankers = study.rankers
    values: list[list[Cell]] = [[ranker_label(r), *(rankers[r][m].value for m in HEADLINE)] for r in rankers]
    intervals = [
        [ranker_label(r), *("{:.3f}–{:.3f}".format(*rankers[r][m].interval) for m in HEADLINE)]
        for r in rankers
    ]
    best = study.best_ranker
    blocks: list[Block] = [
        f"{ranker_label(best)} put the right group first for {rankers[best]['recall@1'].value:.0%} of"
        f" {len(study.tested):,} duplicates, and in its top ten for {rankers[best]['recall@10'].value:.0%}.",
        Table("", header, values),
        recall_chart({r: [rankers[r][f"recall@{k}"].value for k in CUTOFFS] for r in rankers}),
        _method(study),
        *study.notes,
        Table("95% intervals", header, intervals),
    ]
    if study.differences:
        blocks.append(_differences(study))
    blocks += [
        _parts("Trace", study.by_trace, list(rankers)),
        _parts("Product", study.by_product, list(rankers)),
    ]
    return Section("Retrieval", blocks)


def confidence_section(ranker: str, calibration: Calibration) -> Section:
    bands, cuts = calibration.reliability, calibration.precision_coverage
    tenth = min(cuts, key=lambda cut: abs(cut.checked - 0.1))
    reliability = [
        Line("observed", [band.promised for band in bands], [band.observed for band in bands]),
        Line("ideal", (0, 1), (0, 1), guide=True),
    ]
    precision = [Line("precision", [cut.coverage for cut in cuts], [cut.precision for cut in cuts])]
    blocks: list[Block] = [
        f"For the surest {tenth.checked:.0%} of new reports, {ranker_label(ranker)} promised that"
        f" {tenth.promised:.0%} of its first suggestions were right, and {tenth.precision:.0%} were."
        f" Checking those alone catches {tenth.coverage:.0%} of all duplicates.",
        LineChart("Reliability", "confidence promised", _SHARE_TICKS, reliability),
        LineChart("Precision against coverage", "share of duplicates caught", _SHARE_TICKS, precision),
        Table(
            "Reliability",
            ["Confidence", "Reports", "Promised", "Right"],
            [[f"{b.low:.0%}–{b.high:.0%}", b.reports, b.promised, b.observed] for b in bands],
        ),
        Table(
            "Checking only the surest reports",
            ["Checked", "Confidence from", "Promised", "Precision", "Duplicates caught"],
            [[f"{c.checked:.0%}", c.threshold, c.promised, c.precision, c.coverage] for c in cuts],
        ),
        "These figures cover the test period's duplicates and a weighted sample of its other reports."
        " A duplicate that nobody marked counts as a wrong suggestion.",
    ]
    return Section(f"Confidence of {ranker_label(ranker)}", blocks)


def misses_section(mirror: Mirror, study: RetrievalStudy) -> Section:
    ranker = study.best_ranker
    misses = study.misses(ranker)
    blocks: list[Block] = [misses_sentence(study, ranker)]
    if misses:
        rows = miss_rows(mirror, misses[:_MISSES_SHOWN], ranker, with_private=False)
        blocks.append(Table("The latest", ["Query", "Master", "Rank", "Summary"], rows))
    return Section("Misses", blocks)


def misses_sentence(study: RetrievalStudy, ranker: str) -> str:
    missed = f"{len(study.misses(ranker)):,} of {len(study.tested):,}"
    return f"{ranker_label(ranker)} left {missed} duplicates out of its top {MISSED_BELOW}."


def miss_rows(
    mirror: Mirror, misses: Sequence[Replayed], ranker: str, *, with_private: bool
) -> list[list[Cell]]:
    """Query, master, rank and summary. Exported reports get passed around, so they omit private text."""
    reports = load_headers(mirror, {key for miss in misses for key in (miss.query, miss.master)})

    def link(key: int) -> Cell:
        return Link(name_of(reports[key]), link_to(mirror, reports[key])) if key in reports else key

    def summary(key: int) -> str:
        is_shown = key in reports and (with_private or not reports[key].is_private)
        return reports[key].summary if is_shown else "(private)"

    return [
        [link(m.query), link(m.master), m.placings[ranker].rank or "none", summary(m.query)] for m in misses
    ]


def _method(study: RetrievalStudy) -> str:
    settings, first, last = study.settings, study.tested[0].filed, study.tested[-1].filed
    period = f", filed {to_date(first)} to {to_date(last)}," if first else ""
    return (
        f"The rankers were tuned on {study.tuning_queries:,} duplicates"
        + f" filed since {to_date(settings.since)}" * (settings.since is not None)
        + f". The next {len(study.tested):,}{period} were each ranked as filed"
        + ", by the summary alone" * settings.summary_only
        + f", against the tracker as it stood then. Seed {settings.seed}."
    )


def _differences(study: RetrievalStudy) -> Table:
    rows = [
        [
            f"{ranker_label(pair.ranker)} − {ranker_label(pair.baseline)}",
            *(signed(pair.metrics[m].value, pair.metrics[m].interval) for m in ("recall@10", "map")),
            f"{pair.wins}/{pair.ties}/{pair.losses}",
        ]
        for pair in study.differences
    ]
    return Table(
        "Paired differences, with 95% intervals", ["Rankers", "Recall@10", "MAP", "Won/tied/lost"], rows
    )


def _parts(by: str, parts: dict[str, Part], rankers: list[str]) -> Table:
    def cell(metrics: dict[str, float] | None) -> Cell:
        return f"{metrics['recall@10']:.2f}/{metrics['map']:.2f}" if metrics else None

    rows = [
        [label, part.queries, *(cell(part.rankers.get(r)) for r in rankers)] for label, part in parts.items()
    ]
    return Table(f"Recall@10/MAP by {by.lower()}", [by, "Queries", *map(ranker_label, rankers)], rows)
