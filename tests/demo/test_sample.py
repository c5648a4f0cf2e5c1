import gzip
import json
from collections import Counter

import pytest

from sample_data.tracker import json_lines
from triage_tui.demo import sample_file
from triage_tui.evaluation.characteristics import similarity
from triage_tui.times import DAY, from_iso
from triage_tui.traces.extract import find_traces


@pytest.fixture(scope="module")
def bugs():
    lines = gzip.decompress(sample_file().read_bytes()).splitlines()
    return {bug["id"]: bug for bug in map(json.loads, lines)}


def description(bug):
    return bug["comments"][0]["text"]


def test_the_generator_reproduces_the_bundled_file():
    assert gzip.decompress(sample_file().read_bytes()) == json_lines()
    assert sample_file().stat().st_size < 1_000_000


def test_every_report_and_account_is_plainly_invented(bugs):
    assert {bug["whiteboard"] for bug in bugs.values()} == {"[synthetic]"}
    authors = {comment["creator"] for bug in bugs.values() for comment in bug["comments"]}
    assert all(author.endswith("@example.org") for author in authors)


def test_duplicates_are_reworded(bugs):
    alike = [
        similarity(description(b), description(bugs[b["dupe_of"]])) for b in bugs.values() if b["dupe_of"]
    ]
    assert len(alike) > 500
    assert sum(share > 0.8 for share in alike) < len(alike) / 50
    assert sum(share < 0.1 for share in alike) > 10


def test_nothing_happens_to_a_report_before_it_is_filed(bugs):
    for bug in bugs.values():
        moments = [comment["creation_time"] for comment in bug["comments"]]
        moments += [entry["when"] for entry in bug["history"]]
        assert (min(moments), max(moments)) == (bug["creation_time"], bug["last_change_time"])


def test_the_last_two_weeks_hold_a_queue_with_a_crash_flood(bugs):
    newest = max(from_iso(bug["creation_time"]) for bug in bugs.values())
    queue = [bug for bug in bugs.values() if from_iso(bug["creation_time"]) > newest - 14 * DAY]
    assert len(queue) == 60
    assert {bug["status"] for bug in queue} == {"UNCONFIRMED"}
    frames = Counter(f for bug in queue for trace in find_traces(description(bug)) for f in set(trace.frames))
    assert max(count for frame, count in frames.items() if "PdfExport" in frame) >= 6


def test_traces_come_in_four_dialects(bugs):
    assert len({trace.dialect for bug in bugs.values() for trace in find_traces(description(bug))}) == 4
