"""What every format's reader hands on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, structs

from triage_tui.errors import TriageError
from triage_tui.model import Comment, Record
from triage_tui.sources.values import BadRecord, id_or_key

if TYPE_CHECKING:
    from triage_tui.sources.dates import Dates

BUGZILLA, JIRA, GITHUB = "Bugzilla", "Jira", "GitHub"


class BadFile(TriageError):
    """The rest of a file cannot be read."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Format(NamedTuple):
    """`tracker` is "" where the file does not show which kind it comes from."""

    name: str
    tracker: str


class Name(NamedTuple):
    """A report by its key, its numeric id or both."""

    key: str = ""
    id: int | None = None


class File(NamedTuple):
    """An attachment whose content is in the export, as base64 or as text."""

    key: str
    name: str
    content_type: str
    created: int | None
    is_private: bool
    base64: str = ""
    text: str = ""


class Entry(Struct, gc=False):
    """A record, with what can only be settled against the mirror.

    A report known only by its key has no id in `record` yet. `duplicates` and `duplicated_by` are
    links as Jira draws them, None where the file does not show them. `reply` is a comment that came
    without its report. `may_hide_duplicate` marks a close reason read without the comments, which
    could overrule it.
    """

    record: Record
    format: Format
    line: int = 0
    master_key: str = ""
    duplicates: list[Name] | None = None
    duplicated_by: list[Name] | None = None
    files: list[File] | None = None
    reply: Comment | None = None
    may_hide_duplicate: bool = False
    lacks_zone: bool = False


class Skipped(NamedTuple):
    """Something that is rightly in an export but is no report. `what` is in the singular."""

    what: str


class Refused(NamedTuple):
    line: int
    cause: str


class Raw(NamedTuple):
    """A record as its file has it, and the function that reads it."""

    line: int
    value: Any
    convert: Callable[[Any, "Dates"], Entry | Skipped]


def put_thread(record: Record, description: str | None, replies: list[Comment], *, whole: bool) -> None:
    """Only a description with all of its replies may replace the stored comments."""
    if description is not None:
        replies = [Comment(0, description, record.get("creator", ""), record.get("created")), *replies]
    if whole and description is not None:
        record["comments"] = replies
    elif replies:
        record["some_comments"] = replies


def in_order(comments: list[Comment]) -> list[Comment]:
    """Counts that repeat are dealt again, or one comment would replace another."""
    if len({comment.count for comment in comments}) == len(comments):
        return comments
    return [structs.replace(comment, count=place) for place, comment in enumerate(comments)]


def named(record: Record, name: Name) -> Record:
    """Give a record its id, its key or both."""
    if name.id is not None:
        record["id"] = name.id
    if name.key:
        record["alias"] = name.key
    return record


def name_from(*spellings: str) -> Name:
    """The first number and the first key among some ids. Raises `BadRecord` if there is neither."""
    values = [id_or_key(spelling) for spelling in spellings if spelling.strip()]
    if not values:
        raise BadRecord("the record has no id")
    key = next((value for value in values if isinstance(value, str)), "")
    return Name(key, next((value for value in values if isinstance(value, int)), None))
