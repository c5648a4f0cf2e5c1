"""Kill a command at a seeded random point. The next one must end where an undisturbed one does.

TRIAGE_SOAK sets the number of kills: `TRIAGE_SOAK=200 pytest tests/faults/test_kills.py`.
"""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.fake_bugzilla import TRIAGER_KEY, FakeBugzilla
from tests.helpers import triage
from tests.tracker.steps import stage, stages, synced, times_posted
from triage_tui.demo import sample_file
from triage_tui.mirror.database import Mirror

SEEDS = range(int(os.environ.get("TRIAGE_SOAK", "4")) // 4)
# Seconds that each command takes undisturbed, which bound the time of its kill.
DURATIONS = {}


class State(NamedTuple):
    answers: str
    decisions: str
    reports: int


def state_of(home, ids):
    return State(
        triage("--home", home, "similar", "--json", "--limit", 3, *ids).out,
        triage("--home", home, "decisions", "export").out,
        json.loads(triage("--home", home, "status", "--json").out)["reports"],
    )


def command(home, *words):
    return [sys.executable, "-m", "triage_tui", "--home", str(home), *map(str, words)]


def run_timed(home, *words):
    started = time.perf_counter()
    subprocess.run(command(home, *words), check=True, capture_output=True)
    DURATIONS[words[0]] = time.perf_counter() - started


def kill_then_rerun(seed, home, *words):
    delay = random.Random(f"{words[0]} {seed}").uniform(0.15, 0.95) * DURATIONS[words[0]]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command(home, *words), timeout=delay, capture_output=True)
    assert triage("--home", home, "status").status == 0
    again = triage("--home", home, *words)
    assert again.status == 0, again.err


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A mirror of half a tracker with one decision, a dump of all of it, and the states that must follow."""
    folder = tmp_path_factory.mktemp("kills")
    lines = [
        line
        for line in gzip.decompress(sample_file().read_bytes()).splitlines(True)
        if b"Larkspur Web" in line
    ]
    (folder / "half.jsonl").write_bytes(b"".join(lines[: len(lines) // 2]))
    (folder / "all.jsonl").write_bytes(b"".join(lines))
    ids = [json.loads(line)["id"] for line in lines[::25]]
    triage("--home", folder / "half", "import", "--no-train", folder / "half.jsonl")
    assert triage("--home", folder / "half", "mark", ids[1], "--new").status == 0
    run_timed(
        shutil.copytree(folder / "half", folder / "imported"), "import", "--no-train", folder / "all.jsonl"
    )
    run_timed(shutil.copytree(folder / "imported", folder / "trained"), "train")
    return folder, ids, {name: state_of(folder / name, ids) for name in ("imported", "trained")}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_import(files, home, seed):
    folder, ids, expected = files
    kill_then_rerun(
        seed, shutil.copytree(folder / "half", home), "import", "--no-train", folder / "all.jsonl"
    )
    assert state_of(home, ids) == expected["imported"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_training(files, home, seed):
    folder, ids, expected = files
    kill_then_rerun(seed, shutil.copytree(folder / "imported", home), "train")
    assert state_of(home, ids) == expected["trained"]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("BUGZILLA_API_KEY", TRIAGER_KEY)
    monkeypatch.setenv("TRIAGE_SETTLE_SECONDS", "1")
    with FakeBugzilla(latency=0.02) as running:
        running.tracker.populate(300)
        running.tracker.clock += 3600
        yield running


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_sync(server, home, tmp_path, seed):
    words = ("sync", server.url, "--no-train")
    run_timed(tmp_path / "undisturbed", *words)
    kill_then_rerun(seed, home, *words)
    assert state_of(home, range(1, 300, 30)) == state_of(tmp_path / "undisturbed", range(1, 300, 30))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_killed_push(server, home, seed):
    with Mirror(home) as mirror:
        synced(mirror, server)
        first, *others = [row[0] for row in mirror.rows("SELECT id FROM reports WHERE is_open LIMIT 9")]
        decisions = [stage(mirror, report_id, first, "Same cause.") for report_id in others[:4]]
        run_timed(home, "push", "--yes")
        decisions += [stage(mirror, report_id, first, "Same cause.") for report_id in others[4:]]
        kill_then_rerun(seed, home, "push", "--yes")
        assert stages(mirror) == ["sent"] * 8
    assert [times_posted(server, decision) for decision in decisions] == [1] * 8


def test_two_syncs_at_once(server, home):
    words = ("sync", server.url, "--no-train")
    both = [subprocess.Popen(command(home, *words), stderr=subprocess.PIPE, text=True) for _ in range(2)]
    outcomes = sorted((process.communicate()[1], process.returncode)[::-1] for process in both)
    assert outcomes[0][0] == 0
    assert outcomes[1][0] == 0 or "Another sync" in outcomes[1][1]
    with Mirror(home) as mirror:
        assert server.differences(mirror) == []
