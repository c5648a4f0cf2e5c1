"""A case is one report with its candidates: all that a verdict rests on."""

from msgspec import Struct

from triage_tui.decisions.fixes import Closure, closure_of
from triage_tui.decisions.history import reminders, standing_decisions
from triage_tui.decisions.news import news_since
from triage_tui.decisions.verdicts import SETTLING, settled_text
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import linked_groups
from triage_tui.mirror.names import name_of
from triage_tui.mirror.reports import load_headers, load_report, load_reports
from triage_tui.model import Candidate, Crash, Decision, Report, Verdict
from triage_tui.ranking.confidence import STRONG, WEAK
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.text.phrases import counted
from triage_tui.traces.extract import crashes_of


class Match(Struct):
    """A candidate with its master. A ranker without confidence makes it neither strong nor weak."""

    candidate: Candidate
    master: Report
    closure: Closure | None
    is_related: bool = False

    @property
    def is_strong(self) -> bool:
        return (self.candidate.confidence or 0) >= STRONG and not self.is_related

    @property
    def is_weak(self) -> bool:
        return self.candidate.confidence is not None and self.candidate.confidence < WEAK

    @property
    def is_regression(self) -> bool:
        return self.closure is not None and self.closure.is_regression


class Case(Struct):
    """`notices` say what the tracker and the user have done about the report so far."""

    report: Report
    crashes: list[Crash]
    ranker: str
    matches: list[Match]
    notices: list[str] = []
    has_news: bool = False

    @property
    def involved(self) -> set[int]:
        """A link to or from any of these reports can change the case."""
        return {self.report.id}.union(*(match.candidate.members for match in self.matches))


def report_case(mirror: Mirror, finder: Finder, report_id: int, ranker: str) -> Case:
    report = load_report(mirror, report_id)
    matches = _matches(mirror, report, finder.similar(Query.live(report), ranker))
    case = Case(report, finder.crashes(report_id), ranker, matches)
    decisions = standing_decisions(mirror, report_id)
    related = {decision.other_id for decision in decisions if decision.verdict is Verdict.RELATED}
    for match in matches:
        match.is_related = not related.isdisjoint(match.candidate.members)

    if not report.is_open:
        case.notices.append(settled_text(mirror, report))
    elif news := _news(mirror, case, decisions):
        case.has_news = True
        case.notices.append(f"Since you decided: {', '.join(news)}.")
    case.notices += reminders(mirror, decisions)
    group = linked_groups(mirror, [report_id]).get(report_id)
    if group and group.head == report_id:
        case.notices.append(
            f"{name_of(report)} is the master of {counted(len(group.members) - 1, 'duplicate')}."
        )
    return case


def draft_case(mirror: Mirror, finder: Finder, text: str, ranker: str, *, typing: bool) -> Case:
    query = Query.draft(text, typing=typing)
    draft = query.report
    return Case(draft, crashes_of(draft), ranker, _matches(mirror, draft, finder.similar(query, ranker)))


def _matches(mirror: Mirror, report: Report, candidates: list[Candidate]) -> list[Match]:
    masters = load_headers(mirror, [candidate.id for candidate in candidates])
    masters |= load_reports(mirror, [master.id for master in masters.values() if not master.is_open])
    return [
        Match(candidate, master, closure_of(master, report))
        for candidate in candidates
        if (master := masters.get(candidate.id))
    ]


def _news(mirror: Mirror, case: Case, decisions: list[Decision]) -> list[str]:
    settling = [decision for decision in decisions if decision.verdict in SETTLING]
    if not settling:
        return []
    strong = load_headers(mirror, [match.candidate.matched for match in case.matches if match.is_strong])
    tags = [decision.tag for decision in decisions]
    return news_since(settling[-1], case.report, case.crashes, list(strong.values()), tags)
