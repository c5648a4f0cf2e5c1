"""Speed of finding and matching stack traces: `python -m benchmarks.traces`."""

import gzip
import json
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.common import data_file, p95, print_table, seconds, triage
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import all_groups
from triage_tui.mirror.reports import load_reports
from triage_tui.ranking.crashes.models import background, load_models, refit_models, stacks_of_groups
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.traces import hmm
from triage_tui.traces.extract import find_traces

QUERIES = 500
LOOPED_QUERIES = 100


def parsing():
    for name in ("xamarin", "apache-hadoop"):
        with gzip.open(data_file(f"trackers/{name}.jsonl.gz")) as lines:
            texts = [comment["text"] for line in lines for comment in json.loads(line)["comments"]]
        started = time.process_time()
        for text in texts:
            find_traces(text)
        speed = sum(map(len, texts)) / (time.process_time() - started) / 1e6
        yield f"Parse every comment of {name}", f"{speed:.0f} MB/s", ""
    log = "\n".join(texts)
    line = log[:1_000_000].replace("\n", " ")
    yield (
        "Parse those comments as one 20 MB log",
        f"{seconds(find_traces, log[:20_000_000]):.2f} s",
        "no stall",
    )
    yield "Parse them as one 1 MB line", f"{seconds(find_traces, line):.2f} s", "no stall"


def as_hmmlearn(model):
    """The last symbol stands for every function that the group never had."""
    states, emissions = len(model.start), np.vstack([model.emissions, np.zeros(len(model.start))])
    peer = CategoricalHMM(states, implementation="scaling")
    for name, rows in (
        ("startprob_", model.start),
        ("transmat_", model.transitions),
        ("emissionprob_", emissions.T),
    ):
        smoothed = rows.astype(float) + 1e-6
        setattr(peer, name, smoothed / smoothed.sum(axis=-1, keepdims=True))
    return peer


def scoring(finder, stacks):
    groups = all_groups(finder.mirror)
    own = stacks_of_groups(finder.index, [group.members for group in groups])
    models = list(load_models(finder.index, {g.head: s for g, s in zip(groups, own, strict=True)}).values())
    batch, peers = hmm.Batch(models), list(map(as_hmmlearn, models))
    batched = looped = 0.0
    for stack in stacks:
        batched += seconds(batch.scores, stack, background(finder.index, stack))
        for model, peer in zip(models, peers, strict=True):
            known = np.isin(stack, model.alphabet)
            symbols = np.where(known, np.searchsorted(model.alphabet, stack), len(model.alphabet))
            looped += seconds(peer.score, symbols[:, None])
    times = f"{1000 * batched / len(stacks):.2f} ms against {1000 * looped / len(stacks):.0f} ms"
    return (
        f"Score all {len(models)} HMMs, against a loop over hmmlearn",
        f"{looped / batched:.0f}x ({times})",
        "15x",
    )


def matching(home):
    triage(home, "import", "--no-train", data_file("crashes/eclipse.jsonl.gz"))
    with Mirror(home) as mirror:
        finder = Finder(mirror, wait=True)
        yield (
            "Fit the HMMs of all Eclipse groups",
            f"{seconds(refit_models, mirror, finder.index):.1f} s",
            "20 s",
        )
        ids = random.Random(0).sample(finder.with_traces(), QUERIES)
        reports = load_reports(mirror, ids).values()
        for ranker, target in (("alignment", "10 ms"), ("hmm", "")):
            times = [seconds(finder.similar, Query.live(report), ranker) for report in reports]
            yield f"Query Eclipse by {ranker}, p95", f"{1000 * p95(times):.1f} ms", target
        stored = finder.index.stacks(ids[:LOOPED_QUERIES])
        yield scoring(finder, [np.frombuffer(stack, np.uint32) for _, stack in stored])
        finder.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Job", "Measured", "Target"), [*parsing(), *matching(Path(folder))])


if __name__ == "__main__":
    main()
