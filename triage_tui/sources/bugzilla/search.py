"""Search for bugs. The server cuts pages silently, so only an empty page ends a search."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from msgspec import Struct

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import TooSlow, expected_shape

Bug = dict[str, Any]
Item = TypeVar("Item")

LISTING_SIZE = 10_000
_SHORTEST_LISTING = 500
_LISTED_FIELDS = "id,last_change_time,creation_time,product,component"
# With ids of eight digits, a URL stays under the 8,000 bytes that servers take.
_IDS_PER_URL = 500


class Listed(Struct, frozen=True, gc=False):
    """Just enough of a bug to tell whether it is wanted, and whether a copy is stale."""

    id: int
    changed: int
    created: int | None
    product: str
    component: str


def list_bugs(client: Client, filters: dict[str, Any]) -> Iterator[list[Listed]]:
    """Pages of all matching bugs, newest first. Paging is by id, since an offset can skip bugs."""
    query = filters | {"order": "bug_id DESC", "include_fields": _LISTED_FIELDS}
    below, limit = 2**31 - 1, LISTING_SIZE
    # No bug lies below the first, so reaching it spares the request for the empty page.
    while below > 1:
        try:
            page = _search(client, query | {"f1": "bug_id", "o1": "lessthan", "v1": below, "limit": limit})
        except TooSlow:
            if limit <= _SHORTEST_LISTING:
                raise
            limit //= 4
            continue
        if not page:
            return
        for bug in page:
            if bug["id"] >= below:
                raise TriageError(
                    f"{client.url} does not page through bugs in order, so a sync would miss some."
                    " Check for a cache or proxy in the way, or import an export instead."
                )
            below = bug["id"]
        yield _listed(client, page)


def list_among(client: Client, ids: Iterable[int]) -> list[Listed]:
    """Those of `ids` that exist and may be seen."""
    return _listed(client, bugs_among(client, ids, {"include_fields": _LISTED_FIELDS}))


def bugs_among(client: Client, ids: Iterable[int], fields: dict[str, str]) -> list[Bug]:
    found: list[Bug] = []
    for chunk in chunks(ids, _IDS_PER_URL):
        wanted = set(chunk)
        while wanted:
            query = {"id": ",".join(map(str, sorted(wanted))), "limit": len(wanted)}
            page = [bug for bug in _search(client, query | fields) if bug["id"] in wanted]
            if not page:
                break
            found += page
            wanted -= {bug["id"] for bug in page}
    return found


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def _search(client: Client, query: dict[str, Any]) -> list[Bug]:
    with expected_shape(client.url):
        bugs = client.get("bug", query)["bugs"]
        if not isinstance(bugs, list) or not all(isinstance(bug["id"], int) for bug in bugs):
            raise TypeError("no list of bugs")
    return bugs


def _listed(client: Client, bugs: list[Bug]) -> list[Listed]:
    with expected_shape(client.url):
        return [
            Listed(
                bug["id"],
                times.from_iso(bug["last_change_time"]),
                times.from_iso(bug["creation_time"]) if bug.get("creation_time") else None,
                bug["product"],
                # Red Hat's components are lists.
                ", ".join(bug["component"]) if isinstance(bug["component"], list) else bug["component"],
            )
            for bug in bugs
        ]
