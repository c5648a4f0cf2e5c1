"""The lines that say why a candidate is offered, how it ended, and what a merge would lose."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from triage_tui import times
from triage_tui.decisions.comparison import Comparison
from triage_tui.decisions.fixes import Closure
from triage_tui.model import FIXED, Candidate, Report
from triage_tui.tui.text import line

_SCORE_NAMES = {"bm25f": "BM25F", "rep": "REP", "hmm": "HMM"}


def scores_of(candidate: Candidate) -> str:
    shown = (
        f"{_SCORE_NAMES.get(name, name)} {score:.{2 if name == 'trace' else 1}f}"
        for name, score in candidate.scores.items()
    )
    return " · ".join(shown)


def notice_lines(notices: Sequence[str]) -> list[Text]:
    return [line(f"» {notice}", "warning") for notice in notices]


def evidence_of(comparison: Comparison, candidate: Candidate | None, offer_key: str = "") -> Iterator[Text]:
    """`offer_key` is the key that offers what the master lacks for the comment."""
    if candidate and candidate.reasons:
        yield _labelled("Why", line("; ".join(candidate.reasons)))
    if closure := comparison.closure:
        yield _labelled(
            "Fixed" if closure.resolution == FIXED else "Ended", _ending(closure, comparison.left.report)
        )
        if closure.comment:
            yield _labelled("", line(f"“{closure.comment.text.strip()[:600]}”", "muted"))
    if comparison.lacks and offer_key:
        lacks = line(", ".join(lack.what for lack in comparison.lacks))
        if any(lack.offer for lack in comparison.lacks):
            lacks.append_text(Text.assemble("  ", line(offer_key, "key"), (" adds to comment", "muted")))
        yield _labelled("Lacks", lacks)
    if offer_key and comparison.left.report.is_private != comparison.master.is_private:
        yield _labelled("Mind", Text("one report is private and the other public", "bad"))


def _ending(closure: Closure, report: Report) -> Text:
    date = times.to_date(closure.when) or "on an unknown date"
    if closure.resolution != FIXED:
        return line(f"{closure.resolution} {date}")
    fix = f"in {closure.version[:40]}" if closure.version else "(version not stated)"
    ending = line(f"{date} {fix}; reporter has {report.version or 'no version'}")
    return Text.assemble(("possible regression: ", "bad"), ending) if closure.is_regression else ending


def _labelled(label: str, text: Text) -> Text:
    return Text.assemble((f"{label:6}", "name"), text)
