"""Bring everything derived up to date after an import or a sync."""

from contextlib import closing

from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.ranking import training
from triage_tui.ranking.crash_models import refit_models
from triage_tui.ranking.finder import Finder


def refresh(mirror: Mirror, progress: Progress = silent, train: bool = True) -> None:
    with closing(Finder(mirror, progress, wait=True)) as finder:
        if train:
            refit_models(mirror, finder.index, progress)
        if train and training.is_due(mirror):
            training.train(finder, progress)
