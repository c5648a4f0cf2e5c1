"""Import speed, and how time and memory grow with the input, for each format.

Real reports with their comments are written in each format. Every run is a new process with an empty
mirror. "Stored" is reading and storing; "indexed" is all of `triage import --no-train`.

    python -m benchmarks.importing [FORMAT...]
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.common import data_file, print_table, triage
from benchmarks.exports import WRITERS

SMALL, LARGE = 2_000, 20_000

_STORE_ONLY = """
import sys
from pathlib import Path
from triage_tui.mirror.database import Mirror
from triage_tui.tracker.importing import import_files
import_files(Mirror(Path(sys.argv[1])), [Path(sys.argv[2])], tell=print)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def measure(*arguments: object) -> Run:
    """Memory is the peak resident size, sampled every 10 ms."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    return Run(time.perf_counter() - started, peak / 1e6)


def import_runs(name: str, bugs: list[dict]) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as scratch:
        export, homes = Path(scratch, "export"), (Path(scratch, "stored"), Path(scratch, "indexed"))
        with export.open("w", encoding="utf-8", newline="") as out:
            WRITERS[name](bugs, out)
        stored = measure("-c", _STORE_ONLY, homes[0], export)
        indexed = measure("-m", "triage_tui", "--home", homes[1], "import", "--no-train", export)
        for home in homes:
            if json.loads(triage(home, "status", "--json"))["reports"] != len(bugs):
                sys.exit(f"{name} did not import whole.")
    return stored, indexed


def row(name: str, bugs: list[dict]) -> list[str]:
    # Every tenth report, so that the small file is like the large one.
    (_, small), (stored, large) = import_runs(name, bugs[:: LARGE // SMALL]), import_runs(name, bugs)
    return [
        name,
        f"{LARGE / stored.seconds:,.0f}",
        f"{LARGE / large.seconds:,.0f}",
        f"{large.seconds / small.seconds:.1f}",
        f"{large.megabytes / small.megabytes:.2f} ({small.megabytes:.0f} to {large.megabytes:.0f} MB)",
    ]


def main() -> None:
    with gzip.open(data_file("trackers/xamarin.jsonl.gz")) as lines:
        bugs = [json.loads(line) for line in islice(lines, LARGE)]
    header = (
        "Format",
        "Stored a second",
        "Indexed a second (target 1,500)",
        "Time for 10x (target 12)",
        "Memory for 10x (target under 2)",
    )
    print_table(header, (row(name, bugs) for name in sys.argv[1:] or WRITERS))


if __name__ == "__main__":
    main()
