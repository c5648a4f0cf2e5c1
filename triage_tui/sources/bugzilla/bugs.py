"""Read whole bugs in batches: fields, comments, history and the list of attachments."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import (
    NO_SUCH_ALIAS,
    NO_SUCH_BUG,
    PRIVATE_BUG,
    Refused,
    TooSlow,
    expected_shape,
)
from triage_tui.sources.bugzilla.search import Bug, bugs_among

# Mozilla's search gives the three lists too. Other servers ignore the names that they do not know.
_WHOLE = {
    "include_fields": "_default,_custom,flags,comments,history,attachments",
    "exclude_fields": "attachments.data,cc,cc_detail,creator_detail,assigned_to_detail,qa_contact_detail",
}
_HIDDEN = (NO_SUCH_BUG, PRIVATE_BUG)
_SMALLEST_SLOW_BATCH = 25


def read_bug(client: Client, name: int | str, fields: dict[str, str] | None = None) -> Bug | None:
    """A bug's fields, or None if the server says that it is private or does not exist."""
    try:
        with expected_shape(client.url):
            bug: Bug = client.get(f"bug/{name}", fields)["bugs"][0]
            return bug | {"id": int(bug["id"])}
    except Refused as refusal:
        if refusal.code in (*_HIDDEN, NO_SUCH_ALIAS):
            return None
        raise


def read_whole_bugs(client: Client, ids: list[int]) -> list[Bug]:
    """A bug is left out only if the server said that it is private or does not exist.

    The lists are read after the fields, so a change in between shows as a stale time on the next sync.
    """
    bugs = in_halves(ids, lambda part: {bug["id"]: bug for bug in bugs_among(client, part, _WHOLE)})
    # A search omits bugs without saying why, and may read from a replica that lags.
    bugs |= {missing: bug for missing in set(ids) - bugs.keys() if (bug := read_bug(client, missing, _WHOLE))}
    for name, read in (("comments", _comments), ("history", _history), ("attachments", _attachments)):
        lacking = [bug_id for bug_id, bug in bugs.items() if name not in bug]
        with expected_shape(client.url):
            found = in_halves(lacking, partial(read, client))
        for bug_id in lacking:
            if bug_id in found:
                bugs[bug_id][name] = found[bug_id]
            else:
                del bugs[bug_id]
    return list(bugs.values())


def in_halves(
    ids: list[int], read: Callable[[list[int]], dict[int, Any]], hidden: Collection[int] = _HIDDEN
) -> dict[int, Any]:
    """One hidden id fails a whole batch, and a large batch can time out. Either way, halve it."""
    try:
        return read(ids) if ids else {}
    except Refused as refusal:
        if refusal.code not in hidden:
            raise
        if len(ids) == 1:
            return {}
    except TooSlow:
        if len(ids) <= _SMALLEST_SLOW_BATCH:
            raise
    middle = len(ids) // 2
    return in_halves(ids[:middle], read, hidden) | in_halves(ids[middle:], read, hidden)


def _comments(client: Client, ids: list[int]) -> dict[int, Any]:
    found = client.get(f"bug/{ids[0]}/comment", {"ids": ids[1:]})["bugs"]
    return {bug_id: list(found[str(bug_id)]["comments"]) for bug_id in ids}


def _history(client: Client, ids: list[int]) -> dict[int, Any]:
    found = {bug["id"]: bug for bug in client.get(f"bug/{ids[0]}/history", {"ids": ids[1:]})["bugs"]}
    return {bug_id: list(found[bug_id]["history"]) for bug_id in ids}


def _attachments(client: Client, ids: list[int]) -> dict[int, Any]:
    found = client.get(f"bug/{ids[0]}/attachment", {"ids": ids[1:], "exclude_fields": "data"})["bugs"]
    return {bug_id: list(found.get(str(bug_id), ())) for bug_id in ids}
