"""From Xamarin's dump to the first candidates: the import with its training, queries, and the screen."""

import random
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.common import data_file, p95, print_table, seconds, triage
from benchmarks.screens import screen_timings
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_report
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query

QUERIES, WARM_UP, COLD_RUNS = 600, 100, 9


def measure(home):
    dump = data_file("trackers/xamarin.jsonl.gz")
    for folder, options in ((home / "untrained", ["--no-train"]), (home, [])):
        taken = seconds(triage, folder, "import", *options, dump)
        yield f"`triage {' '.join(['import', *options])}`", "30 s", f"{taken:.1f} s"
    with Mirror(home) as mirror, closing(Finder(mirror)) as finder:
        ids = random.Random(0).sample([row[0] for row in mirror.rows("SELECT id FROM reports")], QUERIES)
        queries = [Query.live(load_report(mirror, report_id)) for report_id in ids]
        for ranker, target in (("rep", 15), ("blend", 20)):
            taken = [seconds(finder.similar, query, ranker) for query in queries][WARM_UP:]
            yield f"Warm `{ranker}` query, p95", f"{target} ms", f"{p95(taken) * 1000:.1f} ms"
    cold = statistics.median(seconds(triage, home, "similar", report_id) for report_id in ids[:COLD_RUNS])
    yield "Cold `triage similar`, median", "0.8 s", f"{cold:.2f} s"
    screen = screen_timings(home)
    starting = statistics.median(screen["start to first candidates"])
    yield "First screen with candidates, median", "1.2 s", f"{starting:.2f} s"
    for action in ("queue: next report", "queue: jump", "compose: key"):
        yield f"Key to painted candidates ({action}), p95", "50 ms", f"{p95(screen[action]) * 1000:.0f} ms"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["", "Target", "Measured"], list(measure(Path(folder))))
