"""Turn the keys in entries into the mirror's ids."""

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.drawn_links import Drawn
from triage_tui.mirror.keys import FIRST_KEYED_ID, adopt_real_ids, ids_of_keys, keyed_id
from triage_tui.sources.entries import JIRA, Entry, Name


def assign_ids(mirror: Mirror, entries: list[Entry]) -> None:
    """Give each record its `id`, and its `dupe_of` where the file has a key for that."""
    keyed = {key.upper(): entry for entry in entries if (key := entry.record.get("alias"))}
    masters = [entry.master_key for entry in entries if entry.master_key]
    if not (keyed or masters):
        return
    real_ids = {key: entry.record["id"] for key, entry in keyed.items() if _has_real_id(entry)}
    adopt_real_ids(mirror, real_ids)
    known = ids_of_keys(mirror, [*keyed, *masters])
    for key, entry in keyed.items():
        # Jira's keys outlive its ids when a site moves. Bugzilla's aliases can pass to another bug.
        if key not in real_ids or (entry.format.tracker == JIRA and key in known):
            entry.record["id"] = known.get(key) or keyed_id(key)
        known[key] = entry.record["id"]
    for entry in entries:
        if entry.master_key:
            entry.record["dupe_of"] = _id_of(Name(entry.master_key), known)


def drawn_links(mirror: Mirror, entries: list[Entry]) -> dict[int, Drawn]:
    """For entries that are already stored."""
    others = [name for entry in entries for name in (*(entry.duplicates or ()), *(entry.duplicated_by or ()))]
    known = ids_of_keys(mirror, {name.key for name in others})
    adopt_real_ids(
        mirror,
        {name.key: name.id for name in others if name.key and name.id and name.key.upper() not in known},
    )

    def ids(names: list[Name] | None) -> list[int] | None:
        return None if names is None else [_id_of(name, known) for name in names]

    return {entry.record["id"]: Drawn(ids(entry.duplicates), ids(entry.duplicated_by)) for entry in entries}


def _has_real_id(entry: Entry) -> bool:
    return entry.record.get("id", FIRST_KEYED_ID) < FIRST_KEYED_ID


def _id_of(name: Name, known: dict[str, int]) -> int:
    """A report that has not arrived gets the id that it will have, or a stand-in until it does."""
    return known.get(name.key.upper()) or name.id or keyed_id(name.key)
