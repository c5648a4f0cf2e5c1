"""What every ranker provides. Evidence is gathered once, and can be scored under any weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.overlap import Floats
from triage_tui.ranking.pool import Pool
from triage_tui.ranking.probe import Probe

Weights = dict[str, Any]
Evidence = TypeVar("Evidence")
_HELD_OUT_SHARE = 0.25


class Example(NamedTuple):
    """A report as filed, its pool's groups by their `heads`, and which of them are `right`.

    A sampled original has no right group, and stands for `weight` reports.
    """

    report_id: int
    heads: NDArray[np.int64]
    right: NDArray[np.bool_]
    evidence: Any
    is_duplicate: bool = True
    weight: float = 1.0
    filed: int = 0


class Detail(NamedTuple):
    """Why a group is offered, and through which member."""

    matched: int
    reasons: list[str]
    scores: dict[str, float]


class Ranker(ABC, Generic[Evidence]):
    name: str
    # Changes whenever stored weights would no longer fit.
    edition = "1"
    # What `Pool` must load of each report.
    columns: tuple[str, ...] = ("timeline",)
    is_trainable = False
    # How far a fit to many duplicates may trail the prior's held-out MAP, and still be adopted.
    allowance = 0.0
    # A ranker with the same pool, whose evidence holds all of this one's.
    learns_from = ""
    has_confidence = False

    @abstractmethod
    def pick(self, probe: Probe, limit: int) -> Iterable[int]:
        """The reports worth scoring, when `limit` groups are wanted."""

    @abstractmethod
    def evidence(self, pool: Pool) -> Evidence:
        """All that scoring needs to know of a pool that is not empty."""

    @abstractmethod
    def score(self, evidence: Evidence, weights: Weights) -> Floats:
        """One score a group; minus infinity for a group that is not to be offered."""

    @abstractmethod
    def details(self, pool: Pool, evidence: Evidence, weights: Weights, places: list[int]) -> list[Detail]:
        """One for each group at `places`."""

    def confidences(self, evidence: Evidence, scores: Floats, weights: Weights) -> Floats | None:
        """For each group, the probability that the query duplicates it."""
        return None

    def kept(self, evidence: Evidence) -> Evidence:
        """The evidence without what only `details` needs, for an example that outlives its pool."""
        return evidence

    def prior(self) -> Weights:
        """The weights that serve until a mirror has its own."""
        return {}

    def fit(self, examples: Sequence[Example]) -> Weights:
        """Weights that put the right groups first. Originals among the examples are passed over."""
        return self.prior()

    def calibrated(self, weights: Weights, examples: Sequence[Example]) -> Weights:
        """The same ranking, with confidences fitted to duplicates and originals alike."""
        return weights


def best_first(scores: Floats) -> NDArray[np.intp]:
    """The places of the groups on offer. Ties go to the lower id."""
    order = np.argsort(-scores, kind="stable")
    return order[scores[order] > -np.inf]


def split_by_time(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """The earlier examples, to fit on, and the latest quarter, to judge the fit by."""
    ordered = sorted(examples, key=lambda example: (example.filed, example.report_id))
    earlier = int(len(ordered) * (1 - _HELD_OUT_SHARE))
    return ordered[:earlier], ordered[earlier:]
