"""What a server says about itself: its clock, its statuses and its products."""

from difflib import get_close_matches
from typing import Any

from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import expected_shape


def clock(client: Client) -> int:
    """The time on the clock that stamps changes, which can be hours from true UTC."""
    with expected_shape(client.url):
        return times.from_iso(client.get("time")["db_time"])


def workflow(client: Client) -> dict[str, Any]:
    """The statuses of a new bug, and for each status whether it is open and where it may lead."""
    found: dict[str, Any] = {"initial": [], "statuses": {}}
    with expected_shape(client.url):
        for status in client.get("field/bug/bug_status")["fields"][0]["values"]:
            moves = [move["name"] for move in status.get("can_change_to", ())]
            if status["name"]:
                found["statuses"][status["name"]] = {
                    "is_open": bool(status["is_open"]),
                    "can_change_to": moves,
                }
            else:
                found["initial"] = moves
    return found


def components_of(client: Client, products: list[str]) -> dict[str, list[str]]:
    """Each product as the server spells it, with its components. A search takes a typo for no bugs."""
    with expected_shape(client.url):
        reply = client.get("product", {"names": products, "include_fields": "name,components.name"})
        found = {
            product["name"]: [component["name"] for component in product.get("components", ())]
            for product in reply["products"]
        }
        if {name.casefold() for name in products} - {name.casefold() for name in found}:
            reply = client.get("product", {"type": "accessible", "include_fields": "name"})
            known = [product["name"] for product in reply["products"]]
            spelled = [spelling_of(name, known, f"{client.url} shows no product") for name in products]
            if spelled != products:
                return components_of(client, spelled)
    return found


def spelling_of(name: str, known: list[str], complaint: str) -> str:
    """The one of `known` that is `name` in any case."""
    by_folded = {each.casefold(): each for each in known}
    if name.casefold() in by_folded:
        return by_folded[name.casefold()]
    close = [by_folded[match] for match in get_close_matches(name.casefold(), by_folded)]
    listed = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
    hint = f"Did you mean {' or '.join(close)}?" if close else f"It has: {listed or 'none that you may see'}."
    raise TriageError(f'{complaint} named "{name}". {hint}')
