"""Embeddings, with a tiny real ONNX model in which synonyms share a vector."""

import json
from contextlib import closing

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.helpers import day, record, triage
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import remove, store
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.semantic.vectors import Vectors
from triage_tui.ranking.upkeep import refresh

SYNONYMS = {"freeze": "hang", "photo": "picture"}
OTHERS = [f"thing{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
VOCABULARY = ["[UNK]", *SYNONYMS, *SYNONYMS.values(), *OTHERS]


@pytest.fixture
def model(tmp_path):
    table = np.random.default_rng(0).normal(size=(len(VOCABULARY), 32)).astype(np.float32)
    table[0] *= 0.01
    for word, twin in SYNONYMS.items():
        table[VOCABULARY.index(word)] = table[VOCABULARY.index(twin)]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, 32])],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        tmp_path / "model.onnx",
    )
    words = {
        "type": "WordLevel",
        "vocab": {word: i for i, word in enumerate(VOCABULARY)},
        "unk_token": "[UNK]",
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": words,
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    return tmp_path


@pytest.fixture
def tracker(mirror):
    reports = [record(number, word, created=day(2)) for number, word in enumerate(OTHERS, 2)]
    store(mirror, [record(1, "picture hang", created=day(1)), *reports, record(40, "photo freeze")])
    return mirror


def ranked(mirror, query=None):
    with closing(Finder(mirror)) as finder:
        return finder.similar(query or Query.live(load_report(mirror, 40)))


def embedded(mirror):
    with closing(Vectors(mirror)) as vectors:
        return sorted(vectors.of_reports(range(100))[0])


def test_meaning_finds_what_shares_no_word(tracker, model):
    assert 1 not in [candidate.id for candidate in ranked(tracker)]
    assert triage("embed", "--model", model).status == 0
    assert ranked(tracker)[0].id == 1
    assert "similar meaning" in ranked(tracker)[0].reasons
    assert ranked(tracker, Query.draft("photo hang"))[0].id in (1, 40)
    triage("embed", "--off")
    assert 1 not in [candidate.id for candidate in ranked(tracker)]


def test_embedding_begins_with_the_newest_and_is_kept_current(tracker, model):
    assert "26 wait" in triage("embed", "--model", model, "--limit", 2).err
    assert embedded(tracker) == [27, 40]
    store(tracker, [record(41, "photo")])
    remove(tracker, [40])
    refresh(tracker)
    assert embedded(tracker) == [*range(1, 28), 41]


def test_damaged_vectors_stop_nothing_and_are_made_again(tracker, model):
    triage("embed", "--model", model)
    before = ranked(tracker)
    (tracker.home / "vectors.db").write_bytes(b"\xa5" * 40_000)
    assert ranked(tracker, Query.draft("picture"))[0].id == 1
    refresh(tracker)
    assert ranked(tracker) == before


def test_a_folder_without_a_model_is_refused(tracker, tmp_path):
    outcome = triage("embed", "--model", tmp_path)
    assert outcome.status == 1
    assert "lacks an .onnx file" in outcome.err
    assert tracker.meta("embedding") is None
