"""A Bugzilla on loopback for tests and benchmarks, held to a real one's recorded replies.

with FakeBugzilla() as server:
    server.tracker.populate(2000)
    ...  # triage sync server.url, with BUGZILLA_API_KEY=TRIAGER_KEY
    assert server.differences(mirror) == []
"""

from tests.fake_bugzilla.server import FakeBugzilla, Reply, Request
from tests.fake_bugzilla.tracker import ADMIN_KEY, REPORTER_KEY, TRIAGER_KEY

__all__ = ["ADMIN_KEY", "REPORTER_KEY", "TRIAGER_KEY", "FakeBugzilla", "Reply", "Request"]
