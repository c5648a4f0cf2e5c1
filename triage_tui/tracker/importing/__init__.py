"""Import export files into the mirror."""

from triage_tui.tracker.importing.job import import_files
from triage_tui.tracker.importing.outcome import Outcome

__all__ = ["Outcome", "import_files"]
