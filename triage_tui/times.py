"""Times are whole seconds since 1970 in UTC, and None where the source gave none."""

import time
from datetime import UTC, datetime

HOUR = 3600
DAY = 24 * HOUR


def now() -> int:
    return int(time.time())


def from_datetime(moment: datetime) -> int:
    """A time without a zone is taken as UTC."""
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def from_iso(text: str) -> int:
    return from_datetime(datetime.fromisoformat(text))


def to_iso(seconds: int | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def to_date(seconds: int | None) -> str:
    return "" if seconds is None else time.strftime("%Y-%m-%d", time.gmtime(seconds))


def span(seconds: float) -> str:
    """A length of time as people say it, such as "3 days"."""
    units = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR), ("minute", 60))
    for unit, length in units:
        count = int(seconds // length)
        if count >= 1:
            return f"{count} {unit}{'s' * (count > 1)}"
    return "under a minute"
