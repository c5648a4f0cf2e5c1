"""Duplicate groups: the connected components of the links known at a moment."""

from collections.abc import Iterable

from msgspec import Struct

from triage_tui.mirror.database import Mirror, json_ids

FOREVER = 2**62

# The decisions that count as links. Once sent, one is the tracker's own, which a colleague may remove.
OWN_LINKS = "verdict = 'duplicate' AND stage IN ('staged', 'sending', 'exported')"
_LINKS_TOUCHING = f"""
WITH wanted AS (SELECT value FROM json_each(:ids)),
edges AS (
    SELECT report_id, master_id, linked, 0 AS mine FROM wanted CROSS JOIN links ON report_id = value
    UNION ALL SELECT report_id, master_id, linked, 0 FROM wanted CROSS JOIN links ON master_id = value
    UNION ALL SELECT report_id, other_id, created, 1 FROM wanted CROSS JOIN decisions ON report_id = value
        WHERE {OWN_LINKS}
    UNION ALL SELECT report_id, other_id, created, 1 FROM wanted CROSS JOIN decisions ON other_id = value
        WHERE {OWN_LINKS}
)
SELECT report_id, master_id, coalesce(duplicate.created, 0), coalesce(master.created, 0) FROM edges
JOIN reports duplicate INDEXED BY reports_filed ON duplicate.id = report_id
JOIN reports master INDEXED BY reports_filed ON master.id = master_id
WHERE linked < :moment AND coalesce(duplicate.created, 0) < :moment AND coalesce(master.created, 0) < :moment
ORDER BY mine DESC, linked
"""


class Group(Struct, frozen=True, gc=False):
    """`members` are in filing order, and `filed` holds their filing times. `head` ends the chain."""

    head: int
    members: tuple[int, ...]
    filed: tuple[int, ...]


def linked_groups(mirror: Mirror, ids: Iterable[int], moment: int = FOREVER) -> dict[int, Group]:
    """The group of every report linked with one of `ids`. Reports without links are left out."""
    masters: dict[int, int] = {}
    neighbours: dict[int, list[int]] = {}
    filed: dict[int, int] = {}
    asked = frontier = set(ids)
    while frontier:
        for report_id, master_id, report_filed, master_filed in mirror.rows(
            _LINKS_TOUCHING, {"ids": json_ids(frontier), "moment": moment}
        ):
            masters[report_id] = master_id
            filed[report_id], filed[master_id] = report_filed, master_filed
            neighbours.setdefault(report_id, []).append(master_id)
            neighbours.setdefault(master_id, []).append(report_id)
        frontier = filed.keys() - asked
        asked = asked | frontier

    groups: dict[int, Group] = {}
    for start in filed:
        if start not in groups:
            members = sorted(_component(start, neighbours), key=lambda member: (filed[member], member))
            # A loop has no end, so its earliest report stands in.
            head = next((member for member in members if member not in masters), members[0])
            group = Group(head, tuple(members), tuple(filed[member] for member in members))
            groups.update(dict.fromkeys(members, group))
    return groups


def all_groups(mirror: Mirror) -> list[Group]:
    """Every group of two or more, by its earliest report."""
    linked = mirror.rows("SELECT report_id FROM links UNION SELECT report_id FROM decisions")
    groups = linked_groups(mirror, [row[0] for row in linked])
    distinct = {group.head: group for group in groups.values()}
    return sorted(distinct.values(), key=lambda group: (group.filed[0], group.members[0]))


def _component(start: int, neighbours: dict[int, list[int]]) -> set[int]:
    reached, waiting = {start}, [start]
    while waiting:
        for neighbour in neighbours[waiting.pop()]:
            if neighbour not in reached:
                reached.add(neighbour)
                waiting.append(neighbour)
    return reached
