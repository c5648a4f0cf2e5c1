"""Refit the blend's shipped weights, or measure what each topic of features is worth.

    python -m tools.refit --tracker MIRROR... --crashes MIRROR... [--ablate]

Only the first 70% of each mirror's duplicates are read, so the rest stay a fair test. Embed the trackers
first (`triage embed`), or the weights will ignore meaning.
"""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.common import print_table
from triage_tui.evaluation.calibration import Suggestion, calibrate
from triage_tui.mirror.database import Mirror
from triage_tui.model import Report
from triage_tui.ranking import confidence
from triage_tui.ranking.blend.features import FEATURES, Topic
from triage_tui.ranking.blend.network import Network, from_scratch
from triage_tui.ranking.blend.ranker import SHIPPED, Blend, judged_pools, lessons_of
from triage_tui.ranking.examples import duplicate_cases, gather, original_cases, outcome, summary_only
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.query import Query
from triage_tui.ranking.ranker import Example, Weights

TRAINING_SHARE = 0.7
ORIGINALS = 2500
CRASH_DUPLICATES = 500
DRAFT_SHARE = 0.15
CONFIDENCE_PULL = 80.0


class Training(msgspec.Struct):
    """One mirror's examples. Drafts are some of the same reports without their fields."""

    duplicates: list[Example]
    originals: list[Example] = []
    drafts: list[Example] = []


def without_fields(report: Report) -> Query:
    filed = Query.as_filed(report)
    bare = Report(
        id=report.id, summary=filed.report.summary, created=report.created, comments=filed.report.comments
    )
    return Query(bare, filed.moment)


def read_training(home: Path, *, is_tracker: bool) -> Training:
    """Crash sets have no summaries and far more duplicates than a tracker, so they only teach ranking."""
    finder = Finder(Mirror(home), wait=True)
    cases = duplicate_cases(finder.mirror)
    cases = cases[: int(len(cases) * TRAINING_SHARE)]
    if not is_tracker:
        return Training(list(gather(finder, Blend(), cases[-CRASH_DUPLICATES:])))
    originals = original_cases(finder.mirror, cases, ORIGINALS)
    training = Training(list(gather(finder, Blend(), cases)), list(gather(finder, Blend(), originals)))
    asks: Sequence[Callable[[Report], Query]] = (summary_only, without_fields)
    for seed, ask in enumerate(asks):
        chance = random.Random(seed)
        some = [case for case in sorted(cases + originals) if chance.random() < DRAFT_SHARE]
        training.drafts += gather(finder, Blend(), some, ask)
    return training


def blanked(examples: Sequence[Example], topic: Topic | None) -> list[Example]:
    kept = np.array([declared.topic is not topic for declared in FEATURES], np.float32)
    return [
        example._replace(evidence=example.evidence._replace(table=example.evidence.table * kept))
        for example in examples
        if example.evidence
    ]


def fitted_confidence(pools: Sequence[confidence.Judged]) -> Floats:
    return confidence.fit(pools, np.zeros(len(pools[0].inputs)), CONFIDENCE_PULL)


def fitted_weights(trainings: Sequence[Training]) -> Weights:
    """Every example is seen with and without embeddings, so one model serves both installs."""
    ranked = [example for training in trainings for example in training.duplicates + training.drafts]
    network = from_scratch(lessons_of(ranked + blanked(ranked, Topic.MEANING)))
    judged = [e for t in trainings if t.originals for e in t.duplicates + t.originals + t.drafts]
    pools = judged_pools(network, judged) + judged_pools(network, blanked(judged, Topic.MEANING))
    names = [declared.name for declared in FEATURES]
    return {"features": names, **network.weights(), "confidence": fitted_confidence(pools).round(5).tolist()}


def accuracy(network: Network, examples: Sequence[Example]) -> tuple[float, float, float]:
    """Recall@10, MAP, and the softmax loss, which shows smaller effects than those two can."""
    ranks, losses = np.full(len(examples), np.inf), []
    for place, example in enumerate(examples):
        if example.right.any():
            scores = network.scores(example.evidence.table)
            ranks[place] = 1 + (scores[~example.right] >= scores[example.right].max()).sum()
            losses.append(-np.log(confidence.shares_of(scores)[example.right].sum()))
    return float((ranks <= 10).mean()), float((1 / ranks).mean()), float(np.mean(losses))


def caught(network: Network, model: Floats, examples: Sequence[Example]) -> float:
    """The share of duplicates that are the top candidate of the surest tenth of reports."""
    weights = network.weights() | {"confidence": model}
    outcomes = ((outcome(Blend(), example, weights), example.weight) for example in examples)
    suggestions = [Suggestion(shown.confidence, shown.rank == 1, weight) for shown, weight in outcomes]
    cuts = calibrate(suggestions, sum(example.is_duplicate for example in examples)).precision_coverage
    return min(cuts, key=lambda cut: abs(cut.checked - 0.1)).coverage


def split_in_time(training: Training, topic: Topic | None) -> tuple[list[Example], list[Example]]:
    """Without the topic: the period of the first two thirds of the duplicates, and the rest."""
    cut = training.duplicates[len(training.duplicates) * 2 // 3].filed
    examples = blanked(training.duplicates + training.originals, topic)
    return [e for e in examples if e.filed < cut], [e for e in examples if e.filed >= cut]


def ablate(trainings: Sequence[Training]) -> None:
    """Linear models, fitted on the first two thirds of each training period and judged on the rest."""
    rows = []
    for topic in (None, *(topic for topic in Topic if topic is not Topic.QUERY)):
        parts = [split_in_time(training, topic) for training in trainings]
        network = from_scratch(lessons_of(e for earlier, _ in parts for e in earlier), networks=0)
        ranking = [accuracy(network, [e for e in later if e.is_duplicate]) for _, later in parts]
        trackers = [part for part, training in zip(parts, trainings, strict=True) if training.originals]
        model = fitted_confidence(judged_pools(network, (e for earlier, _ in trackers for e in earlier)))
        share = np.mean([caught(network, model, later) for _, later in trackers])
        rows.append([topic.name.lower() if topic else "nothing", *np.round([*np.mean(ranking, 0), share], 3)])
    print_table(["Without", "Recall@10", "MAP", "Loss", "Caught"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tracker", type=Path, nargs="+", required=True)
    parser.add_argument("--crashes", type=Path, nargs="*", default=[])
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    trainings = [read_training(home, is_tracker=True) for home in arguments.tracker]
    trainings += [read_training(home, is_tracker=False) for home in arguments.crashes]
    if arguments.ablate:
        ablate(trainings)
    else:
        SHIPPED.write_text(json.dumps(fitted_weights(trainings), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
