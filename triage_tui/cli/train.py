"""`triage train`: fit the rankers to the mirror."""

from typing import Annotated

import typer

from triage_tui.cli.common import Home, open_mirror, progress_bar, say
from triage_tui.text.phrases import counted

app = typer.Typer()


@app.command()
def train(
    context: typer.Context,
    states: Annotated[
        int | None,
        typer.Option(min=1, max=100, help="Hidden states of each group's HMM, 20 at first. Remembered."),
    ] = None,
    home: Home = None,
) -> None:
    """Fit the rankers to the mirror's known duplicates and your verdicts.

    Example: triage train
    """
    from triage_tui.ranking import training
    from triage_tui.ranking.crashes.models import refit_models, states_in_use
    from triage_tui.ranking.finder import Finder

    with open_mirror(context, home) as mirror, progress_bar() as progress:
        finder = Finder(mirror, progress, wait=True)
        refitted, states = refit_models(mirror, finder.index, progress, states), states_in_use(mirror)
        results = training.train(finder, progress)
    if refitted:
        print(f"hmm: fitted {counted(refitted, 'group')} with {states} states.")
    if not results:
        needed = training.FEWEST_DUPLICATES
        say(f"Training needs {needed} duplicates with their masters. The shipped weights stay in use.")
    for fitted in results:
        print(
            f"{fitted.ranker}: using the {'fitted' if fitted.adopted else 'shipped'} weights."
            f" MAP on the latest {fitted.held_out} duplicates:"
            f" {fitted.fitted_map:.3f} fitted, {fitted.shipped_map:.3f} shipped."
        )
