"""The two sides of an activation date, and the one-year chunks on each."""

import random
from datetime import UTC, datetime

from dateutil.relativedelta import relativedelta
from msgspec import Struct

from triage_tui.times import from_datetime

SIDES = ("before", "after")


class Sides(Struct, frozen=True):
    activated: int
    buffer_ends: int

    def of(self, filed: int | None) -> str | None:
        """None within the buffer, and for a report without a date."""
        if filed is None or self.activated <= filed < self.buffer_ends:
            return None
        return "before" if filed < self.activated else "after"


def add_months(moment: int, months: int) -> int:
    return from_datetime(datetime.fromtimestamp(moment, UTC) + relativedelta(months=months))


def month_of(moment: int) -> int:
    return from_datetime(datetime.fromtimestamp(moment, UTC).replace(day=1, hour=0, minute=0, second=0))


def whole_years(sides: Sides, first_filed: int, last_filed: int) -> dict[str, list[tuple[int, int]]]:
    """Every year from the first of a month that lies on one side, within the mirrored months."""
    years: dict[str, list[tuple[int, int]]] = {side: [] for side in SIDES}
    start, limit = month_of(first_filed), add_months(month_of(last_filed), 1)
    while (end := add_months(start, 12)) <= limit:
        if end <= sides.activated:
            years["before"].append((start, end))
        elif start >= sides.buffer_ends:
            years["after"].append((start, end))
        start = add_months(start, 1)
    return years


def draw(years: list[tuple[int, int]], count: int, seed: int) -> list[tuple[int, int]]:
    """Up to `count` of them, each at most once."""
    return sorted(random.Random(seed).sample(years, min(count, len(years))))
