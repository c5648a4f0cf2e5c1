"""How Mozilla's and Red Hat's servers differ from a stock Bugzilla."""

import os
import re
from enum import StrEnum

from msgspec import Struct

from triage_tui import times
from triage_tui.sources.bugzilla.address import host_of

_MOZILLA_HOST = "bugzilla.mozilla.org"
_SOCORRO = "https://crash-stats.mozilla.org"


class Login(StrEnum):
    """Where a server looks for the key."""

    HEADER = "header"
    PARAMETER = "parameter"
    BEARER = "bearer"


class Site(Struct, frozen=True):
    """`spacing` is the least number of seconds between two reads other than searches."""

    logins: tuple[Login, ...] = (Login.HEADER, Login.PARAMETER)
    batch_size: int = 500
    # As many connections as a browser opens.
    concurrency: int = 6
    spacing: float = 0
    block_seconds: int = 0
    # Under a day, so that a sync each morning always reconciles.
    reconcile_after: int = 20 * times.HOUR


STOCK = Site()
# Searches carry the comments, so pages are heavy. 75 other reads in a minute earn an hour's block.
MOZILLA = Site(logins=(Login.HEADER,), batch_size=200, concurrency=2, spacing=1, block_seconds=times.HOUR)
# Large pages time out, and an anonymous listing takes a request for every 20 bugs.
RED_HAT = Site(logins=(Login.BEARER,), batch_size=100, concurrency=2, reconcile_after=7 * times.DAY)


def site_of(url: str, version: str) -> Site:
    """Mozilla's versions look like 20250101.1, and Red Hat's like 5.0.4.rh103."""
    if host_of(url) == _MOZILLA_HOST or re.match(r"[0-9]{8}\.", version):
        return MOZILLA
    if host_of(url) == "bugzilla.redhat.com" or ".rh" in version:
        return RED_HAT
    return STOCK


def poll_interval(url: str) -> int:
    """The least number of seconds that the site asks for between two polls."""
    return 300 if host_of(url) == _MOZILLA_HOST else 0


def socorro_url(url: str) -> str:
    """Where the crash reports are that this tracker's bugs link to, or ""."""
    return os.environ.get("TRIAGE_SOCORRO_URL", _SOCORRO if host_of(url) == _MOZILLA_HOST else "").rstrip("/")
