"""A case on screen: its candidates, and the selected one beside the report."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from triage_tui.decisions.comparison import Comparison, compare, side_of
from triage_tui.decisions.desk import Desk
from triage_tui.errors import TriageError
from triage_tui.mirror.names import name_of
from triage_tui.model import Report
from triage_tui.text.phrases import counted
from triage_tui.tui.evidence import evidence_of, notice_lines, scores_of
from triage_tui.tui.text import line, pane_title, report_title
from triage_tui.tui.widgets.candidate_list import CandidateList
from triage_tui.tui.widgets.pair_view import PairView
from triage_tui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from triage_tui.decisions.cases import Case, Match
    from triage_tui.tui.page import Page

# A case, and its comparison with the first candidate that is not folded.
Prepared = tuple["Case", Comparison | None]


def prepare(desk: Desk, case: "Case") -> Prepared:
    first = next((match for match in case.matches if not match.is_weak), None)
    return case, _comparison(desk, case, first) if first else None


class CasePane(Vertical):
    """Every part is drawn from the one `case`, so a report never stands beside another's candidates.

    For a draft, only the candidate is shown, and no verdict is offered.
    """

    screen: "Page"

    def __init__(self, *, is_draft: bool = False) -> None:
        super().__init__()
        self.case: Case | None = None
        self.comparison: Comparison | None = None
        self.candidates = CandidateList()
        self.pair = PairView()
        self._is_draft = is_draft
        self._shows_weak = False

    def compose(self) -> ComposeResult:
        yield self.candidates
        yield self.pair

    def show_nothing(self, message: Text, report: Report | None = None) -> None:
        """With a `report`, its heading stands alone until its case arrives."""
        self.case = self.comparison = None
        self._shows_weak = False
        self.screen.app.foreground.cancel(self._slot)
        self.candidates.list_matches([], 0, message)
        self.candidates.border_title = pane_title(
            f"Candidates for {name_of(report)}" if report else "Candidates"
        )
        self.pair.border_title = pane_title("Report", name_of(report)) if report else ""
        if report:
            self.pair.show_heading(report)
        else:
            self.pair.show([])

    def show(self, case: "Case", comparison: Comparison | None) -> None:
        """A fresh case of the same report keeps its selection."""
        is_same = self.case is not None and self.case.report.id == case.report.id
        kept = self.candidates.selected if is_same and not self._is_draft else None
        self._shows_weak &= is_same
        self.case, self.comparison = case, comparison
        self.candidates.asked = case.report.summary
        self._list(kept)

    def chosen(self) -> "tuple[Case, Match]":
        """The case and candidate that the user sees."""
        if self.case is None:
            raise TriageError("No candidate is on screen yet.")
        if self.candidates.selected is None:
            folded = f" {self.screen.key_for('weak')} shows the weak ones." if self.case.matches else ""
            raise TriageError(f"No candidate is selected.{folded}")
        return self.case, self.candidates.selected

    def select(self, index: int) -> None:
        """Going past the last candidate unfolds the weak ones."""
        if index >= self.candidates.count and not self._shows_weak:
            index = self.candidates.count
            self.switch_weak()
        self.candidates.move_to(index)
        self._follow_selection()

    def drop_selected(self) -> None:
        """A rejected candidate goes at once, so no key can fall on it while the report is ranked again."""
        if self.case:
            place = self.candidates.cursor
            self.case.matches = [
                match for match in self.case.matches if match is not self.candidates.selected
            ]
            self._list(None)
            self.select(min(place, self.candidates.count - 1))

    def switch_weak(self) -> None:
        if self.case:
            self._shows_weak = not self._shows_weak
            self._list(self.candidates.selected)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        event.stop()
        self.select(event.index)
        if event.is_double:
            self.screen.app.call_later(self.screen.perform, "compare")

    @property
    def _slot(self) -> str:
        return f"comparison {id(self)}"

    def _list(self, kept: "Match | None") -> None:
        assert self.case
        matches = [match for match in self.case.matches if self._shows_weak or not match.is_weak]
        ids = [match.candidate.id for match in matches]
        cursor = ids.index(kept.candidate.id) if kept and kept.candidate.id in ids else 0
        folded = len(self.case.matches) - len(matches)
        weak = (
            f"{counted(folded, 'weak match', 'weak matches')} ({self.screen.key_for('weak')})"
            if folded
            else ""
        )
        nothing = f"No likely duplicate. {weak}" if folded else "This ranker found nothing alike."
        self.candidates.list_matches(matches, cursor, line(nothing, "muted"))
        subject = "the draft" if self._is_draft else name_of(self.case.report)
        remarks = [self.case.ranker, f"{len(matches)} listed" * (len(matches) > 3), weak * bool(matches)]
        self.candidates.border_title = pane_title(f"Candidates for {subject}", *remarks)
        self._follow_selection()

    def _follow_selection(self) -> None:
        case, match = self.case, self.candidates.selected
        worker = self.screen.app.foreground
        worker.cancel(self._slot)
        if case is None:
            return
        if match is None or (self.comparison and self.comparison.right.report.id == match.candidate.matched):
            self._draw(self.comparison if match else None)
        else:
            if [side.report for side in self.pair.sides[:1]] != [case.report] and not self._is_draft:
                self._draw(None)
            worker.submit(self._slot, lambda desk: _comparison(desk, case, match), self._draw)

    def _draw(self, comparison: Comparison | None) -> None:
        assert self.case
        self.comparison = comparison
        case, match = self.case, self.candidates.selected
        notices = notice_lines(case.notices[:2])
        if comparison is None or match is None:
            self.pair.border_title = (
                "" if self._is_draft else pane_title("Report", report_title(case.report).plain)
            )
            self.pair.show([] if self._is_draft else [side_of(case.report, case.crashes)], (), notices)
            return
        offer_key = "" if self._is_draft else self.screen.key_for("duplicate_with_comment")
        right = report_title(comparison.right.report, comparison.master)
        sides, titles = [comparison.left, comparison.right], [report_title(case.report), right]
        self.pair.border_title = pane_title("Compare", scores_of(match.candidate))
        evidence = [*notices, *evidence_of(comparison, match.candidate, offer_key)]
        self.pair.show(sides[self._is_draft :], titles[self._is_draft :], evidence)


class CaseKeys:
    """The actions of a screen that has a CasePane."""

    pane: CasePane
    ranker = ""

    def rank_again(self) -> None:
        raise NotImplementedError

    def action_next_candidate(self) -> None:
        self.pane.select(self.pane.candidates.cursor + 1)

    def action_previous_candidate(self) -> None:
        self.pane.select(self.pane.candidates.cursor - 1)

    def action_weak(self) -> None:
        self.pane.switch_weak()

    def action_ranker(self) -> None:
        from triage_tui.ranking.rankers import DEFAULT_RANKER, RANKERS

        names = list(RANKERS)
        self.ranker = names[(names.index(self.ranker or DEFAULT_RANKER) + 1) % len(names)]
        self.rank_again()

    async def action_compare(self) -> None:
        from triage_tui.tui.screens.pair import PairScreen

        if case := self.pane.case:
            match = self.pane.candidates.selected
            group = match.candidate if match else None
            others = list(dict.fromkeys([group.matched, group.id, *group.members])) if group else []
            await self.pane.app.push_screen(PairScreen(case.report, others, group))

    async def action_trace(self) -> None:
        from triage_tui.tui.screens.trace import TraceScreen

        if comparison := self.pane.comparison:
            await self.pane.app.push_screen(TraceScreen(comparison.left, comparison.right))
        elif case := self.pane.case:
            await self.pane.app.push_screen(TraceScreen(side_of(case.report, case.crashes), None))


def _comparison(desk: Desk, case: "Case", match: "Match") -> Comparison:
    return compare(desk.mirror, desk.finder, case.report, case.crashes, match.candidate.matched)
