"""Fit one group's HMM with hmmlearn. Importing that takes over a second, so queries never come here."""

import logging
from collections.abc import Sequence

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from triage_tui.traces.encoding import Encoded, Frequency
from triage_tui.traces.hmm import Batch, Model

ROUNDS = 10

# Without a prior, a state that no trace visits is left with a row of zeros.
_PRIOR = 1 + 1e-6
_HELD_OUT_SHARE = 0.25

# It warns of more parameters than data, which holds for nearly every group and is why we smooth.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def fit_group(stacks: Sequence[Encoded], background: Frequency, states: int, starts: int) -> Model:
    """Choose a start on the last quarter of `stacks`, then carry on from it with all of them."""
    kept = len(stacks) - max(1, int(len(stacks) * _HELD_OUT_SHARE))
    best = best_of_starts(stacks[:kept], stacks[kept:], background, states, starts, np.random.default_rng(0))
    alphabet = np.unique(np.concatenate(stacks))
    # Functions that only the held-out stacks have need some probability to grow from.
    emissions = np.full((len(alphabet), states), 0.1 / len(alphabet))
    emissions[np.searchsorted(alphabet, best.alphabet)] += best.emissions
    transitions = 0.9 * best.transitions + 0.1 / states
    start = 0.9 * best.start + 0.1 / states
    return improved(Model(alphabet, start, transitions, emissions / emissions.sum(axis=0)), stacks)


def best_of_starts(
    training: Sequence[Encoded],
    held_out: Sequence[Encoded],
    background: Frequency,
    states: int,
    starts: int,
    random: np.random.Generator,
) -> Model:
    """The fit, from several random starts, under which the held-out stacks are likeliest."""
    alphabet = np.unique(np.concatenate(training))
    models = [improved(_random_model(alphabet, states, random), training) for _ in range(starts)]
    batch = Batch(models)
    likelihoods = [batch.log_ratios(stack, background(stack)).sum(axis=0) for stack in held_out]
    return models[int(np.sum(likelihoods, axis=0).argmax())]


def improved(model: Model, stacks: Sequence[Encoded]) -> Model:
    """Baum-Welch over the group's own alphabet, which is far quicker than over the tracker's."""
    fitter = CategoricalHMM(
        len(model.start),
        startprob_prior=_PRIOR,
        transmat_prior=_PRIOR,
        emissionprob_prior=_PRIOR,
        n_features=len(model.alphabet),
        n_iter=ROUNDS,
        init_params="",
        implementation="scaling",
    )
    fitter.startprob_, fitter.transmat_ = model.start, model.transitions
    fitter.emissionprob_ = model.emissions.T
    symbols = np.searchsorted(model.alphabet, np.concatenate(stacks))
    fitter.fit(symbols[:, None], [len(stack) for stack in stacks])
    return Model(model.alphabet, fitter.startprob_, fitter.transmat_, fitter.emissionprob_.T)


def _random_model(alphabet: Encoded, states: int, random: np.random.Generator) -> Model:
    start = random.dirichlet(np.ones(states))
    transitions = random.dirichlet(np.ones(states), states)
    return Model(alphabet, start, transitions, random.dirichlet(np.ones(len(alphabet)), states).T)
