"""Open a mirror, and write to it all or nothing."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
from platformdirs import user_data_path
from sqlite_utils import Database

from triage_tui.errors import TriageError
from triage_tui.mirror.schema import MIGRATIONS

FILE_NAME = "mirror.db"
# Follows a column's name in SQL, and takes `json_ids` as its parameter.
AMONG = "IN (SELECT value FROM json_each(?))"
_LOCK_WAIT_SECONDS = 30
_CACHE_KILOBYTES = 16_000


def default_home() -> Path:
    return Path(os.environ.get("TRIAGE_HOME") or user_data_path("triage", appauthor=False)).expanduser()


def json_ids(ids: Iterable[int] | Iterable[str]) -> str:
    """Any number of ids or keys as one parameter, for `AMONG`."""
    return msgspec.json.encode(list(ids)).decode()


class Connection:
    """One SQLite file in WAL mode. Open one per thread."""

    def __init__(self, path: Path) -> None:
        self.db = Database(sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS))
        try:
            self.db.execute("PRAGMA page_size = 16384")
            self.db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            self.db.enable_wal()
        except sqlite3.Error:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        """Whole lists, because a half-read cursor pins an old snapshot."""
        return self.db.conn.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> Any:
        found = self.rows(sql, parameters)
        return found[0][0] if found else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock first, since a deferred BEGIN fails at once behind another writer."""
        if self.db.conn.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        except BaseException:
            self.db.rollback()
            raise

    def meta(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM meta WHERE key = ?", [key])
        return default if stored is None else msgspec.json.decode(stored)

    def set_meta(self, key: str, value: Any) -> None:
        with self.transaction():
            encoded = msgspec.json.encode(value).decode()
            self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, encoded])


class Mirror(Connection):
    """The database of one tracker, in the folder `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        super().__init__(home / FILE_NAME)
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def _migrate(self) -> None:
        pending = MIGRATIONS.pending(self.db)
        if len(MIGRATIONS.applied(self.db)) + len(pending) > len(MIGRATIONS._migrations):
            raise TriageError(f"The mirror in {self.home} was written by a newer triage. Upgrade triage.")
        if pending:
            # A key can bring in private reports, and the folder may have been made by hand.
            self.home.chmod(0o700)
            with self.transaction():
                MIGRATIONS.apply(self.db)

    @property
    def revision(self) -> int:
        """Grows with every write to a report."""
        return self.value("SELECT max(revision) FROM revisions") or 0
