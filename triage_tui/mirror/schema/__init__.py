"""Named migrations. A released one never changes: add another after it."""

from sqlite_utils import Migrations

from triage_tui.mirror.schema.decisions import create_decisions
from triage_tui.mirror.schema.reports import create_reports

MIGRATIONS = Migrations("triage")
MIGRATIONS(name="0001_reports")(create_reports)
MIGRATIONS(name="0002_decisions")(create_decisions)
