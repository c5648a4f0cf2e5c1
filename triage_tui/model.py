"""Plain values that every layer shares. Times follow `times.py`; an absent text field is ""."""

from enum import StrEnum
from typing import Any, TypedDict

from msgspec import Struct

DUPLICATE = "DUPLICATE"
FIXED = "FIXED"


class Comment(Struct, frozen=True, gc=False):
    """Count 0 is the description. Hidden comments leave gaps in the counts."""

    count: int
    text: str
    creator: str = ""
    created: int | None = None
    is_private: bool = False


class Change(Struct, frozen=True, gc=False):
    """One field's edit. `field` is a `Report` attribute where there is one, else the tracker's name."""

    when: int
    who: str
    field: str
    removed: str
    added: str


class Attachment(Struct, frozen=True, gc=False):
    """Text that may hold a trace: an attached file, or a crash report that the bug links to."""

    key: str
    name: str
    text: str
    created: int | None = None
    is_private: bool = False


class Report(Struct, kw_only=True):
    """`resolution` is "" while open, and DUPLICATE or FIXED however the tracker spells those two."""

    id: int
    alias: str = ""
    summary: str = ""
    product: str = ""
    component: str = ""
    version: str = ""
    milestone: str = ""
    priority: str = ""
    severity: str = ""
    type: str = ""
    op_sys: str = ""
    platform: str = ""
    status: str = ""
    resolution: str = ""
    is_open: bool = True
    is_private: bool = False
    dupe_of: int | None = None
    creator: str = ""
    assignee: str = ""
    whiteboard: str = ""
    url: str = ""
    created: int | None = None
    changed: int | None = None
    resolved: int | None = None
    keywords: list[str] = []
    flags: list[str] = []
    custom: dict[str, Any] = {}
    comments: list[Comment] = []
    history: list[Change] = []
    attachments: list[Attachment] = []

    @property
    def description(self) -> str:
        return self.comments[0].text if self.comments and self.comments[0].count == 0 else ""


class Record(TypedDict, total=False):
    """What a source says about a report. A key that is absent leaves the stored value alone.

    `comments`, `history` and `attachments` replace the stored lists. `some_comments` replaces only
    the comments with the same counts, and `custom` only the fields that it names.
    """

    id: int
    alias: str
    summary: str
    product: str
    component: str
    version: str
    milestone: str
    priority: str
    severity: str
    type: str
    op_sys: str
    platform: str
    status: str
    resolution: str
    is_open: bool
    is_private: bool
    dupe_of: int | None
    creator: str
    assignee: str
    whiteboard: str
    url: str
    created: int | None
    changed: int | None
    resolved: int | None
    keywords: list[str]
    flags: list[str]
    custom: dict[str, Any]
    comments: list[Comment]
    some_comments: list[Comment]
    history: list[Change]
    attachments: list[Attachment]


class Trace(Struct, frozen=True):
    """One thread or exception: function names, innermost first."""

    frames: tuple[str, ...]
    dialect: str = ""
    label: str = ""


class Crash(Struct, frozen=True):
    """The traces of one text, the primary one first, with where and when that text appeared."""

    traces: tuple[Trace, ...]
    source: str = "description"
    appeared: int = 0
    is_private: bool = False


class Candidate(Struct, kw_only=True):
    """A duplicate group. `id` ends its chain of links and `matched` is the member that scored best."""

    id: int
    summary: str
    status: str
    resolution: str
    score: float
    confidence: float | None
    matched: int
    members: list[int]
    reasons: list[str] = []
    scores: dict[str, float] = {}


class Verdict(StrEnum):
    DUPLICATE = "duplicate"
    NOT_DUPLICATE = "not-duplicate"
    RELATED = "related"
    NEW = "new"
    SNOOZE = "snooze"
    NOTE = "note"
    ACTION = "action"


class Stage(StrEnum):
    """Where a decision stands on its way to the tracker."""

    LOCAL = "local"
    STAGED = "staged"
    SENDING = "sending"
    SENT = "sent"
    EXPORTED = "exported"
    CONFLICT = "conflict"
    REVERTED = "reverted"
    UNDONE = "undone"


class Decision(Struct, kw_only=True):
    """A verdict on a report. Decisions of one `batch` were made, and are undone, together.

    `other_id` is the master, or the rejected or related report. `changes` holds the fields that an
    action sets, under the tracker's names. `seen` holds the report's `changed`, `status` and
    `resolution` as the user saw them. `tag` is unique, and `receipt` is what sending it recorded.
    """

    report_id: int
    verdict: Verdict
    stage: Stage = Stage.LOCAL
    other_id: int | None = None
    label: str = ""
    comment: str = ""
    changes: dict[str, Any] = {}
    until: int | None = None
    seen: dict[str, Any] = {}
    receipt: dict[str, Any] = {}
    created: int = 0
    batch: str = ""
    tag: str = ""
    id: int | None = None
