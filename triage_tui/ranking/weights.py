"""A mirror's own weights. They are small, so they live in its database and change with one commit."""

from triage_tui.mirror.database import Mirror
from triage_tui.ranking.ranker import Ranker, Weights


def weights_in_use(mirror: Mirror, ranker: Ranker) -> Weights:
    """Weights that were fitted for another edition of the ranker give way to the shipped ones."""
    stored = mirror.meta(f"weights.{ranker.name}")
    weights: Weights = stored["weights"] if stored and stored["edition"] == ranker.edition else ranker.prior()
    return weights


def save_weights(mirror: Mirror, ranker: Ranker, weights: Weights) -> None:
    mirror.set_meta(f"weights.{ranker.name}", {"edition": ranker.edition, "weights": weights})
