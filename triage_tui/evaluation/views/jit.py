"""The before/after study, for people to read."""

from collections.abc import Iterator
from typing import NamedTuple

from triage_tui.documents.parts import Block, Box, BoxChart, Cell, Section, Table
from triage_tui.evaluation.chunks import Contrast
from triage_tui.evaluation.jit import JitStudy
from triage_tui.evaluation.statistics import SIGNIFICANCE, Comparison
from triage_tui.evaluation.views.wording import metric_label, p_value, ranker_label, signed
from triage_tui.times import to_date


class _Measure(NamedTuple):
    """`claim` is completed by one of the two `directions`; `unit` formats a median."""

    label: str
    title: str
    claim: str
    directions: tuple[str, str]
    unit: str
    logarithmic: bool = False


_CHARACTERISTICS = {
    "duplicate_ratio": _Measure(
        "Duplicate ratio",
        "Duplicates per report filed, by month",
        "The share of duplicates was {}",
        ("lower", "higher"),
        "{:.1%}",
    ),
    "identification_delay": _Measure(
        "Delay (days)",
        "Days until identified (log scale)",
        "Duplicates were identified {}",
        ("sooner", "later"),
        "{:.1f} days",
        logarithmic=True,
    ),
    "comments": _Measure(
        "Comments", "Comments until identified", "Duplicates needed {} comments", ("fewer", "more"), "{:g}"
    ),
    "textual_similarity": _Measure(
        "Similarity",
        "Trigram similarity to the master",
        "Duplicates were {} like their masters",
        ("less", "more"),
        "{:.2f}",
    ),
}


def characteristics_section(study: JitStudy) -> Section:
    sides = study.sides
    compared = [(_CHARACTERISTICS[name], comparison) for name, comparison in study.characteristics.items()]
    rows = [
        [measure.label, f"{c.before.n}/{c.after.n}", *_test_cells(c), c.magnitude] for measure, c in compared
    ]
    blocks: list[Block] = [
        f"Reports filed before {to_date(sides.activated)} are compared with those filed from"
        f" {to_date(sides.buffer_ends)} on, after a buffer of {study.settings.buffer_months} months.",
        Table("", ["Median of", "Values", "Before", "After", "p", "Cliff's δ", "Effect"], rows),
        *(_finding(measure, comparison) for measure, comparison in compared),
        "Boxes span the middle half, and whiskers the 5th to 95th percentile."
        f" The p-values come from a two-sided Mann-Whitney U test, read at p < {SIGNIFICANCE}."
        " Cliff's delta is positive when the values after are larger.",
        *study.notes,
    ]
    return Section("Duplicates before and after the change", blocks)


def performance_section(study: JitStudy) -> Section:
    title = "Rankers before and after the change"
    if not study.performance:
        return Section(title, study.ranker_notes)
    contrasts = list(_contrasts(study))
    tests = [[measure.label, *_test_cells(c.chunks), c.chunks.magnitude] for measure, c in contrasts]
    changes = [[measure.label, signed(c.change, c.interval)] for measure, c in contrasts]
    used: list[list[Cell]] = [
        [side, use.used, use.distinct, "{}–{}".format(*use.tuning_queries), "{}–{}".format(*use.test_queries)]
        for side, use in study.chunks.items()
    ]
    blocks: list[Block] = [
        Table("", ["Median over chunks", "Before", "After", "p", "Cliff's δ", "Effect"], tests),
        *study.ranker_notes,
        Table(
            f"One-year chunks (seed {study.settings.seed})",
            ["Side", "Used", "Distinct", "Tuning queries", "Test queries"],
            used,
        ),
        Table("With each tested query counted once", ["Measure", "After − before (95% interval)"], changes),
        *(_finding(measure, c.chunks, _second_opinion(c)) for measure, c in contrasts),
    ]
    return Section(title, blocks)


def _contrasts(study: JitStudy) -> Iterator[tuple[_Measure, Contrast]]:
    for ranker, metrics in study.performance.items():
        for metric, contrast in metrics.items():
            label = f"{ranker_label(ranker)} {metric_label(metric)}"
            yield _Measure(label, label, f"{label} was {{}}", ("lower", "higher"), "{:.2f}"), contrast
    for pair, metrics in study.relative_improvement.items():
        rankers = " over ".join(map(ranker_label, pair.split("_over_")))
        for metric, contrast in metrics.items():
            label, claim = (
                f"{rankers}, {metric_label(metric)}",
                f"The gain of {rankers} in {metric_label(metric)} was {{}}",
            )
            yield (
                _Measure(label, f"Relative gain of {label}", claim, ("smaller", "larger"), "{:.1%}"),
                contrast,
            )


def _test_cells(comparison: Comparison) -> list[Cell]:
    return [
        comparison.before.median,
        comparison.after.median,
        p_value(comparison.p),
        signed(comparison.cliffs_delta),
    ]


def _sentence(measure: _Measure, comparison: Comparison) -> str:
    if comparison.cliffs_delta is None:
        return f"{measure.label}: not compared. {comparison.missing}"
    medians = " to ".join(measure.unit.format(side.median) for side in (comparison.before, comparison.after))
    if not comparison.significant:
        doubt = f"chance could explain this {comparison.magnitude} effect"
        return f"{measure.label}: no clear change (median {medians}); {doubt}."
    claim = measure.claim.format(measure.directions[comparison.cliffs_delta > 0])
    return f"{claim} after the change (median {medians}): a {comparison.magnitude} effect."


def _second_opinion(contrast: Contrast) -> str:
    if not contrast.interval:
        return ""
    low, high = contrast.interval
    if not contrast.chunks.significant:
        shown = "a rise" if low > 0 else "a fall" if high < 0 else ""
        return shown and f" Yet resampling the queries shows {shown}."
    agrees = low > 0 if (contrast.chunks.cliffs_delta or 0) > 0 else high < 0
    return " Resampling the queries agrees." if agrees else " Resampling the queries does not confirm it."


def _finding(measure: _Measure, comparison: Comparison, second_opinion: str = "") -> Block:
    sides = {"before": comparison.before, "after": comparison.after}
    boxes = [Box(f"{name} (n={side.n})", side.marks) for name, side in sides.items() if side.n]
    sentence = _sentence(measure, comparison) + second_opinion
    return BoxChart(measure.title, boxes, sentence, measure.logarithmic) if boxes else sentence
