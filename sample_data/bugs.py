"""One invented report and the events of its life, written out as Bugzilla's REST API would."""

from dataclasses import dataclass, field
from typing import Any

from sample_data.problems import Voice
from triage_tui.times import DAY, from_iso, to_iso

START = from_iso("2020-07-01T00:00:00Z")
END = from_iso("2025-12-15T18:00:00Z")
# The last release is twelve days old, which explains the rush of new reports.
RELEASES = [
    (END - (12 + 125 * age) * DAY, f"{1 + (16 - age) // 4}.{(16 - age) % 4}") for age in range(16, -2, -1)
]


def release_at(moment: int, offset: int = 0) -> str:
    """The version current at a moment, or the one `offset` releases later."""
    current = sum(released <= moment for released, _ in RELEASES) - 1
    return RELEASES[max(0, current + offset)][1]


@dataclass(eq=False)
class Bug:
    voice: Voice
    created: int
    creator: str
    fields: dict[str, str]
    description: str
    id: int = 0
    master: "Bug | None" = None
    resolved: int | None = None
    comments: list[tuple[int, str, str]] = field(default_factory=list)
    edits: list[tuple[int, str, dict[str, str]]] = field(default_factory=list)

    def comment(self, when: int, who: str, text: str) -> None:
        if when < END:
            self.comments.append((when, who, text))

    def edit(self, when: int, who: str, **values: str) -> None:
        if when < END:
            self.edits.append((when, who, values))
            if "resolution" in values:
                self.resolved = when

    def as_rest(self) -> dict[str, Any]:
        fields, history = dict(self.fields), []
        for when, who, values in sorted(self.edits, key=lambda edit: edit[0]):
            changes = [
                {"field_name": name, "removed": fields[name], "added": value}
                for name, value in values.items()
                if fields[name] != value
            ]
            fields |= values
            if changes:
                history.append({"when": to_iso(when), "who": who, "changes": changes})
        comments = [(self.created, self.creator, self.description), *sorted(self.comments)]
        return {
            "id": self.id,
            **fields,
            "whiteboard": "[synthetic]",
            "is_open": not fields["resolution"],
            "dupe_of": self.master.id if self.master and self.resolved else None,
            "creator": self.creator,
            "creation_time": to_iso(self.created),
            "last_change_time": to_iso(max(event[0] for event in (*comments, *self.edits))),
            "cf_last_resolved": to_iso(self.resolved),
            "comments": [
                {"count": count, "creator": who, "creation_time": to_iso(when), "text": text}
                for count, (when, who, text) in enumerate(comments)
            ],
            "history": history,
        }
