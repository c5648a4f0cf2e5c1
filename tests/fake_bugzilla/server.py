"""The fake's HTTP side: a log of requests, latency and faults."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.fake_bugzilla.api import Api
from tests.fake_bugzilla.tracker import Tracker
from triage_tui import times
from triage_tui.mirror.reports import load_reports

_LONGEST_URL = 8190


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, list[str]]
    headers: Any
    body: bytes


class Reply(NamedTuple):
    """A string is sent as HTML, anything else as JSON. `cut` drops the connection halfway."""

    status: int
    content: Any
    headers: dict[str, str] | None = None
    cut: bool = False


MAINTENANCE = Reply(503, "<!DOCTYPE html><html><head><title>Bugzilla is Down</title></head></html>")


class FakeBugzilla:
    """`intercept(request)` runs before each request, and may change the tracker or return a `Reply`.

    It can call `answer(request)` first, to lose the reply to a write that took effect.
    """

    def __init__(self, flavour="stock", *, path="", api_path="rest", latency=0.0):
        self.tracker = Tracker()
        self.api = Api(self.tracker, flavour)
        self.latency = latency
        self.intercept = lambda request: None
        self.requests = []
        self.most_at_once = self._at_once = 0
        self.lock = threading.RLock()
        self._prefix = f"{path}/{api_path}/"
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}{path}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        if not request.path.startswith(self._prefix):
            return Reply(404, "<html><head><title>404 Not Found</title></head></html>")
        return Reply(*self.api.answer(request.path.removeprefix(self._prefix), request))

    def serve(self, request):
        with self.lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.latency)
        with self.lock:
            self._at_once -= 1
            reply = self.intercept(request) or self.answer(request)
            text = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
            return reply, text.encode()

    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def differences(self, mirror, user=None):
        """The ids on which a mirror of the whole tracker differs from what `user` can see."""
        tracker = self.tracker
        fields = ("summary", "product", "component", "status", "resolution", "dupe_of")
        theirs = {
            bug_id: (
                *(bug[field] for field in fields),
                times.from_iso(bug["last_change_time"]),
                [(c["count"], c["text"]) for c in tracker.comments[bug_id] if tracker.shows(c, user)],
                sum(len(edit["changes"]) for edit in tracker.history[bug_id]),
            )
            for bug_id, bug in tracker.bugs.items()
            if tracker.shows(bug, user)
        }
        ours = {
            report.id: (
                *(getattr(report, field) for field in fields),
                report.changed,
                [(comment.count, comment.text) for comment in report.comments],
                len(report.history),
            )
            for report in load_reports(
                mirror, [row[0] for row in mirror.rows("SELECT id FROM reports")]
            ).values()
        }
        return sorted(
            bug_id for bug_id in ours.keys() | theirs.keys() if ours.get(bug_id) != theirs.get(bug_id)
        )


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def _respond(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(self.path) > _LONGEST_URL:
            return self.send_error(414)
        request = Request(self.command, url.path, parse_qs(url.query), self.headers, body)
        reply, data = self.server.fake.serve(request)
        kind = "text/html" if isinstance(reply.content, str) else "application/json"
        self.send_response(reply.status)
        usual = {"Content-Type": f"{kind}; charset=UTF-8", "Content-Length": str(len(data))}
        for name, value in (usual | (reply.headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if reply.cut else data)
        self.close_connection |= reply.cut

    do_GET = do_PUT = do_POST = _respond

    def log_message(self, *details):
        pass
