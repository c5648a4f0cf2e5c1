"""REP (Sun et al., ASE 2011), and BM25F as the special case that has only its first feature."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking import bm25f
from triage_tui.ranking.bm25f import Matches, Parameters
from triage_tui.ranking.listwise import list_starts, minimise, softmax_loss
from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe
from triage_tui.ranking.ranker import Detail, Example, Ranker, Weights, best_first
from triage_tui.ranking.timeline import MISSING
from triage_tui.ranking.wording import shared_words_reasons

_FIELD_FEATURES = ("product", "component", "type", "priority", "version")
_PUBLISHED = {
    "words": 0.9,
    "pairs": 0.2,
    "product": 2.0,
    "component": 0.0,
    "type": 0.7,
    "priority": 0.0,
    "version": 0.0,
}
_PARAMETER_BOUNDS = [(0.01, 50), (0.01, 50), (0, 1), (0, 1), (0, 50)]
_POOL_WORDS = 20
_POOL_REPORTS = 110
# Tuning sees the right group beside the wrong ones that score best; the rest teach nothing.
_TUNING_GROUPS = 30


class Evidence(NamedTuple):
    """`fields` has a row for each report, and `starts` cuts the reports into groups."""

    texts: dict[str, Matches]
    fields: Floats
    starts: NDArray[np.intp]


def same(pool: Pool, field: str) -> NDArray[np.bool_]:
    """Two missing values are not equal."""
    label = pool.probe.labels[field]
    return np.equal(pool.states[field], label) & (label != MISSING)


def closeness(pool: Pool, field: str) -> Floats:
    """1 / (1 + distance) in the field's natural order, and 0 where either value is missing."""
    scale = pool.probe.index.scales[field]
    places = np.array([scale.get(label, np.inf) for label in pool.states[field].tolist()])
    return 1 / (1 + np.abs(places - scale.get(pool.probe.labels[field], -np.inf)))


class Rep(Ranker[Evidence]):
    name = "rep"
    views: tuple[str, ...] = ("words", "pairs")
    fields: tuple[str, ...] = _FIELD_FEATURES
    columns: tuple[str, ...] = ("timeline", "words", "pairs")
    is_trainable = True
    # The published values are only a start, and so few parameters vary less than a held-out MAP does.
    allowance = 0.02
    tunes_k3 = True

    def prior(self) -> Weights:
        features = {name: _PUBLISHED[name] for name in (*self.views, *self.fields)}
        return {"features": features, **{view: Parameters()._asdict() for view in self.views}}

    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        return probe.best(probe.word_clauses(_POOL_WORDS), max(_POOL_REPORTS, limit + limit // 10))

    def evidence(self, pool: Pool) -> Evidence:
        texts = {view: pool.matches(view) for view in self.views}
        fields = np.array([_field_feature(pool, field) for field in self.fields], np.float32)
        return Evidence(texts, fields.reshape(len(self.fields), len(pool.ids)).T, pool.starts)

    def report_scores(self, evidence: Evidence, weights: Weights) -> Floats:
        return self._features(evidence, weights) @ self._feature_weights(weights)

    def score(self, evidence: Evidence, weights: Weights) -> Floats:
        return np.maximum.reduceat(self.report_scores(evidence, weights), evidence.starts)

    def details(self, pool: Pool, evidence: Evidence, weights: Weights, places: list[int]) -> list[Detail]:
        scores = self.report_scores(evidence, weights)
        rows = [pool.best_row(place, scores) for place in places]
        by_word = bm25f.term_scores(evidence.texts["words"], Parameters(**weights["words"]))
        details = []
        for row, reasons in zip(rows, shared_words_reasons(pool, rows, by_word), strict=True):
            for field, value in zip(self.fields, evidence.fields[row].tolist(), strict=True):
                if (
                    value == 1
                    and weights["features"][field] > 0
                    and field in ("product", "component", "version")
                ):
                    reasons.append(f"same {field}")
            details.append(Detail(pool.ids[row], reasons, {self.name: float(scores[row])}))
        return details

    def fit(self, examples: Sequence[Example]) -> Weights:
        """Tunes feature weights and text parameters together, on a softmax over each query's pool."""
        solvable = [self._hardest(example) for example in examples if example.right.any()]
        if not solvable:
            return self.prior()
        joined = _joined([evidence for evidence, _, _ in solvable])
        right = np.concatenate([right for _, right, _ in solvable])
        sizes = [len(evidence.fields) for evidence, _, _ in solvable]
        starts = list_starts(sizes)
        sharpness = np.repeat([sharpness for _, _, sharpness in solvable], sizes)

        def loss(point: Floats) -> tuple[float, Floats]:
            weights = self._unpacked(point)
            features = self._features(joined, weights)
            value, slope = softmax_loss(features @ self._feature_weights(weights) * sharpness, right, starts)
            slope = slope * sharpness
            by_view = [
                weights["features"][view]
                * bm25f.gradient(joined.texts[view], Parameters(**weights[view]), slope.astype(np.float32))
                for view in self.views
            ]
            return value, np.concatenate([slope @ features, *by_view])

        start = np.concatenate([self._feature_weights(self.prior()), *[Parameters()] * len(self.views)])
        text_bounds = _PARAMETER_BOUNDS if self.tunes_k3 else [*_PARAMETER_BOUNDS[:-1], (0, 0)]
        bounds = [*[(0, None)] * (len(self.views) + len(self.fields)), *text_bounds * len(self.views)]
        return self._unpacked(minimise(loss, start, pull=0.1, bounds=bounds, rounds=40))

    def _hardest(self, example: Example) -> tuple[Evidence, NDArray[np.bool_], float]:
        """An example's telling reports, which are right, and a scale that evens out queries' lengths."""
        evidence: Evidence = example.evidence
        scores = self.score(evidence, self.prior())
        groups = example.right.copy()
        groups[best_first(scores)[:_TUNING_GROUPS]] = True
        sizes = np.diff(evidence.starts, append=len(evidence.fields))
        kept = groups.repeat(sizes)
        sharpness = 10 / max(float(np.median(scores[groups])), 1)
        return _subset(evidence, kept), example.right.repeat(sizes)[kept], sharpness

    def _features(self, evidence: Evidence, weights: Weights) -> Floats:
        reports = len(evidence.fields)
        texts = [
            bm25f.scores(evidence.texts[view], Parameters(**weights[view]), reports) for view in self.views
        ]
        return np.column_stack([*texts, evidence.fields[:, : len(self.fields)]])

    def _feature_weights(self, weights: Weights) -> Floats:
        return np.array([weights["features"][name] for name in (*self.views, *self.fields)])

    def _unpacked(self, point: Floats) -> Weights:
        names = (*self.views, *self.fields)
        parameters = point[len(names) :].reshape(len(self.views), -1).tolist()
        by_view = {view: Parameters(*row)._asdict() for view, row in zip(self.views, parameters, strict=True)}
        return {"features": dict(zip(names, point.tolist(), strict=False)), **by_view}


class Bm25f(Rep):
    name = "bm25f"
    views = columns = ("words",)
    fields = ()
    tunes_k3 = False
    learns_from = "rep"

    def prior(self) -> Weights:
        return super().prior() | {"features": {"words": 1.0}}


def _field_feature(pool: Pool, field: str) -> NDArray:
    if field in pool.probe.index.scales:
        return closeness(pool, field)
    if field == "type" and pool.probe.labels["type"] == MISSING:
        # Stock Bugzilla has no type, and the paper puts severity in its place.
        return same(pool, "severity")
    return same(pool, field)


def _subset(evidence: Evidence, kept: NDArray[np.bool_]) -> Evidence:
    new_place = kept.cumsum() - 1
    texts = {}
    for view, matches in evidence.texts.items():
        among = kept[matches.owner]
        texts[view] = Matches(
            new_place[matches.owner[among]], *(part.compress(among, axis=-1) for part in matches[1:])
        )
    return Evidence(texts, evidence.fields[kept], np.arange(kept.sum()))


def _joined(parts: list[Evidence]) -> Evidence:
    offsets = list_starts([len(part.fields) for part in parts])
    texts = {}
    for view in parts[0].texts:
        shifted = [
            part.texts[view]._replace(owner=part.texts[view].owner + offset)
            for part, offset in zip(parts, offsets, strict=True)
        ]
        texts[view] = Matches(*(np.concatenate(arrays, axis=-1) for arrays in zip(*shifted, strict=True)))
    fields = np.concatenate([part.fields for part in parts])
    return Evidence(texts, fields, np.arange(len(fields)))
