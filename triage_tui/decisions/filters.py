"""What each search filter means, as an SQL condition on the table `reports`."""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from triage_tui import times


class Condition(NamedTuple):
    sql: str
    parameters: tuple[Any, ...] = ()

    def negated(self) -> "Condition":
        return Condition(f"({self.sql}) IS NOT TRUE", self.parameters)


FIELDS = {
    **{name: name for name in ("product", "component", "status", "resolution", "version", "milestone")},
    **{name: name for name in ("priority", "severity", "type", "platform", "assignee")},
    "os": "op_sys",
    "reporter": "creator",
}
LISTS = {"keyword": "keywords", "flag": "flags"}
TEXTS = ("summary", "whiteboard")
DATES = ("created", "changed", "resolved")

_STANDS = "stage NOT IN ('undone', 'reverted', 'conflict')"
_SETTLES = "verdict IN ('duplicate', 'new', 'action')"
# A later verdict ends a snooze, and so does any change on the tracker.
_SNOOZED = f"""id IN (
    SELECT report_id FROM decisions JOIN reports sleeper ON sleeper.id = report_id
    WHERE decisions.id IN (
        SELECT max(id) FROM decisions WHERE {_STANDS} AND ({_SETTLES} OR verdict = 'snooze')
        GROUP BY report_id
    ) AND verdict = 'snooze' AND coalesce(until > ?, 1) AND sleeper.changed IS json_extract(seen, '$.changed')
)"""
# Moves between components are left out: they send a report to someone else's triage.
_TRIAGED = """EXISTS (
    SELECT 1 FROM history WHERE report_id = reports.id AND who != reports.creator AND (
        field IN ('status', 'resolution', 'priority', 'severity', 'assignee', 'milestone')
        OR added LIKE '%needinfo?%'
    )
)"""
# Sync can mirror more than the user triages. Its scope maps products ("" for any) to components.
_IN_SCOPE = """coalesce((
    SELECT max((scope.key = '' OR reports.product = scope.key) AND (
        scope.value = '[]' OR reports.component IN (SELECT value FROM json_each(scope.value))
    )) FROM meta, json_each(meta.value) scope WHERE meta.key = 'triage_scope'
), 1)"""
STATES = {
    "is:open": "is_open",
    "is:closed": "NOT is_open",
    "is:fixed": "resolution = 'FIXED'",
    "is:duplicate": "resolution = 'DUPLICATE'",
    "is:private": "is_private",
    "is:in-scope": _IN_SCOPE,
    "is:triaged": _TRIAGED,
    "is:decided": f"id IN (SELECT report_id FROM decisions WHERE {_SETTLES} AND {_STANDS})",
    "is:staged": "id IN (SELECT report_id FROM decisions WHERE stage IN ('staged', 'sending', 'conflict'))",
    "is:snoozed": _SNOOZED,
    "has:note": f"id IN (SELECT report_id FROM decisions WHERE verdict = 'note' AND {_STANDS})",
    "has:reply": "EXISTS (SELECT 1 FROM comments WHERE report_id = reports.id AND count > 0)",
    "has:duplicates": "id IN (SELECT master_id FROM links)",
}

_SPAN = re.compile(r"([0-9]{1,5})([hdwmy])", re.IGNORECASE)
_SPAN_UNITS = {"h": times.HOUR, "d": times.DAY, "w": 7 * times.DAY, "m": 30 * times.DAY, "y": 365 * times.DAY}
_PERIOD = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")
# With OR in place of UNION, SQLite would read the whole index of times. A date in the future is a mistake.
_WITHIN = """id IN (
    SELECT id FROM reports WHERE created >= (SELECT max(created) FROM reports WHERE created <= ?) - ?
    UNION ALL SELECT id FROM reports WHERE created IS NULL
)"""
_PHRASE = """instr(lower(summary), lower(?)) OR EXISTS (
    SELECT 1 FROM comments WHERE report_id = reports.id
    AND instr(lower(replace(text, char(10), ' ')), lower(?))
)"""


def condition_for(name: str, alternatives: list[str]) -> Condition | None:
    """None for a name that is no filter. A value that the filter cannot read raises ValueError."""
    conditions = [found for value in alternatives if (found := _condition(name, value))]
    if not conditions:
        return None
    parameters = tuple(parameter for condition in conditions for parameter in condition.parameters)
    return Condition(" OR ".join(f"({condition.sql})" for condition in conditions), parameters)


def parse_span(typed: str) -> int | None:
    """The seconds in a length such as 14d or 2w."""
    span = _SPAN.fullmatch(typed)
    return int(span[1]) * _SPAN_UNITS[span[2].lower()] if span else None


def _condition(name: str, value: str) -> Condition | None:
    if name in FIELDS:
        # Jira joins several components or versions with commas.
        return Condition(f"', ' || {FIELDS[name]} || ',' LIKE ? ESCAPE '\\'", (f"%, {_pattern(value)},%",))
    if name in LISTS:
        sql = f"EXISTS (SELECT 1 FROM json_each({LISTS[name]}) WHERE value LIKE ? ESCAPE '\\')"
        return Condition(sql, (_pattern(value + "*" * (name == "flag")),))
    if name in TEXTS:
        return Condition(f"{name} LIKE ? ESCAPE '\\'", (f"%{_pattern(value)}%",))
    if name in DATES:
        return Condition(f"{name} >= ? AND {name} < ?", _date_range(value))
    if name == "within":
        if (seconds := parse_span(value)) is None:
            raise ValueError("write a length such as 36h, 14d, 6w, 3m or 1y")
        return Condition(_WITHIN, (times.now() + times.DAY, seconds))
    if name in ("is", "has"):
        if (state := f"{name}:{value.lower()}") not in STATES:
            raise ValueError("there is no such filter")
        return Condition(STATES[state], (times.now(),) if state == "is:snoozed" else ())
    return Condition(_PHRASE, (value, value)) if name == "phrase" else None


def _pattern(value: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", value[:1000]).replace("*", "%")


def _date_range(typed: str) -> tuple[int, int]:
    earliest, latest = -(2**62), 2**62
    if ".." in typed:
        first, _, last = typed.partition("..")
        return _period(first)[0] if first else earliest, _period(last)[1] if last else latest
    date = typed.lstrip("<>=")
    start, end = _period(date)
    ranges = {">": (end, latest), ">=": (start, latest), "<": (earliest, start), "<=": (earliest, end)}
    return ranges.get(typed.removesuffix(date), (start, end))


def _period(typed: str) -> tuple[int, int]:
    """The start and end of a year, month or day."""
    from dateutil.relativedelta import relativedelta

    date = _PERIOD.fullmatch(typed)
    if not date or date[1] == "9999":
        raise ValueError("write a date such as 2024-03-01, >=2024-03 or 2023..2024")
    start = datetime(int(date[1]), int(date[2] or 1), int(date[3] or 1), tzinfo=UTC)
    length = relativedelta(days=1) if date[3] else relativedelta(months=1 if date[2] else 12)
    return times.from_datetime(start), times.from_datetime(start + length)
