"""Bring everything derived up to date after an import or a sync."""

from contextlib import closing, suppress

from triage_tui.errors import TriageError
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.ranking import training
from triage_tui.ranking.crashes.models import refit_models
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.semantic import embedding

# A first sync should not turn into an hour of embedding; `triage embed` does the rest.
_MOST_EMBEDDED = 5000


def refresh(mirror: Mirror, progress: Progress = silent, train: bool = True) -> None:
    with closing(Finder(mirror, progress, wait=True)) as finder:
        # A model that has gone missing must not stop the morning's sync. `triage embed` names the fault.
        with suppress(TriageError):
            embedding.catch_up(mirror, progress, _MOST_EMBEDDED)
        if train:
            refit_models(mirror, finder.index, progress)
        if train and training.is_due(mirror):
            training.train(finder, progress)
