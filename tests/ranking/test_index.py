"""However the index came about, or whatever befell it, it answers like a fresh one."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from filelock import FileLock

from tests.helpers import record
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.store import remove, store
from triage_tui.ranking import processes, upkeep
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.index import catch_up
from triage_tui.ranking.query import Query

TRACE = "java.lang.Error\n\tat org.secret.Vault.open(Vault.java:1)\n\tat org.secret.Main.run(Main.java:2)"


def answers(mirror):
    with closing(Finder(mirror, wait=True)) as finder:
        drafts = ("crash saving the last line", "blurry inbox icons")
        return [finder.similar(Query.draft(text), ranker) for text in drafts for ranker in ("blend", "rep")]


def rebuilt_answers(mirror):
    shutil.rmtree(mirror.home / "index")
    return answers(mirror)


@pytest.fixture
def indexed(mirror, finder):
    finder.close()
    return mirror


def test_updates_and_removals_leave_no_residue(indexed):
    store(indexed, [record(2, "Icons crash on saving", "New text"), record(8, "Last inbox line")])
    answers(indexed)
    remove(indexed, [1])
    assert answers(indexed) == rebuilt_answers(indexed)


def test_the_frames_of_a_removed_report_leave_the_disk(indexed):
    store(indexed, [record(8, "Crash", TRACE)])
    answers(indexed)
    remove(indexed, [8])
    answers(indexed)
    assert not [path for path in (indexed.home / "index").rglob("*.*") if b"secret" in path.read_bytes()]


@pytest.mark.parametrize(
    "pattern",
    ["terms.db", "*.npy", "postings/meta.json", "postings/*.idx", "postings/*.term", "postings/*.fast"],
)
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
        lambda path: path.write_bytes(b"\xa5" * path.stat().st_size),
    ],
    ids=["deleted", "cut", "overwritten"],
)
def test_a_damaged_index_is_rebuilt(indexed, pattern, damage):
    before = answers(indexed)
    damage(next((indexed.home / "index").glob(pattern)))
    assert answers(indexed) == before


def test_an_interrupted_update_is_repaired(indexed):
    store(indexed, [record(number, "Blurry crash again") for number in range(2, 30)])

    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Finder(indexed, interrupt)
    assert answers(indexed) == rebuilt_answers(indexed)


def test_the_index_of_another_mirror_is_not_trusted(indexed, tmp_path):
    with Mirror(tmp_path / "other") as other:
        store(other, [record(number, "Zebra") for number in range(1, 8)])
        shutil.copytree(indexed.home / "index", other.home / "index")
        with closing(Finder(other)) as finder:
            assert len(finder.matching("zebra")) == 7


def test_an_open_finder_follows_another_process_without_waiting_for_it(finder):
    with Mirror(finder.mirror.home) as other, FileLock(other.home / "index.lock"):
        store(other, [record(8, "Zebra")])
        assert finder.matching("zebra") == []
    assert finder.matching("zebra") == [8]


def test_several_processes_and_commits_build_the_same_index(indexed, monkeypatch):
    before = answers(indexed)
    monkeypatch.setattr(catch_up, "_BATCH", 2)
    monkeypatch.setattr(processes, "FEWEST_REPORTS", 4)
    monkeypatch.setattr(catch_up, "_BATCHES_PER_COMMIT", 3)
    assert rebuilt_answers(indexed) == before


def test_a_database_restored_from_a_backup_gets_an_index_of_its_own(indexed, tmp_path):
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup:
        indexed.db.conn.backup(backup)
        store(indexed, [record(8, "Blurry inbox")])
        answers(indexed)
        backup.backup(indexed.db.conn)
    store(indexed, [record(9, "Blurry icons"), record(10, "Crash saving")])
    assert answers(indexed) == rebuilt_answers(indexed)


def test_indexing_alongside_an_import_gives_the_same_index(indexed, monkeypatch):
    monkeypatch.setattr(upkeep, "_WORTH_STARTING", 5)
    started = threading.Event()
    with upkeep.indexing_alongside(indexed, lambda *progress: started.set()):
        store(indexed, [record(number, "Blurry crash again") for number in range(8, 20)])
        assert started.wait(60)
        store(indexed, [record(9, "Slow inbox"), record(20, "Last line")])
    assert answers(indexed) == rebuilt_answers(indexed)
