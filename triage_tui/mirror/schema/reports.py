"""The tables that hold the tracker's data."""

from uuid import uuid4

from sqlite_utils import Database

_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE reports (
    id INTEGER PRIMARY KEY,
    alias TEXT NOT NULL COLLATE NOCASE,
    summary TEXT NOT NULL,
    product TEXT NOT NULL COLLATE NOCASE,
    component TEXT NOT NULL COLLATE NOCASE,
    version TEXT NOT NULL,
    milestone TEXT NOT NULL,
    priority TEXT NOT NULL,
    severity TEXT NOT NULL,
    type TEXT NOT NULL,
    op_sys TEXT NOT NULL,
    platform TEXT NOT NULL,
    status TEXT NOT NULL COLLATE NOCASE,
    resolution TEXT NOT NULL COLLATE NOCASE,
    is_open INTEGER NOT NULL,
    is_private INTEGER NOT NULL,
    dupe_of INTEGER,
    creator TEXT NOT NULL,
    assignee TEXT NOT NULL,
    whiteboard TEXT NOT NULL,
    url TEXT NOT NULL,
    created INTEGER,
    changed INTEGER,
    resolved INTEGER,
    keywords TEXT NOT NULL,
    flags TEXT NOT NULL,
    custom TEXT NOT NULL,
    fingerprint INTEGER NOT NULL
);
-- Small enough to stay in the cache, which spares the search for groups a page read for each member.
CREATE INDEX reports_filed ON reports (id, created);
CREATE INDEX reports_by_time ON reports (created);
CREATE INDEX reports_by_alias ON reports (alias) WHERE alias != '';
CREATE INDEX private_reports ON reports (id) WHERE is_private;
CREATE INDEX reports_open ON reports (is_open) WHERE is_open;
CREATE INDEX reports_duplicate ON reports (dupe_of, resolution)
    WHERE resolution = 'DUPLICATE' OR dupe_of IS NOT NULL;

CREATE TABLE comments (
    report_id INTEGER NOT NULL,
    count INTEGER NOT NULL,
    creator TEXT NOT NULL,
    created INTEGER,
    is_private INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (report_id, count)
);
CREATE INDEX private_comments ON comments (report_id) WHERE is_private;

CREATE TABLE history (
    report_id INTEGER NOT NULL,
    place INTEGER NOT NULL,
    at INTEGER NOT NULL,
    who TEXT NOT NULL,
    field TEXT NOT NULL,
    removed TEXT NOT NULL,
    added TEXT NOT NULL,
    PRIMARY KEY (report_id, place)
) WITHOUT ROWID;

CREATE TABLE attachments (
    report_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    created INTEGER,
    is_private INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (report_id, key)
);
CREATE INDEX private_attachments ON attachments (report_id) WHERE is_private;

CREATE TABLE links (report_id INTEGER PRIMARY KEY, master_id INTEGER NOT NULL, linked INTEGER NOT NULL);
CREATE INDEX links_by_master ON links (master_id, linked);

-- Jira's Duplicate links as an export stated them. `links` holds what they come to.
CREATE TABLE drawn_links (
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    stated_by INTEGER NOT NULL,
    PRIMARY KEY (source_id, target_id, stated_by)
) WITHOUT ROWID;
CREATE INDEX drawn_links_by_target ON drawn_links (target_id);

-- Last changes that an export gave without a time zone. A row counts while it matches its report.
CREATE TABLE local_times (report_id INTEGER PRIMARY KEY, changed INTEGER NOT NULL);

-- The latest write to each report, removals included. Derived data catches up from here.
CREATE TABLE revisions (revision INTEGER PRIMARY KEY AUTOINCREMENT, report_id INTEGER NOT NULL UNIQUE);
"""


def create_reports(db: Database) -> None:
    db.executescript(_TABLES)
    db.execute("INSERT INTO meta VALUES ('identity', json_quote(?))", [uuid4().hex])
