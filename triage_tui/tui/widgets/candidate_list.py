"""The ranked candidates of one report, with the weak ones folded away."""

from typing import TYPE_CHECKING

from rich.text import Text

from triage_tui.mirror.names import name_of
from triage_tui.tui.text import age, fitted, line, percent, spread, told_apart
from triage_tui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from triage_tui.decisions.cases import Match


class CandidateList(RowList):
    """`asked` is the summary of the report that they were found for."""

    def __init__(self) -> None:
        super().__init__(self._row)
        self.matches: list[Match] = []
        self.asked = ""

    @property
    def selected(self) -> "Match | None":
        return self.matches[self.cursor] if self.matches else None

    def list_matches(self, matches: "list[Match]", cursor: int, placeholder: Text) -> None:
        self.matches, self.placeholder = matches, placeholder
        self.fill(len(matches), cursor)

    def _row(self, index: int, width: int) -> Text:
        match = self.matches[index]
        candidate, master = match.candidate, match.master
        names = max(len(name_of(each.master)) for each in self.matches)
        states = min(max(len(each.master.resolution or each.master.status) for each in self.matches), 11)
        sureness = (
            percent(candidate.confidence) or f"{candidate.score:.{1 if abs(candidate.score) >= 10 else 2}f}"
        )
        start = Text.assemble(
            ("★" if match.is_strong else " ", "strong"),
            (f"{sureness:>4} ", "strong" if match.is_strong else "muted" if match.is_weak else ""),
            (f"{name_of(master):>{names}} ", "name"),
            fitted(line(master.resolution or master.status, "good" if master.is_open else "warning"), states),
            (f" {age(master):>4} ", "muted"),
        )
        trace = candidate.scores.get("trace")
        tags = [
            Text(
                "possible regression" if width > 90 else "regression?", "bad" if match.is_strong else "muted"
            )
            if match.is_regression
            else None,
            Text("related", "warning") if match.is_related else None,
            Text("private", "bad") if master.is_private else None,
            Text(f"trace {trace:.2f}", "muted") if trace else None,
            Text(f"×{len(candidate.members)}", "bold" if candidate.members[1:] else "muted"),
        ]
        end = Text(" ").join(tag for tag in tags if tag)
        style = "bold" if match.is_strong else "muted" if match.is_weak else ""
        room = width - start.cell_len - end.cell_len - 1
        return spread(start + told_apart(master.summary, [self.asked], room, style), end, width)
