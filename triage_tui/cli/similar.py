"""`triage similar`: ranked duplicate candidates for reports or a draft."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage_tui.cli.common import Home, Json, console, open_mirror, print_json, progress_bar, say
from triage_tui.errors import TriageError
from triage_tui.text.phrases import EMPTY_MIRROR
from triage_tui.text.safe import one_line

if TYPE_CHECKING:
    from triage_tui.mirror.database import Mirror
    from triage_tui.model import Candidate
    from triage_tui.ranking.query import Query

app = typer.Typer()


@app.command()
def similar(
    context: typer.Context,
    ids: Annotated[
        list[str] | None, typer.Argument(help="Numbers, keys or URLs of mirrored reports.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A draft. Its first line is the summary.")] = None,
    file: Annotated[Path | None, typer.Option(help="A draft or a backtrace in a file; - is stdin.")] = None,
    ranker: Annotated[str, typer.Option(help="blend, bm25f, rep, hmm or alignment.")] = "blend",
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="Most candidates for each query.")] = 10,
    as_filed: Annotated[
        bool, typer.Option("--as-filed", help="Take each report as filed, and the tracker as it stood then.")
    ] = False,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Rank duplicate candidates for reports, or for a draft.

    Example: triage similar 8123 --limit 5
    """
    from triage_tui.mirror.reports import load_report
    from triage_tui.ranking.finder import Finder
    from triage_tui.ranking.query import Query
    from triage_tui.ranking.rankers import RANKERS
    from triage_tui.tracker.fetch import find_or_fetch

    if bool(ids) + (text is not None) + (file is not None) != 1:
        raise typer.BadParameter("give report ids, or --text, or --file.")
    if as_filed and not ids:
        raise typer.BadParameter("--as-filed needs report ids: a draft was never filed.")
    if ranker not in RANKERS:
        raise typer.BadParameter(f"choose one of {', '.join(RANKERS)}.", param_hint="--ranker")

    with open_mirror(context, home) as mirror:
        if mirror.value("SELECT id FROM reports LIMIT 1") is None:
            raise TriageError(EMPTY_MIRROR)
        ask = Query.as_filed if as_filed else Query.live
        found = [find_or_fetch(mirror, typed) for typed in ids or ()]
        queries = (
            (ask(load_report(mirror, report_id)) for report_id in found) if ids else [_draft(text, file)]
        )
        with progress_bar() as progress:
            finder = Finder(mirror, progress, wait=True)
        for query in queries:
            candidates = finder.similar(query, ranker, limit)
            if as_json:
                print_json({"query": None if query.is_draft else query.report.id, "candidates": candidates})
            else:
                _print_table(mirror, query, ranker, candidates)


def _draft(text: str | None, file: Path | None) -> "Query":
    from triage_tui.ranking.query import Query

    if file is not None:
        from triage_tui.traces.attachments import read_text

        with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as source:
            text = read_text(source)
    if not text or not text.strip():
        raise TriageError("The draft holds no text. Give a summary, a description or a trace.")
    return Query.draft(text)


def _print_table(mirror: "Mirror", query: "Query", ranker: str, candidates: "list[Candidate]") -> None:
    from rich.table import Table
    from rich.text import Text

    from triage_tui.mirror.names import name_of
    from triage_tui.mirror.reports import load_headers

    asked = "the draft" if query.is_draft else one_line(name_of(query.report))
    if not candidates:
        hint = " This ranker compares stack traces only." if ranker in ("hmm", "alignment") else ""
        say(f"No candidates for {asked}.{hint}")
        return
    has_confidence = candidates[0].confidence is not None
    title = Text(f"Candidates for {asked}: {one_line(query.report.summary)[:200]}", style="bold")
    table = Table(title=title, title_justify="left", box=None, pad_edge=False, header_style="dim")
    table.add_column("Chance" if has_confidence else "Score", justify="right", no_wrap=True)
    table.add_column("Id", no_wrap=True)
    table.add_column("State", no_wrap=True)
    table.add_column("Summary, and why", overflow="fold")
    masters = load_headers(mirror, [candidate.id for candidate in candidates])
    for candidate in candidates:
        size = f"  (group of {len(candidate.members)})" if len(candidate.members) > 1 else ""
        table.add_row(
            f"{candidate.confidence:.0%}" if has_confidence else f"{candidate.score:.2f}",
            Text(one_line(name_of(masters[candidate.id])), style="bold"),
            Text(one_line(candidate.resolution or candidate.status)),
            Text.assemble(
                one_line(candidate.summary), (f"{size}\n{one_line('; '.join(candidate.reasons))}", "dim")
            ),
        )
    console().print(table)
