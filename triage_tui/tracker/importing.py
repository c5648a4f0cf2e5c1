"""Import export files into the mirror."""

import gzip
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec

from triage_tui.mirror.database import Mirror
from triage_tui.mirror.store import store
from triage_tui.progress import Progress, silent
from triage_tui.sources.bugzilla_json import to_record


def import_files(mirror: Mirror, paths: Sequence[Path], *, progress: Progress = silent) -> Counter[str]:
    counts: Counter[str] = Counter()
    for path in paths:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            while batch := [to_record(msgspec.json.decode(line)) for line in islice(lines, 500)]:
                counts += store(mirror, batch)
                progress("Reading", counts.total(), None)
    return counts
