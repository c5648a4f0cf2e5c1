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
from triage_tui.mirror.database import Mirror
from triage_tui.model import Report
from triage_tui.ranking import confidence
from triage_tui.ranking.blend.features import FEATURES, Topic
from triage_tui.ranking.blend.network import Network, from_scratch
from triage_tui.ranking.blend.ranker import SHIPPED, Blend, judged_pools, lessons_of
from triage_tui.ranking.examples import duplicate_cases, gather, original_cases, summary_only
from triage_tui.ranking.finder import Finder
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


def blanked(examples: Sequence[Example], topic: Topic) -> list[Example]:
    kept = np.array([declared.topic is not topic for declared in FEATURES], np.float32)
    return [
        example._replace(evidence=example.evidence._replace(table=example.evidence.table * kept))
        for example in examples
        if example.evidence
    ]


def fitted_weights(trainings: Sequence[Training]) -> Weights:
    """Every example is seen with and without embeddings, so one model serves both installs."""
    ranked = [example for training in trainings for example in training.duplicates + training.drafts]
    network = from_scratch(lessons_of(ranked + blanked(ranked, Topic.MEANING)))
    judged = [e for t in trainings if t.originals for e in t.duplicates + t.originals + t.drafts]
    pools = judged_pools(network, judged) + judged_pools(network, blanked(judged, Topic.MEANING))
    model = confidence.fit(pools, np.zeros(len(pools[0].inputs)), CONFIDENCE_PULL)
    names = [declared.name for declared in FEATURES]
    return {"features": names, **network.weights(), "confidence": model.round(5).tolist()}


def accuracy(network: Network, examples: Sequence[Example]) -> tuple[float, float, float]:
    """Recall@10, MAP, and the softmax loss, which shows smaller effects than those two can."""
    ranks, losses = np.full(len(examples), np.inf), []
    for place, example in enumerate(examples):
        if example.right.any():
            scores = network.scores(example.evidence.table)
            ranks[place] = 1 + (scores[~example.right] >= scores[example.right].max()).sum()
            losses.append(-np.log(confidence.shares_of(scores)[example.right].sum()))
    return float((ranks <= 10).mean()), float((1 / ranks).mean()), float(np.mean(losses))


def ablate(trainings: Sequence[Training]) -> None:
    """Linear models, fitted on the first two thirds of each training period and judged on the rest."""
    rows = []
    for topic in (Topic.QUERY, *(topic for topic in Topic if topic is not Topic.QUERY)):
        parts = [blanked(training.duplicates, topic) for training in trainings]
        network = from_scratch(
            lessons_of(e for part in parts for e in part[: len(part) * 2 // 3]), networks=0
        )
        figures = np.mean([accuracy(network, part[len(part) * 2 // 3 :]) for part in parts], axis=0)
        # What is the same for a whole pool cannot move a linear model.
        rows.append(["nothing" if topic is Topic.QUERY else topic.name.lower(), *figures.round(3)])
    print_table(["Without", "Recall@10", "MAP", "Loss"], rows)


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
