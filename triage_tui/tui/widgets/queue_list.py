"""The reports of a queue. Their rows are read from the mirror a page at a time."""

from typing import TYPE_CHECKING

from rich.text import Text

from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers
from triage_tui.model import Report
from triage_tui.tui.text import line, percent, spread, told_apart
from triage_tui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from triage_tui.tui.app import TriageApp

_PAGE = 64
_NEARBY = 6


class QueueList(RowList):
    app: "TriageApp"

    def __init__(self) -> None:
        super().__init__(self._row)
        self.ids: list[int] = []
        self._headers: dict[int, Report | None] = {}
        self._name_width = 1

    @property
    def current(self) -> Report | None:
        """Without its comments. None too for a report that a sync has removed."""
        return self._header(self.cursor) if self.ids else None

    def list_reports(self, ids: list[int], cursor: int) -> None:
        self.ids = ids
        self.fill(len(ids), cursor)

    def refresh_report(self, report_id: int) -> None:
        in_view = self.ids[self.top : self.top + self.page]
        if report_id in in_view:
            self.refresh_row(self.top + in_view.index(report_id))

    def forget_rows(self) -> None:
        self._headers.clear()
        self.refresh()

    def _header(self, index: int) -> Report | None:
        if self.ids[index] not in self._headers:
            if len(self._headers) > 50 * _PAGE:
                self._headers.clear()
            start = index - index % _PAGE
            page = self.ids[start : start + _PAGE]
            loaded = load_headers(self.app.mirror, page)
            self._headers |= dict.fromkeys(page) | loaded
            self._name_width = max(self._name_width, *(len(name_of(each)) for each in loaded.values()), 1)
        return self._headers[self.ids[index]]

    def _row(self, index: int, width: int) -> Text:
        report = self._header(index)
        if report is None:
            return Text(f"{self.ids[index]} is no longer in the mirror", "muted")
        assessment = self.app.survey.assessments.get(report.id)
        tests = assessment.tests if assessment else frozenset()
        sureness = percent(assessment.confidence) if assessment and assessment.confidence else ""
        start = Text.assemble(
            (f"{name_of(report):>{self._name_width}} ", "name"),
            (f"★{sureness:>3} ", "strong") if "is:likely" in tests else (f" {sureness:>3} ", "muted"),
        )
        nearby = [self._headers.get(each) for each in self.ids[max(index - _NEARBY, 0) : index + _NEARBY]]
        others = [each.summary for each in nearby if each and each is not report]
        tags = [
            Text("regr?", "bad") if "is:regression" in tests else None,
            Text("private", "bad") if report.is_private else None,
            line((report.resolution or report.status)[:9], "warning") if not report.is_open else None,
        ]
        end = Text(" ").join(tag for tag in tags if tag)
        room = width - start.cell_len - end.cell_len - bool(end)
        return spread(start + told_apart(report.summary, others, room), end, width)
