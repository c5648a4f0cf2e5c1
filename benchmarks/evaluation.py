"""The cost of the studies on the Xamarin tracker: the replay of REP from a bare dump, and the JIT study."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import data_file, print_table, seconds, triage


def children_cpu() -> float:
    used = os.times()
    return used.children_user + used.children_system


def main() -> None:
    dump = data_file("trackers/xamarin.jsonl.gz")
    with TemporaryDirectory() as folder:
        home = Path(folder)
        started = children_cpu()
        triage(home, "import", "--no-train", dump)
        triage(home, "report", "retrieval", "--ranker", "rep")
        replay = children_cpu() - started
        jit = seconds(triage, home, "report", "jit", "--activated", "2014-01-01")
        jit_cpu = children_cpu() - started - replay
    print_table(
        ["Measure", "Result", "Target"],
        [
            ["Import, tune and replay REP", f"{replay:.0f} CPU-seconds", "under 54"],
            [
                "The JIT study, activation 2014-01-01",
                f"{jit:.0f} s ({jit_cpu:.0f} CPU-seconds)",
                "under 180 s",
            ],
        ],
    )


if __name__ == "__main__":
    main()
