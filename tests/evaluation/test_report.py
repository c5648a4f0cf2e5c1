import csv
import io
import json
import os
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from tests.helpers import day, record, triage
from tests.sample_slice import fill_with_slice
from triage_tui.evaluation.studies import Choices, run_study
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.store import store
from triage_tui.ranking.rankers import RANKERS

RANX = """
import json, sys, ranx
qrels = ranx.Qrels.from_file("qrels.txt", kind="trec")
metrics = ["recall@1", "recall@5", "recall@10", "recall@20", "map"]
runs = {name: ranx.Run.from_file(f"{name}.run", kind="trec") for name in sys.argv[1:]}
print(json.dumps({name: ranx.evaluate(qrels, run, metrics) for name, run in runs.items()}))
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return fill_with_slice(tmp_path_factory.mktemp("sample"))


def report(home, *words):
    outcome = triage("report", "--home", home, *words)
    assert outcome.status == 0, outcome.err
    return outcome.out


def figures(home, *words):
    return json.loads(report(home, *words, "--format", "json"))


def pairs(count, **fields):
    """Masters and their duplicates, each pair with words of its own."""
    topics = [f"topic{chr(97 + number)}x" for number in range(count)]
    masters = [record(1 + n, f"{topic} fails") for n, topic in enumerate(topics)]
    return masters + [
        record(100 + n, f"{topic} broken", dupe_of=1 + n, **fields) for n, topic in enumerate(topics)
    ]


def test_json_has_the_promised_shape(sample):
    found = figures(sample, "--chunks", 2)

    assert found["retrieval"]["rankers"].keys() == RANKERS.keys()
    for metrics in (*found["retrieval"]["rankers"].values(), *found["traces"]["rankers"].values()):
        assert 0 < metrics["recall@1"] <= metrics["map"] <= 1
        assert metrics["recall@1"] <= metrics["recall@5"] <= metrics["recall@10"] <= metrics["recall@20"]
    for split in ("by_product", "by_trace"):
        assert (
            sum(part["queries"] for part in found["retrieval"][split].values())
            == found["retrieval"]["queries"]
        )
    assert found["jit"]["characteristics"]["identification_delay"]["cliffs_delta"] > 0
    assert found["jit"]["relative_improvement"]["rep_over_bm25f"]["map"]["after"]["n"] == 2
    assert found["traces"]["rankers"].keys() == {"hmm", "crashgraph", "alignment"}
    assert found["source"]["reports"] > 300
    assert found["jit"]["settings"]["activated"] == "2022-10-01T00:00:00Z"


def test_confidence_is_judged_on_originals_too(sample):
    found = figures(sample, "retrieval")["retrieval"]
    bands, cuts = found["calibration"]["blend"].values()

    assert found["calibration"].keys() == {"blend"}
    assert sum(band["reports"] for band in bands) > 2 * found["queries"]
    assert cuts[-1]["coverage"] == pytest.approx(found["rankers"]["blend"]["recall@1"])
    assert cuts[0]["precision"] > cuts[-1]["precision"]


def test_every_format_shows_the_same_figure(sample):
    value = figures(sample, "--chunks", 2)["retrieval"]["rankers"]["rep"]["map"]
    printed = {
        form: report(sample, "--chunks", 2, "--format", form) for form in ("table", "markdown", "html", "csv")
    }

    rows = list(csv.reader(io.StringIO(printed.pop("csv"))))
    assert ["retrieval", "rankers/rep", "map", str(value)] in rows
    assert {len(row) for row in rows} == {4}
    assert all(f"{value:.3f}" in text for text in printed.values())
    assert len(BeautifulSoup(printed["html"], "html.parser").find_all("svg")) > 10


def test_metrics_agree_with_ranx_on_the_trec_files(sample, tmp_path):
    ours = figures(sample, "retrieval", "--trec", tmp_path)["retrieval"]["rankers"]
    # In a process of its own, since Numba must be told before its import not to compile.
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "IR_DATASETS_HOME": str(tmp_path)}
    command = [sys.executable, "-c", RANX, *ours]
    theirs = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    for ranker, metrics in theirs.items():
        assert metrics == pytest.approx({metric: ours[ranker][metric] for metric in metrics})


def test_exported_ranks_are_those_of_similar_as_filed(sample, tmp_path):
    report(sample, "retrieval", "--ranks", tmp_path / "ranks.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "ranks.csv").read_text())))
    flags = ("--as-filed", "--json", "--ranker", "alignment", "--limit", 100, "--home", sample)
    answers = map(json.loads, triage("similar", *(row["query"] for row in rows), *flags).out.splitlines())

    assert any(row["alignment"] for row in rows)
    for row, answer in zip(rows, answers, strict=True):
        holds_master = [int(row["master"]) in candidate["members"] for candidate in answer["candidates"]]
        if holds_master[:1] == [True]:
            assert row["alignment"] == "1"
        elif not holds_master:
            assert row["alignment"] == ""


def test_evaluating_leaves_the_weights_in_use_alone(sample):
    figures(sample, "retrieval")
    with Mirror(sample) as mirror:
        assert not mirror.rows("SELECT key FROM meta WHERE key LIKE 'weights%' OR key = 'trained'")


def test_the_last_30_percent_are_tested_and_since_comes_before_the_split(mirror, home):
    store(mirror, pairs(20))
    everything = figures(home, "retrieval", "--ranker", "bm25f")["retrieval"]
    recent = figures(home, "retrieval", "--ranker", "bm25f", "--since", "2024-04-20")["retrieval"]

    assert (everything["tuning_queries"], everything["queries"]) == (14, 6)
    assert (recent["tuning_queries"], recent["queries"]) == (7, 3)
    assert everything["rankers"]["bm25f"]["recall@1"] == 1
    assert any("no history" in note for note in everything["notes"])


def test_summary_only_ignores_the_description(mirror, home):
    store(
        mirror,
        [record(1, "Printer jams"), record(2, "Other"), record(3, "Other", "Printer jams " * 9, dupe_of=1)],
    )
    whole, short = (
        figures(home, "retrieval", "--ranker", "bm25f", *flag) for flag in ([], ["--summary-only"])
    )

    assert whole["retrieval"]["rankers"]["bm25f"]["recall@5"] == 1
    assert short["retrieval"]["rankers"]["bm25f"]["recall@5"] == 0


def test_a_ranker_without_traces_gets_a_note_instead_of_zeros(mirror, home):
    store(mirror, pairs(5))
    found = figures(home)

    assert "alignment" not in found["retrieval"]["rankers"]
    assert any("alignment" in note for note in found["retrieval"]["notes"])
    assert "--activated" in found["skipped"]["jit"]
    assert "4 or more" in found["skipped"]["traces"]
    assert not {"jit", "traces"} & found.keys()


def test_results_are_cached_until_the_mirror_changes(mirror, home):
    def is_computed():
        stages = []
        run_study(mirror, "retrieval", Choices(), lambda *step: stages.append(step))
        return bool(stages)

    store(mirror, pairs(5))
    assert (is_computed(), is_computed()) == (True, False)
    store(mirror, [record(200, "Another")])
    assert (is_computed(), is_computed()) == (True, False)
    [stored] = (home / "evaluation").iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert is_computed()


def test_the_activation_date_is_remembered_only_if_it_works(mirror, home):
    store(mirror, pairs(5, resolved=day(200)))
    options = ("jit", "--buffer-months", 0, "--chunks", 0)
    first = figures(home, *options, "--activated", "2024-03-01")

    assert triage("report", *options, "--activated", "2042-03-01").status == 1
    assert figures(home, *options) == first


def test_private_text_stays_out_of_the_list_of_misses(mirror, home):
    store(
        mirror,
        [
            record(1, "Alpha"),
            record(2, "Secret hole"),
            record(3, "Secret exploit", dupe_of=1, is_private=True),
        ],
    )
    printed = report(home, "retrieval", "--ranker", "bm25f", "--format", "html")

    assert "(private)" in printed
    assert "exploit" not in printed


@pytest.mark.parametrize(
    ("records", "words", "status", "message"),
    [
        ([], [], 1, "empty"),
        ([record(1, "Alone")], ["retrieval"], 1, "no duplicates"),
        (pairs(3), ["retrieval", "--since", "2030-01-01"], 1, "earlier date"),
        (pairs(3), ["retrieval", "--ranker", "hmm"], 1, "trace"),
        (pairs(3), ["retrieval", "--ranker", "best"], 2, "bm25f"),
        (pairs(3), ["jit", "--activated", "2020-01-01"], 1, "filed before"),
        (pairs(3), ["jit", "--activated", "9999-12-31"], 1, "filed after"),
        (pairs(3), ["jit", "--activated", "2024-03-01"], 1, "--buffer-months"),
        (pairs(3), ["jit", "--activated", "soon"], 2, "--activated"),
        (pairs(3), ["traces", "--since", "2024-01-01"], 2, "retrieval"),
    ],
)
def test_refusals_say_what_is_missing(mirror, records, words, status, message):
    store(mirror, records)
    outcome = triage("report", *words)

    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
