"""`triage report`: the studies, in any format."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from triage_tui.cli.common import Home, open_mirror, print_json, progress_bar, say
from triage_tui.cli.output import Format, FormatOption, print_document, print_file
from triage_tui.errors import TriageError
from triage_tui.times import from_datetime

app = typer.Typer()

_DATES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]


class Study(StrEnum):
    RETRIEVAL = "retrieval"
    JIT = "jit"
    TRACES = "traces"


@app.command()
def report(
    context: typer.Context,
    study: Annotated[Study | None, typer.Argument(help="Default: all that the mirror allows.")] = None,
    home: Home = None,
    form: FormatOption = Format.TABLE,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Seeds every sample, split and interval.")] = 0,
    ranker: Annotated[list[str] | None, typer.Option(help="retrieval: only this ranker. Repeatable.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(formats=_DATES, metavar="DATE", help="retrieval: only queries filed from this date on."),
    ] = None,
    summary_only: Annotated[
        bool, typer.Option("--summary-only", help="retrieval: ask with each query's summary alone.")
    ] = False,
    ranks: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="retrieval: write each query's ranks to this CSV file."),
    ] = None,
    trec: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="retrieval: write TREC run and qrels files into this folder."),
    ] = None,
    activated: Annotated[
        datetime | None,
        typer.Option(
            formats=_DATES, metavar="DATE", help="jit: when the process changed. The mirror remembers it."
        ),
    ] = None,
    buffer_months: Annotated[
        int, typer.Option(min=0, max=1200, help="jit: leave out this many months from that date.")
    ] = 12,
    chunks: Annotated[
        int, typer.Option(min=0, help="jit: one-year chunks a side; 0 skips the rankers.")
    ] = 100,
    sweep: Annotated[bool, typer.Option("--sweep", help="traces: also try 15 to 50 hidden states.")] = False,
) -> None:
    """Measure the rankers on this tracker, and its duplicates before and after a change of process.

    `retrieval` replays the known duplicates, `jit` compares two periods, and `traces` compares the
    stack trace matchers. Results are kept until the mirror changes.

    Example: triage report --activated 2011-01-01 --format html > report.html
    """
    given: dict[Study, dict[str, object]] = {
        Study.RETRIEVAL: {
            "ranker": ranker,
            "since": since,
            "summary-only": summary_only,
            "ranks": ranks,
            "trec": trec,
        },
        Study.JIT: {"activated": activated},
        Study.TRACES: {"sweep": sweep},
    }
    for owner, options in given.items():
        for option, value in options.items():
            if value and study not in (None, owner):
                raise typer.BadParameter(f"--{option} belongs to `triage report {owner}`.")

    from triage_tui.evaluation.settings import JitSettings, RetrievalSettings, TraceSettings
    from triage_tui.evaluation.studies import STUDIES, Choices, evaluate
    from triage_tui.evaluation.views import data, document, runs
    from triage_tui.ranking.rankers import RANKERS

    rankers = tuple(ranker or ())
    if not RANKERS.keys() >= set(rankers):
        raise typer.BadParameter(f"choose among {', '.join(RANKERS)}.", param_hint="--ranker")
    choices = Choices(
        retrieval=RetrievalSettings(rankers, _seconds(since), summary_only, seed),
        jit=JitSettings(_seconds(activated), buffer_months, chunks, seed),
        traces=TraceSettings(sweep, seed),
    )
    with open_mirror(context, home) as mirror:
        with progress_bar() as progress:
            evaluation = evaluate(mirror, [study.value] if study else STUDIES, choices, progress)
        required = Study.RETRIEVAL if ranks or trec else study
        if required and required in evaluation.skipped:
            raise TriageError(evaluation.skipped[required])
        if evaluation.retrieval and ranks:
            ranks.write_text(runs.ranks_csv(evaluation.retrieval), encoding="utf-8")
        if evaluation.retrieval and trec:
            runs.write_trec(evaluation.retrieval, trec)
        if form is Format.JSON:
            print_json(data.to_data(evaluation))
        elif form is Format.CSV:
            print_file(data.to_figures_csv(evaluation))
        else:
            print_document(document.to_document(mirror, evaluation), form)
    if form is not Format.TABLE:
        for name, lack in evaluation.skipped.items():
            say(f"Skipped {name}. {lack}")


def _seconds(moment: datetime | None) -> int | None:
    return None if moment is None else from_datetime(moment)
