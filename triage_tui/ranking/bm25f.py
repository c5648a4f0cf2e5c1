"""BM25F with query term weights (Sun, Lo, Khoo and Jiang, ASE 2011), in the paper's symbols.

Saturation comes after the fields are summed, which tantivy's per-field BM25 cannot do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage_tui.ranking.overlap import Floats, Overlap

K1 = 2.0


class Parameters(NamedTuple):
    """The defaults are the published starting values."""

    w_summary: float = 3.0
    w_description: float = 1.0
    b_summary: float = 0.5
    b_description: float = 1.0
    k3: float = 0.0


class Matches(NamedTuple):
    """A column for each term that a report shares with the query. Rows are summary and description."""

    owner: NDArray[np.intp]
    idf: Floats
    in_report: Floats
    in_query: Floats
    # The field's length over its mean, or 1 where the term is not in that field.
    length: Floats


def matches_of(overlap: Overlap, mean_lengths: Floats) -> Matches:
    asked = overlap.asked
    in_report = np.array([overlap.found["summary"], overlap.found["description"]], np.float32)
    in_query = np.array([asked["summary"], asked["description"]], np.float32).take(overlap.term, axis=1)
    lengths = (overlap.lengths / mean_lengths[:, None]).astype(np.float32).take(overlap.owner, axis=1)
    lengths[in_report == 0] = 1
    return Matches(overlap.owner, overlap.idf[overlap.term], in_report, in_query, lengths)


def term_scores(matches: Matches, parameters: Parameters) -> Floats:
    _, tf_d, tf_q = _frequencies(matches, parameters)
    k3 = parameters.k3
    return matches.idf * tf_d / (K1 + tf_d) * (k3 + 1) * tf_q / (k3 + tf_q)


def scores(matches: Matches, parameters: Parameters, reports: int) -> Floats:
    return np.bincount(matches.owner, term_scores(matches, parameters), reports).astype(float, copy=False)


def gradient(matches: Matches, parameters: Parameters, by_score: Floats) -> Floats:
    """A loss's slope along each parameter, given its slope along each report's score."""
    norms, tf_d, tf_q = _frequencies(matches, parameters)
    k3 = parameters.k3
    outer = by_score[matches.owner] * matches.idf
    in_report = outer * tf_d / (K1 + tf_d)
    by_tf_d = outer * (k3 + 1) * tf_q / (k3 + tf_q) * K1 / (K1 + tf_d) ** 2
    by_tf_q = in_report * (k3 + 1) * k3 / (k3 + tf_q) ** 2
    normalised = matches.in_report / norms
    by_w = normalised @ by_tf_d + matches.in_query @ by_tf_q
    by_b = np.array(parameters[:2]) * ((normalised * (1 - matches.length) / norms) @ by_tf_d)
    by_k3 = in_report @ (tf_q * (tf_q - 1) / (k3 + tf_q) ** 2)
    return np.array([*by_w, *by_b, by_k3])


def _frequencies(matches: Matches, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
    w, b = np.array(parameters[:2], np.float32), np.array(parameters[2:4], np.float32)[:, None]
    norms = 1 - b + b * matches.length
    return norms, w @ (matches.in_report / norms), w @ matches.in_query
