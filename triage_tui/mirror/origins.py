"""The trackers and sites that a mirror's reports came from."""

import re
from urllib.parse import urlsplit

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.sources.entries import BUGZILLA

WAY_OUT = "One mirror holds one tracker: give this one a folder of its own with --home DIR"

_PAGE = re.compile(
    r"https?://(?:www\.)?(.+?)/+(?:show_bug\.cgi|browse/|(?:issues|pull)/[0-9]+(?![\w-]|/\w))", re.IGNORECASE
)
_MOST_SITES = 20


class OtherTracker(TriageError):
    """The records come from another tracker than the mirror's."""


def claim_site(mirror: Mirror, url: str) -> None:
    """Raises `OtherTracker` if exports of a tracker other than this Bugzilla filled the mirror."""
    for tracker, sites in origins(mirror).items():
        if tracker and not all(_is_at(url, tracker, site) for site in sites):
            raise OtherTracker(
                f"This mirror holds reports from {_origin_text(tracker, sites[0])}. {WAY_OUT}."
            )


def check_origin(mirror: Mirror, tracker: str, site: str) -> None:
    """A synced mirror takes nothing foreign at all, since `push` would send its ids to the wrong server."""
    url = mirror.meta("bugzilla_url")
    if url and not _is_at(url, tracker, site):
        raise OtherTracker(
            f"The file comes from {_origin_text(tracker, site)}, and this mirror follows {url}. {WAY_OUT}"
        )


def origins(mirror: Mirror) -> dict[str, list[str]]:
    """The kinds of tracker, and their sites, that imports came from. "" stands for an unknown one."""
    return mirror.meta("origins", {})


def mixture(mirror: Mirror) -> list[str]:
    """The trackers or sites that imports came from, if there are several."""
    known = origins(mirror)
    trackers = sorted(filter(None, known))
    sites = sorted({site for sites in known.values() for site in sites if site})
    return trackers if len(trackers) > 1 else sites if len(sites) > 1 else []


def add_origin(mirror: Mirror, tracker: str, site: str) -> None:
    known = origins(mirror)
    sites = known.setdefault(tracker, [])
    if site not in sites and len(sites) < _MOST_SITES:
        sites.append(site)
        mirror.set_meta("origins", known)


def site_of(url: str) -> str:
    """The tracker in a report's address: a host with its path, or a GitHub repository."""
    page = _PAGE.match(url)
    return page[1].lower() if page else ""


def _is_at(url: str, tracker: str, site: str) -> bool:
    """Only hosts are compared, since a proxy may change the port or the path."""
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    return tracker in ("", BUGZILLA) and (not site or re.split("[:/]", site)[0] == host)


def _origin_text(tracker: str, site: str) -> str:
    return f"{tracker} at {site}" if tracker and site else tracker or site
