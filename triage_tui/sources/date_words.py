"""Teach dateutil the names of months and zones that exports use."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil import parser

from triage_tui.times import HOUR

# Jira writes its months in the user's language: German, French, Spanish, Italian, Portuguese, Dutch.
_OTHER_MONTHS = (
    "janv ene gen",
    "févr fév fev",
    "mär märz mrz mars mrt",
    "avr abr",
    "mai mag mei",
    "juni juin giu",
    "juli juil lug",
    "août ago",
    "set",
    "okt ott out",
    "",
    "dez déc dic",
)
_ZONE_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
}
# dateutil follows POSIX, where GMT+2 lies west of Greenwich.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-])")


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]
        for english, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTHS, strict=True)
    ]


_PARSER = parser.parser(_Words())


@lru_cache(maxsize=16_384)
def midnight(text: str) -> datetime:
    """Raises ValueError unless the text names a year, a month and a day."""
    text = _BEFORE_OFFSET.sub("", text).replace("./", "/")
    one, other = (
        _PARSER.parse(text, default=default, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError(text)
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name is None or seconds is not None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * HOUR
