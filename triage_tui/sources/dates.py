"""Dates, however a tracker or a spreadsheet spelled them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum

from triage_tui.errors import TriageError
from triage_tui.sources.values import BadRecord, quoted

_NO_DATE = re.compile(r"[-0: ]*|null|none|nan|nat|#?n/a", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]{1,13}(?:[.,][0-9]+)?")
_CLOCK = re.compile(
    r"(?<![0-9:+-])([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)?(?:\s*([ap])\.? ?m\b\.?)?", re.I
)
_DAY_AND_MONTH = re.compile(r"(?<![0-9])([0-9]{1,2})([/.-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LONGEST = 80
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Dates:
    """Reads the dates of one file, and learns from them whether the day or the month comes first.

    While the order is unknown, a date that needs it is guessed and noted in `guessed`.
    """

    def __init__(self, order: DateOrder | None = None, zone: tzinfo | None = None) -> None:
        self.order = order
        self.zone = zone
        self.guessed = ""
        self.lacked_zone = False

    def read(self, value: object) -> int | None:
        if isinstance(value, str) and len(value) == 20 and value[-1] == "Z":
            try:
                return _seconds(datetime.fromisoformat(value))
            except ValueError:
                pass
        text = "" if value is None else str(value).strip()
        if _NO_DATE.fullmatch(text):
            return None
        try:
            moment = self._moment(text)
            if moment.tzinfo is None:
                self.lacked_zone = self.zone is None
                moment = moment.replace(tzinfo=self.zone or UTC)
            return _seconds(moment)
        except (ValueError, OverflowError):
            raise BadRecord(f"{quoted(value)} is not a date; write it like 2021-04-03 15:50") from None

    def _moment(self, text: str) -> datetime:
        if len(text) > _LONGEST:
            raise ValueError(text)
        if _NUMBER.fullmatch(text) and not (text.isdigit() and len(text) == len("20210403")):
            return _counted(float(text.replace(",", ".")))
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return self._spelled(_DAY_AND_MONTH.sub(self._year_first, text, count=1))

    def _spelled(self, text: str) -> datetime:
        from triage_tui.sources.date_words import midnight

        # dateutil is slow, so the clock is taken out and each day is parsed once.
        clock = _CLOCK.search(text)
        if not clock:
            return midnight(text)
        hour = int(clock[1])
        if clock[4] and hour <= 12:
            hour = hour % 12 + 12 * (clock[4] in "pP")
        day = midnight(f"{text[: clock.start()]}00:00{text[clock.end() :]}")
        return day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))

    def _year_first(self, date: re.Match[str]) -> str:
        first, second, year = int(date[1]), int(date[3]), int(date[4])
        if first > 31:
            return date[0]
        if min(first, second) <= 12 < max(first, second) <= 31:
            order = DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST
            self.order = self.order or order
            if order != self.order:
                raise BadRecord(f"the date {date[0]} does not follow the order of the others ({self.order})")
        elif self.order is None and first != second and date[2] != ".":
            # Only those who put the day first write dates with dots.
            self.guessed = self.guessed or date[0]
        month, day = (first, second) if self.order == DateOrder.MONTH_FIRST else (second, first)
        century = 0 if year > 99 else 1900 if year >= 70 else 2000
        return f"{century + year}-{month:02}-{day:02}"


def zone_named(name: str) -> tzinfo:
    from dateutil import tz

    # dateutil reads "UTC+2" as people mean it, and an IANA name on any platform.
    zone = tz.gettz(f"UTC{name}" if name.startswith(("+", "-")) else name)
    if zone is None:
        raise TriageError(f"{quoted(name)} is not a time zone. Use a name such as Europe/Paris, or UTC+2.")
    return zone


def _counted(number: float) -> datetime:
    """A spreadsheet's days, or Unix seconds or milliseconds. Their ranges since 1973 do not overlap."""
    if 26_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError(number)
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _seconds(moment: datetime) -> int | None:
    """Tools write the year 1, or the start of 1970, where there is no date."""
    seconds = moment.timestamp()
    if seconds > _LATEST:
        raise ValueError(moment)
    return int(seconds) if seconds > 0 else None
