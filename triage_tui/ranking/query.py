"""A question for the rankers: a report, and the moment from which the tracker is seen."""

from msgspec import Struct

from triage_tui.mirror import past
from triage_tui.mirror.groups import FOREVER
from triage_tui.model import Comment, Report

DRAFT_ID = -1


class Query(Struct, frozen=True):
    report: Report
    moment: int = FOREVER
    typing: bool = False

    @classmethod
    def live(cls, report: Report) -> "Query":
        """Against the tracker as it is, later reports included."""
        return cls(report)

    @classmethod
    def as_filed(cls, report: Report) -> "Query":
        """The report as filed, against the tracker as it stood then."""
        return cls(past.as_filed(report), report.created or 0)

    @classmethod
    def draft(cls, text: str, typing: bool = False) -> "Query":
        """The first line is the summary. While `typing`, the last word may be unfinished."""
        summary, _, description = text.lstrip().replace("\r\n", "\n").partition("\n")
        report = Report(id=DRAFT_ID, summary=summary, comments=[Comment(0, description)])
        return cls(report, typing=typing and text[-1:].isalpha())

    @property
    def is_draft(self) -> bool:
        return self.report.id == DRAFT_ID
