import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import record, triage
from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_headers
from triage_tui.mirror.schema import MIGRATIONS
from triage_tui.mirror.store import store


def test_named_migrations_run_once(home, mirror):
    store(mirror, [record(1, "Crash")])
    with Mirror(home) as again:
        assert [step.name for step in MIGRATIONS.applied(again.db)][:2] == ["0001_reports", "0002_decisions"]
        assert again.meta("identity") == mirror.meta("identity")
        assert list(load_headers(again, [1])) == [1]


def test_an_older_mirror_is_brought_up_to_date(home, mirror):
    store(mirror, [record(1, "Crash")])
    mirror.db.executescript(
        "DROP TABLE decisions; DELETE FROM _sqlite_migrations WHERE name = '0002_decisions'"
    )
    with Mirror(home) as again:
        assert again.value("SELECT count(*) FROM decisions") == 0
        assert list(load_headers(again, [1])) == [1]


def test_a_mirror_from_a_newer_version_is_refused(home, mirror):
    step = {"migration_set": "triage", "name": "9999_future", "applied_at": "2030-01-01"}
    mirror.db.table("_sqlite_migrations").insert(step)
    with pytest.raises(TriageError, match="newer triage"):
        Mirror(home)


def test_a_failed_transaction_leaves_nothing(mirror):
    with pytest.raises(sqlite3.Error), mirror.transaction():
        store(mirror, [record(1, "Crash")])
        mirror.set_meta("cursor", 1)
        mirror.db.execute("NONSENSE")
    assert (mirror.revision, mirror.meta("cursor")) == (0, None)


def test_writers_take_turns(home, mirror):
    def write(first):
        with Mirror(home) as own:
            for number in range(first, first + 20):
                store(own, [record(number, "Crash")])

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, (100, 200, 300)))
    assert mirror.value("SELECT count(*) FROM reports") == 60


def test_a_damaged_file_gets_advice(home):
    home.mkdir()
    (home / "mirror.db").write_bytes(b"not a database" * 100)
    done = triage("status")
    assert (done.status, "damaged" in done.err) == (1, True)
