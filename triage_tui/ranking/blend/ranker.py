"""The blend as a ranker: features, network, confidence and reasons put together."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_hexdigest

from triage_tui.ranking import confidence
from triage_tui.ranking.blend import network, picking
from triage_tui.ranking.blend.comparison import Comparison
from triage_tui.ranking.blend.features import feature_table
from triage_tui.ranking.blend.network import Lesson, Network
from triage_tui.ranking.blend.reasons import reasons_for
from triage_tui.ranking.crashes.hmm import hmm_scores
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.ranker import Detail, Example, Ranker, Weights, split_by_time
from triage_tui.ranking.rep import Bm25f, Rep
from triage_tui.ranking.weights import weights_in_use

SHIPPED = Path(__file__).with_name("shipped.json")
_CALIBRATING_PULL = 300.0


class Evidence(NamedTuple):
    table: NDArray[np.float32]
    context: confidence.Context
    comparison: Comparison | None = None


class Blend(Ranker[Evidence]):
    name = "blend"
    columns = ("timeline", "words", "lines", "grams", "pairs", "replies")
    is_trainable = True
    has_confidence = True

    @cached_property
    def edition(self) -> str:  # type: ignore[override]
        return xxh32_hexdigest(SHIPPED.read_bytes())

    def prior(self) -> Weights:
        return _shipped()

    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        return picking.pick(probe, limit)

    def evidence(self, pool: Pool) -> Evidence:
        comparison = Comparison(pool)
        return Evidence(
            feature_table(comparison), confidence.context_of(pool, comparison.likeness), comparison
        )

    def kept(self, evidence: Evidence) -> Evidence:
        return evidence._replace(comparison=None)

    def score(self, evidence: Evidence, weights: Weights) -> Floats:
        return Network.of(weights).scores(evidence.table)

    def confidences(self, evidence: Evidence, scores: Floats, weights: Weights) -> Floats:
        inputs = _inputs(Network.of(weights), evidence, scores)
        return confidence.confidences(
            inputs, scores, evidence.context.base_odds, np.array(weights["confidence"])
        )

    def details(self, pool: Pool, evidence: Evidence, weights: Weights, places: list[int]) -> list[Detail]:
        comparison = evidence.comparison
        assert comparison
        reasons = reasons_for(comparison, places, Network.of(weights).contributions(evidence.table, places))
        opinions = _second_opinions(comparison, places)
        return [
            Detail(pool.ids[comparison.best_rows[place]], why, scores)
            for place, why, scores in zip(places, reasons, opinions, strict=True)
        ]

    def fit(self, examples: Sequence[Example]) -> Weights:
        lessons = lessons_of(examples)
        return self.prior() | (
            network.adapted(Network.of(self.prior()), lessons).weights() if lessons else {}
        )

    def calibrated(self, weights: Weights, examples: Sequence[Example]) -> Weights:
        earlier, latest = (judged_pools(Network.of(weights), part) for part in split_by_time(examples))
        if not (earlier and latest) or all(example.is_duplicate for example in examples):
            return weights
        shipped, held_out_loss = np.array(weights["confidence"]), confidence.loss_of(latest)
        if held_out_loss(confidence.fit(earlier, shipped, _CALIBRATING_PULL))[0] >= held_out_loss(shipped)[0]:
            return weights
        return weights | {
            "confidence": confidence.fit(earlier + latest, shipped, _CALIBRATING_PULL).round(5).tolist()
        }


def lessons_of(examples: Iterable[Example]) -> list[Lesson]:
    return [(example.evidence.table, example.right) for example in examples if example.right.any()]


def judged_pools(scorer: Network, examples: Iterable[Example]) -> list[confidence.Judged]:
    pools = []
    for example in examples:
        if evidence := example.evidence:
            scores = scorer.scores(evidence.table)
            judged = confidence.Judged(
                inputs=_inputs(scorer, evidence, scores),
                base_odds=evidence.context.base_odds,
                share=confidence.shares_of(scores).max(),
                has_right=bool(example.right.any()),
                is_right=example.right[scores.argmax()],
                weight=example.weight,
            )
            pools.append(judged)
    return pools


@cache
def _shipped() -> Weights:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Weights)


def _inputs(scorer: Network, evidence: Evidence, scores: Floats) -> Floats:
    return confidence.inputs_of(
        scorer.standardised(evidence.table[scores.argmax()]), scores, evidence.context
    )


def _second_opinions(comparison: Comparison, places: list[int]) -> list[dict[str, float]]:
    """What the other rankers make of the same groups. A trace score is given only where stacks compare."""
    pool = comparison.pool
    columns = {
        ranker.name: ranker.score(ranker.evidence(pool), weights_in_use(pool.probe.mirror, ranker))[places]
        for ranker in (Bm25f(), Rep())
    }
    aligned = comparison.best(comparison.stacks.alignment)[places]
    columns["trace"] = np.where(aligned > 0, aligned, np.nan)
    columns["hmm"] = hmm_scores(pool, places)
    rows = np.array(list(columns.values())).T.tolist()
    return [
        {name: score for name, score in zip(columns, row, strict=True) if np.isfinite(score)} for row in rows
    ]
