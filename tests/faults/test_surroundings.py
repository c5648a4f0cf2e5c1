"""A full disk, a locked folder, a broken database or a closed pipe: a clear message, and nothing lost."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import triage
from triage_tui.demo import sample_file

COMMAND = [sys.executable, "-m", "triage_tui"]


@pytest.fixture
def dump(tmp_path):
    path = tmp_path / "three.jsonl"
    path.write_text("".join(json.dumps({"id": n, "summary": f"Crash on save {n}"}) + "\n" for n in (1, 2, 3)))
    assert triage("import", path).status == 0
    assert triage("mark", 2, "--duplicate-of", 1).status == 0
    return path


@pytest.mark.parametrize("most_bytes", [300_000, 5_000_000])
def test_a_write_that_finds_no_room(dump, home, tmp_path, most_bytes):
    """A limit on the size of files stands in for the full disk. One stops the mirror, one the index."""
    resource = pytest.importorskip("resource")
    words = ["import", "--no-train", str(sample_file())]
    undisturbed = shutil.copytree(home, tmp_path / "undisturbed")
    stopped = subprocess.run(
        [*COMMAND, *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == 1
    assert "room" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    for folder in (home, undisturbed):
        assert triage("--home", folder, *words).status == 0
    for question in (["similar", 3, "--json", "--limit", 2], ["decisions", "export"]):
        assert triage(*question) == triage("--home", undisturbed, *question)


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() == 0, reason="permissions do not bind this user"
)
def test_a_read_only_folder(dump, home):
    home.chmod(0o500)
    outcome = triage("import", dump)
    home.chmod(0o700)
    assert outcome.status == 1
    assert "Fix its permissions" in outcome.err


@pytest.mark.parametrize("kept_bytes", [0, 20_000])
def test_a_damaged_database_is_named_and_left_alone(dump, home, kept_bytes):
    database = home / "mirror.db"
    damaged = database.read_bytes()[:kept_bytes].ljust(database.stat().st_size, b"\xa5")
    database.write_bytes(damaged)
    for words in (["status"], ["similar", 3], ["import", dump]):
        outcome = triage(*words)
        assert outcome.status == 1
        assert "database is damaged" in outcome.err
    assert database.read_bytes() == damaged


@pytest.mark.parametrize("words", [["show", "1", "--json"], ["similar", "3"], ["search", "crash"]])
def test_a_closed_pipe_ends_quietly(dump, words):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*COMMAND, *words], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert "Traceback" not in ended.stderr
    assert "pipe" not in ended.stderr.lower()


def test_a_start_without_a_terminal():
    outcome = triage()
    assert outcome.status == 1
    assert "needs a terminal" in outcome.err


def test_output_survives_a_terminal_that_lacks_its_characters(dump, tmp_path):
    (tmp_path / "kana.jsonl").write_text(json.dumps({"id": 4, "summary": "クラッシュ crash"}))
    triage("import", tmp_path / "kana.jsonl")
    shown = subprocess.run(
        [*COMMAND, "show", "4"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert shown.returncode == 0
    assert b"crash" in shown.stdout
