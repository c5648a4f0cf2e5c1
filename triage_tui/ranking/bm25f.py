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
    # The field's length over its mean.
    length: Floats


def matches_of(overlap: Overlap, mean_lengths: Floats) -> Matches:
    asked = overlap.asked
    in_report = np.array([overlap.found["summary"], overlap.found["description"]], np.float32)
    in_query = np.array([asked["summary"], asked["description"]], np.float32).take(overlap.term, axis=1)
    # An empty field holds no term, but with b = 1 its length would divide by zero.
    lengths = (
        (np.maximum(overlap.lengths, 1) / mean_lengths[:, None])
        .astype(np.float32)
        .take(overlap.owner, axis=1)
    )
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
    over_d, over_q = 1 / (K1 + tf_d), 1 / (k3 + tf_q)
    shared = by_score.take(matches.owner) * matches.idf * over_d * over_q
    by_tf_d = shared * over_d * tf_q * (K1 * (k3 + 1))
    by_query_part = shared * over_q * tf_d
    normalised = matches.in_report / norms
    by_w = normalised @ by_tf_d + matches.in_query @ by_query_part * (k3 + 1) * k3
    by_b = np.array(parameters[:2]) * ((normalised * (1 - matches.length) / norms) @ by_tf_d)
    return np.array([*by_w, *by_b, by_query_part @ (tf_q * (tf_q - 1))])


def _frequencies(matches: Matches, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
    w_summary, w_description = parameters[:2]
    b = np.array(parameters[2:4], np.float32)[:, None]
    norms = b * matches.length + (1 - b)
    in_report, in_query = matches.in_report / norms, matches.in_query
    tf_d = w_summary * in_report[0] + w_description * in_report[1]
    return norms, tf_d, w_summary * in_query[0] + w_description * in_query[1]
