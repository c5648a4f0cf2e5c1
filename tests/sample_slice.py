"""One product of the sample tracker: enough for every study, and quick."""

import gzip
import json

from triage_tui.demo import ACTIVATED, sample_file
from triage_tui.evaluation.activation import remember_activation
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.store import store
from triage_tui.sources.bugzilla_json import to_record


def fill_with_slice(home):
    bugs = map(json.loads, gzip.decompress(sample_file().read_bytes()).splitlines())
    with Mirror(home) as mirror:
        store(mirror, [to_record(bug) for bug in bugs if bug["product"] == "Larkspur Web"])
        remember_activation(mirror, ACTIVATED)
    return home
