"""What a released version stored opens whole. Never regenerate these folders: add one for each new format."""

import gzip
import json
from pathlib import Path

import pytest

from tests.helpers import triage

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/mirror.db.gz"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def unpacked(release, home):
    home.mkdir()
    (home / "mirror.db").write_bytes(gzip.decompress((release / "mirror.db.gz").read_bytes()))


def holds(now, then):
    """Later versions may add keys, but may not lose or change any."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_reports_are_whole(release):
    then = [json.loads(line) for line in (release / "reports.jsonl").read_bytes().splitlines()]
    shown = triage("show", "--json", *(report["id"] for report in then)).out
    assert holds([json.loads(line) for line in shown.splitlines()], then)


def test_decisions_are_whole(release):
    then = json.loads((release / "decisions.json").read_bytes())
    assert holds(json.loads(triage("decisions", "export").out)["decisions"], then["decisions"])


def test_links_decisions_and_attachments_still_count(release):
    trace = "#0  0x01 in SaveBuffer::flush (this=0x0) at save.cc:88\n#1  0x02 in Document::save () at d.cc:4"
    answer = json.loads(triage("similar", "--text", trace, "--ranker", "alignment", "--json").out)
    assert answer["candidates"][0]["members"] == [1, 2, 8]
