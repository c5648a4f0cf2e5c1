"""The mirror of the bundled, synthetic sample tracker."""

import shutil
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from triage_tui.errors import TriageError
from triage_tui.evaluation.activation import remember_activation
from triage_tui.mirror.database import Mirror
from triage_tui.progress import Progress, silent
from triage_tui.times import from_iso

ACTIVATED = from_iso("2022-10-01")
_UNFINISHED = "unfinished"


def sample_file() -> Path:
    """A wheel carries the sample inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    bundled = package / "sample" / "tracker.jsonl.gz"
    return bundled if bundled.exists() else package.parent / "sample_data" / bundled.name


def prepare(home: Path, progress: Progress = silent, *, reset: bool = False) -> None:
    """Fill `home` with the sample. It is marked as ready last, so an interrupted run is taken up again."""
    edition = xxh3_64_hexdigest(sample_file().read_bytes())
    with Mirror(home) as mirror:
        held = mirror.meta("sample")
        if held is None and mirror.revision:
            raise TriageError(f"{home} holds a tracker of yours. Give the demo another place with --home.")
    if held == edition and not reset:
        return
    if held and (reset or held != _UNFINISHED):
        shutil.rmtree(home)

    from triage_tui.ranking.upkeep import refresh
    from triage_tui.tracker.importing import import_files

    with Mirror(home) as mirror:
        mirror.set_meta("sample", _UNFINISHED)
        import_files(mirror, [sample_file()], progress=progress)
        remember_activation(mirror, ACTIVATED)
        # The shipped weights serve well, and training would keep a first-time user waiting.
        refresh(mirror, progress, train=False)
        mirror.set_meta("sample", edition)
