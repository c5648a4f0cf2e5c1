import math
from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from triage_tui.model import Crash, Trace
from triage_tui.traces import hmm
from triage_tui.traces.alignment import Pool, Settings, align
from triage_tui.traces.baum_welch import best_of_starts, fit_group, improved
from triage_tui.traces.crash_graph import CrashGraphs
from triage_tui.traces.encoding import encode, shares
from triage_tui.traces.stacks import MAX_STACK, stack_of

LETTERS = "abcdefgh"
words = st.text(LETTERS, min_size=1, max_size=12)


def frequency(frames):
    return frames % 40 + 1


def background(stack):
    return hmm.background_of(stack, frequency, 500)


def pool_of(stacks, **options):
    frames = encode(frame for stack in stacks for frame in stack)
    return Pool(frames, np.array([len(stack) for stack in stacks]), frequency, 500, **options)


def stack(*frames, dialect="gdb", source="description"):
    return stack_of(Crash((Trace(frames, dialect),), source))


def plain_alignment(left, right, settings):
    def weights(frames):
        idf = -np.log(shares(encode(frames), frequency, 500))
        return {
            (frame, frames[:place].count(frame)): (
                place,
                idf[place] ** settings.rarity / (place + 1) ** settings.depth,
            )
            for place, frame in enumerate(frames)
        }

    ours, theirs = weights(left), weights(right)
    earned = sum(
        (ours[key][1] + theirs[key][1])
        * (1 + math.exp(-settings.shift * abs(ours[key][0] - theirs[key][0])))
        / 2
        for key in ours.keys() & theirs.keys()
    )
    return earned / sum(weight for _, weight in [*ours.values(), *theirs.values()])


def plain_cosine(left, right):
    idf = -np.log(shares(encode(LETTERS), frequency, 500))
    ours, theirs = (
        idf * [1 + math.log(frames.count(letter)) if letter in frames else 0 for letter in LETTERS]
        for frames in (left, right)
    )
    return ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)


@given(words, st.lists(words, min_size=1, max_size=6))
def test_batched_scores_agree_with_the_formulas(query, stacks):
    settings = Settings(0.8, 2, 0.3)
    scores = pool_of(stacks, settings=settings).score(encode(query))
    assert scores.alignment == pytest.approx([plain_alignment(query, other, settings) for other in stacks])
    assert scores.cosine == pytest.approx([plain_cosine(query, other) for other in stacks])


def test_empty_stacks_and_pools_score_nothing():
    assert pool_of(["", "ab", ""]).score(encode("ab")).alignment == pytest.approx([0, 1, 0])
    assert pool_of([]).score(encode("ab")).alignment.tolist() == []
    assert pool_of(["ab"]).score(encode("")).alignment.tolist() == [0]


def test_handlers_and_main_loops_do_not_make_crashes_alike():
    def aborted(*cause):
        handler = ("write_dump", "_sigtramp", "__GI_raise", "abort", "g_assertion_message")
        return stack(*handler, *cause, "g_main_loop_run", "main", "__libc_start_main", "_start")

    others = [aborted("glaze", "dip"), stack("heat", "fire"), aborted()]
    unrelated, same_cause, _ = pool_of(others).score(encode(aborted("heat", "fire"))).alignment
    assert unrelated < 0.01 < 0.99 < same_cause
    assert pool_of(others).score(encode(aborted())).alignment.max() < 0.1


def test_a_signature_matches_itself_and_the_stacks_that_it_tops():
    signature, deep = stack("heat", source="signature"), [f"caller{depth}" for depth in range(40)]
    others = [signature, ["heat", *deep], ["glaze", "dip", "heat"], stack("cool", source="signature")]
    same, topped, buried, other = pool_of(others).score(encode(signature)).alignment
    assert 1 > same > topped > 0.6 > 0.3 > buried > 0.01 > other
    assert pool_of(others).score(encode(others[1])).alignment[0] == pytest.approx(topped, abs=0.01)


def test_a_signature_of_boilerplate_still_finds_its_like():
    signatures = [stack("abort", source="signature"), stack("raise", source="signature")]
    assert pool_of(signatures).score(encode(signatures[0])).alignment == pytest.approx([0.8, 0], abs=0.01)


def test_clean_up_for_matching():
    assert stack("IA__g_free", "walk", "walk", "walk.isra.0", "trim") == ["g_free", "walk", "trim"]
    assert stack("A+<Run>d__12.MoveNext", "A:Stop") == stack("A/<Run>d__7.MoveNext", "A.Stop")
    assert len(stack(*map(str, range(300)))) == MAX_STACK
    chain = (Trace(("outer",), "java"), Trace(("idle",), "java", '"pool-1" tid'), Trace(("root",), "java"))
    assert stack_of(Crash(chain)) == ["root", "outer"]
    assert stack_of(Crash((Trace(("crashed",), "gdb"), Trace(("idle",), "gdb")))) == ["crashed"]


@given(words, words)
def test_a_diff_keeps_both_stacks_in_order(left, right):
    rows = align(left, right)
    assert "".join(row.left or "" for row in rows) == left
    assert "".join(row.right or "" for row in rows) == right


def test_a_diff_pairs_shared_frames():
    assert align("abd", "abcd") == [("a", "a"), ("b", "b"), (None, "c"), ("d", "d")]


def test_crash_graph_divides_shared_calls_by_the_smaller_graph():
    graphs = CrashGraphs([[encode("abc"), encode("cde")], [encode("ab")], [encode("ba")], [encode("a")]])
    assert graphs.scores(encode("abcx")) == pytest.approx([2 / 3, 1, 0, 0])


@pytest.fixture(scope="module")
def models():
    groups = (["abcd", "abce", "abd", "aabcd"], ["fgh", "fgha", "gh", "ffgh"], ["a", "b", "c", "h"])
    return [fit_group(list(map(encode, group)), background, states=3, starts=2) for group in groups]


def smoothed(model, chances, smoothing=hmm.DEFAULT_SMOOTHING):
    """The same model in hmmlearn, over all the letters."""
    rows = dict(zip(model.alphabet.tolist(), model.emissions, strict=True))
    own = np.array([rows.get(frame, np.zeros(3)) for frame in encode(LETTERS).tolist()])
    peer = CategoricalHMM(3)
    peer.startprob_ = (1 - smoothing.uniform) * model.start + smoothing.uniform / 3
    peer.transmat_ = (1 - smoothing.uniform) * model.transitions + smoothing.uniform / 3
    peer.emissionprob_ = (1 - smoothing.background) * own.T + smoothing.background * chances
    return peer


CHANCES = np.arange(1, 9) / 36


@given(st.lists(st.integers(0, 7), min_size=1, max_size=100))
def test_the_batched_forward_pass_agrees_with_hmmlearn(models, symbols):
    ratios = hmm.Batch(models).log_ratios(encode(LETTERS)[symbols], CHANCES[symbols])
    expected = [smoothed(model, CHANCES).score(np.array(symbols)[:, None]) for model in models]
    assert ratios.sum(axis=0) + np.log(CHANCES[symbols]).sum() == pytest.approx(expected, rel=1e-9)


def test_the_forward_pass_agrees_with_summing_over_every_path(models):
    symbols, peer = [0, 1, 6, 3], smoothed(models[0], CHANCES)
    total = sum(
        peer.startprob_[path[0]]
        * peer.transmat_[path[:-1], path[1:]].prod()
        * peer.emissionprob_[path, symbols].prod()
        for path in product(range(3), repeat=4)
    )
    ratios = hmm.Batch(models[:1]).log_ratios(encode(LETTERS)[symbols], CHANCES[symbols])
    assert np.exp(ratios.sum()) * CHANCES[symbols].prod() == pytest.approx(total)


def test_a_stack_with_new_frames_still_finds_its_group(models):
    query = encode("abxcd")
    scores = hmm.Batch(models).scores(query, background(query))
    assert np.isfinite(scores).all()
    assert scores.argmax() == 0


def test_counts_score_as_a_fitted_model_of_one_state():
    stacks, query = [encode("abca"), encode("abd")], encode("abxa")
    alphabet = np.unique(np.concatenate(stacks))
    model = improved(hmm.Model(alphabet, np.ones(1), np.ones((1, 1)), np.full((4, 1), 0.25)), stacks)
    counted = hmm.one_state_scores(query, background(query), np.concatenate(stacks), np.array([7]))
    assert counted == pytest.approx(hmm.Batch([model]).scores(query, background(query)), rel=1e-4)


def test_more_starts_explain_the_held_out_stacks_better():
    training, held_out = [encode(word) for word in ("abcdef", "abdcef", "fedcba")], encode("abcdfe")

    def likelihood(starts):
        model = best_of_starts(training, [held_out], background, 4, starts, np.random.default_rng(0))
        return hmm.Batch([model]).log_ratios(held_out, background(held_out)).sum()

    assert likelihood(8) > likelihood(1)
