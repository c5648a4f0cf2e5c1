"""The table of the user's decisions: the only data that cannot be fetched again."""

from sqlite_utils import Database

_TABLES = """
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    report_id INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    stage TEXT NOT NULL,
    other_id INTEGER,
    label TEXT NOT NULL,
    comment TEXT NOT NULL,
    changes TEXT NOT NULL,
    until INTEGER,
    seen TEXT NOT NULL,
    receipt TEXT NOT NULL,
    created INTEGER NOT NULL,
    batch TEXT NOT NULL,
    tag TEXT NOT NULL UNIQUE
);
CREATE INDEX decisions_by_report ON decisions (report_id);
CREATE INDEX decisions_by_other ON decisions (other_id);
"""


def create_decisions(db: Database) -> None:
    db.executescript(_TABLES)
