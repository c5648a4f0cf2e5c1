"""How often the preselected members of a flood were real duplicates of its master.

Each tracker is cut into fortnights, with every report as it was filed. The thresholds were chosen on
the first 70% of the reports (`--earlier`); the table is for the last 30%.
"""

import argparse
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from benchmarks.common import data_file, print_table, triage
from triage_tui import times
from triage_tui.decisions.floods import group_floods
from triage_tui.decisions.likeness import Profiles
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.groups import all_groups
from triage_tui.mirror.past import as_filed
from triage_tui.mirror.reports import load_reports
from triage_tui.ranking.finder import Finder

DUMPS = ("trackers/xamarin", "trackers/jquery", "trackers/apache-hadoop", "crashes/eclipse")
FATES = ("linked with the master", "closed as a duplicate of another or none", "fixed separately", "other")


def fates(home, earlier):
    """Counts the members of floods, masters aside, by whether they were preselected and how they ended."""
    counts = Counter()
    with Mirror(home) as mirror:
        finder = Finder(mirror, wait=True)
        group = {member: each.head for each in all_groups(mirror) for member in each.members}
        rows = mirror.rows("SELECT id, created, resolution FROM reports ORDER BY created, id")
        resolution = {report_id: outcome for report_id, _, outcome in rows}
        cut = int(len(rows) * 0.7)
        for _, fortnight in groupby(
            rows[:cut] if earlier else rows[cut:], lambda row: row[1] // (14 * times.DAY)
        ):
            reports = map(as_filed, load_reports(mirror, [row[0] for row in fortnight]).values())
            filed = (
                (report, [crash for crash in finder.crashes(report.id) if crash.appeared <= report.created])
                for report in sorted(reports, key=lambda report: (report.created, report.id))
            )
            for flood in group_floods(Profiles(finder.index, filed)):
                counts["floods"] += 1
                for member in set(flood.members) - {flood.master}:
                    is_linked = group.get(member, member) == group.get(flood.master, flood.master)
                    place = 0 if is_linked else {"DUPLICATE": 1, "FIXED": 2}.get(resolution[member], 3)
                    counts[member in flood.preselected, FATES[place]] += 1
    return counts


def table_rows(name, counts):
    for is_preselected in (True, False):
        total = sum(counts[is_preselected, fate] for fate in FATES)
        shares = [f"{counts[is_preselected, fate] / max(total, 1):.0%}" for fate in FATES]
        yield name, counts["floods"], "preselected" if is_preselected else "only listed", total, *shares


def measured(mirrors, earlier):
    for home in mirrors:
        yield from table_rows(home.name, fates(home, earlier))
    for dump in () if mirrors else DUMPS:
        with tempfile.TemporaryDirectory() as folder:
            triage(Path(folder), "import", "--no-train", data_file(f"{dump}.jsonl.gz"))
            yield from table_rows(Path(dump).name, fates(Path(folder), earlier))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", nargs="*", type=Path, help="mirrors to use in place of the public data")
    parser.add_argument("--earlier", action="store_true")
    arguments = parser.parse_args()
    header = ("Tracker", "Floods", "Members", "Count", *FATES)
    print_table(header, list(measured(arguments.mirrors, arguments.earlier)))


if __name__ == "__main__":
    main()
