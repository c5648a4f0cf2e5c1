"""Every command and screen action at several sizes of tracker, beside bm25s and SQLite FTS5.

Give it Bugzilla-shaped .jsonl.gz dumps, or none for 3,000, 30,000 and 300,000 reports made from the public
trackers. All of it takes up to half an hour and 10 GB of disk.
"""

import argparse
import gzip
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import peers
from benchmarks.common import data_file, p95, print_table, seconds, triage
from benchmarks.screens import screen_timings
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_report
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query

SIZES = (3000, 30_000, 300_000)
QUERIES, FTS5_QUERIES, CHANGED = 400, 40, 100
COLD_RUNS = 9


def enlarged(size, folder):
    trackers = [data_file(f"trackers/{name}.jsonl.gz") for name in ("xamarin", "jquery", "apache-hadoop")]
    dump = folder / f"{size}.jsonl.gz"
    subprocess.run([sys.executable, data_file("../tools/enlarge.py"), str(size), dump, *trackers], check=True)
    return dump


def watched(home, *words):
    """A command's seconds, and the peak of the megabytes resident in it and its workers together."""
    command = [sys.executable, "-m", "triage_tui", "--home", str(home), *map(str, words)]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.02 if time.perf_counter() - started < 2 else 0.25)
    if process.returncode:
        sys.exit(f"triage {words[0]} failed")
    return time.perf_counter() - started, peak / 1e6


def apart(job, *arguments):
    with ProcessPoolExecutor(1) as process:
        return process.submit(job, *arguments).result()


def changed_reports(dump, folder):
    path = folder / "changed.jsonl"
    with gzip.open(dump) as lines, path.open("w") as out:
        for bug in map(json.loads, islice(lines, 0, 20 * CHANGED, 20)):
            bug["summary"] += " (reworded)"
            bug["comments"].append(
                {"count": 9999, "text": "Still there.", "creation_time": bug["creation_time"]}
            )
            print(json.dumps(bug), file=out)
    return path


def query_figures(dump, home, with_peers):
    with Mirror(home) as mirror, closing(Finder(mirror)) as finder:
        ids = random.Random(0).sample([row[0] for row in mirror.rows("SELECT id FROM reports")], QUERIES + 20)
        reports = [load_report(mirror, report_id) for report_id in ids]
        asks = {
            "BM25F top 100": lambda query: finder.rank(query, "bm25f", 100),
            "REP with reasons": lambda query: finder.similar(query, "rep"),
            "blend with confidence and reasons": finder.similar,
        }
        # The first twenty warm up.
        taken = {
            name: [seconds(ask, Query.live(report)) for report in reports][20:] for name, ask in asks.items()
        }
    if with_peers:
        texts = [f"{report.summary} {report.description}" for report in reports[20:]]
        taken |= apart(peers.query_seconds, dump, texts, FTS5_QUERIES)
    figures = {
        f"{name}, mean / p95 (ms)": f"{statistics.mean(each) * 1000:.1f} / {p95(each) * 1000:.1f}"
        for name, each in taken.items()
    }
    return figures, ids


def command_figures(home, ids, folder):
    trace = folder / "trace.txt"
    trace.write_text(
        "System.NullReferenceException\n  at Gtk.Application.Run ()\n  at MonoDevelop.Ide.IdeApp.Run ()\n"
    )
    commands = {
        "similar ID": [["similar", report_id] for report_id in ids[:COLD_RUNS]],
        "similar --file": [["similar", "--file", trace]] * 3,
        "search": [["search", "crash debugger is:open"]] * 3,
        "show": [["show", ids[0]]] * 3,
        "status": [["status"]] * 3,
        "trace": [["trace", trace]] * 3,
        "mark": [["mark", report_id, "--new"] for report_id in ids[:3]],
        "decisions export": [["decisions", "export"]] * 3,
        "push --dry-run": [["push", "--dry-run"]] * 3,
        "digest": [["digest"]],
        "floods": [["floods"]],
        "report jit --chunks 0": [
            ["report", "jit", "--activated", "2012-01-01", "--buffer-months", 1, "--chunks", 0]
        ],
    }
    figures = {
        f"`triage {name}` (s)": f"{statistics.median(seconds(triage, home, *words) for words in runs):.2f}"
        for name, runs in commands.items()
    }
    return figures | {"`triage similar ID`, resident (MB)": f"{watched(home, 'similar', ids[0])[1]:.0f}"}


def measure(dump, folder, *, quick):
    home = folder / "mirror"
    taken, peak = watched(home, "import", "--no-train", dump)
    disk = sum(path.stat().st_size for path in home.rglob("*"))
    figures = {
        "Import, with traces and index (s)": f"{taken:.1f}",
        "Import, peak resident (MB)": f"{peak:.0f}",
        "Disk (MB)": f"{disk / 1e6:.0f}",
    }
    if not quick:
        figures["bm25s build, comments included (s)"] = f"{apart(peers.bm25s_build_seconds, dump):.1f}"
        figures["`triage train` (s) / peak resident (MB)"] = "{:.1f} / {:.0f}".format(*watched(home, "train"))
    queries, ids = query_figures(dump, home, with_peers=not quick)
    update = seconds(triage, home, "import", "--no-train" if quick else "--", changed_reports(dump, folder))
    figures |= {f"Import of {CHANGED} changed reports (s)": f"{update:.2f}"} | queries
    figures |= command_figures(home, ids, folder)
    for action, each in screen_timings(home).items():
        figures[f"Screen, {action}, median / p95 (ms)"] = (
            f"{statistics.median(each) * 1000:.0f} / {p95(each) * 1000:.0f}"
        )
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, nargs="*")
    parser.add_argument("--quick", action="store_true", help="leave out the peers and training")
    arguments = parser.parse_args()
    columns = {}
    for source in arguments.dumps or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            dump = source if arguments.dumps else enlarged(source, Path(scratch))
            columns[dump.name.partition(".")[0]] = figures = measure(
                dump, Path(scratch), quick=arguments.quick
            )
            print(json.dumps(figures), file=sys.stderr, flush=True)
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    print_table(
        ["", *columns], ([name, *(each.get(name, "") for each in columns.values())] for name in names)
    )


if __name__ == "__main__":
    main()
