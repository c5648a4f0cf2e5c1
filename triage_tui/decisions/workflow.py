"""The tracker's statuses: what the server said, or else what its recent reports show."""

from collections import Counter

from triage_tui.mirror.database import Mirror

_USUAL_INITIAL = ("unconfirmed", "new", "open", "to do", "needs triage", "untriaged", "triage needed")
_RECENT = "SELECT {} FROM reports ORDER BY created DESC LIMIT {}"


def initial_statuses(mirror: Mirror) -> list[str]:
    """The statuses in which reports wait for triage.

    A server also lets its staff file reports as CONFIRMED, so its own list is only the second choice.
    """
    first_status = (
        "coalesce((SELECT removed FROM history WHERE report_id = reports.id AND field = 'status'"
        " ORDER BY place LIMIT 1), CASE WHEN is_open THEN status END)"
    )
    filed = Counter(status for (status,) in mirror.rows(_RECENT.format(first_status, 300)) if status)
    allowed = mirror.meta("workflow", {}).get("initial", [])
    usual = {status for status in (*filed, *allowed) if status.lower() in _USUAL_INITIAL}
    return sorted(usual) or allowed[:1] or [status for status, _ in filed.most_common(1)]


def open_statuses(mirror: Mirror) -> list[str]:
    if statuses := mirror.meta("workflow", {}).get("statuses"):
        return [name for name, status in statuses.items() if status["is_open"]]
    return sorted(
        {status for status, is_open in mirror.rows(_RECENT.format("status, is_open", 3000)) if is_open}
    )


def can_change(mirror: Mirror, old: str, new: str) -> bool:
    """True too where the workflow is not known."""
    status = mirror.meta("workflow", {}).get("statuses", {}).get(old)
    return status is None or new in status["can_change_to"]


def uses_needinfo_flag(mirror: Mirror) -> bool:
    return any("needinfo" in flags for (flags,) in mirror.rows(_RECENT.format("flags", 3000)))


def known_values(mirror: Mirror, column: str, product: str) -> list[str]:
    """The values that a field takes in one product, the commonest first."""
    scope = "1" if column == "product" else "product = :product"
    sql = f"SELECT {column} FROM reports WHERE {scope} AND {column} != '' GROUP BY 1 ORDER BY count(*) DESC"
    return [value for (value,) in mirror.rows(sql, {"product": product})]
