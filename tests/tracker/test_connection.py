"""Addresses, keys, manners, and the sites that differ."""

import logging
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fake_bugzilla import ADMIN_KEY, FakeBugzilla, Reply
from tests.fake_bugzilla.tracker import ADMIN
from tests.helpers import triage
from tests.tracker.steps import files_hold, ids_in, synced
from triage_tui import times
from triage_tui.errors import TriageError
from triage_tui.mirror.reports import load_report
from triage_tui.sources.bugzilla import sites, transport
from triage_tui.sources.bugzilla.address import base_url
from triage_tui.sources.bugzilla.client import Client, Server
from triage_tui.traces.extract import crashes_of


@pytest.mark.parametrize(
    ("pasted", "base"),
    [
        ("bugs.example.org", "https://bugs.example.org"),
        (" HTTPS://Bugs.Example.org:443/ ", "https://bugs.example.org"),
        ("example.org/bugzilla/show_bug.cgi?id=1#c2", "https://example.org/bugzilla"),
        ("http://example.org/bugs/rest", "http://example.org/bugs"),
        ("https://example.org/rest.cgi/bug/1?api_key=x", "https://example.org"),
        ("https://me:secret@example.org/buglist.cgi?product=A", "https://example.org"),
        ("https://example.org/home", "https://example.org"),
        ("https://example.org/12345", "https://example.org"),
        ("https://example.org/restful/", "https://example.org/restful"),
        ("localhost:8080/bugs/", "http://localhost:8080/bugs"),
        ("[::1]:8080", "http://[::1]:8080"),
    ],
)
def test_addresses_as_people_paste_them(pasted, base):
    assert base_url(pasted) == base


@given(st.text() | st.text("htps:/.[]@a1 %?#"))
def test_any_text_is_an_address_or_refused(text):
    try:
        base = base_url(text)
    except TriageError as refusal:
        assert "not a web address" in str(refusal)
    else:
        assert base.startswith(("http://", "https://"))


def test_a_server_without_url_rewriting(mirror):
    with FakeBugzilla(path="/bugzilla", api_path="rest.cgi") as server:
        server.tracker.populate(3)
        synced(mirror, server)
        assert server.differences(mirror) == []


def test_each_mistake_is_named_and_leaves_the_mirror_free(server, mirror, monkeypatch):
    def complaint(*words):
        outcome = triage("sync", *words)
        assert outcome.status == 1
        assert mirror.meta("bugzilla_url") is None
        return outcome.err

    assert "follows no tracker yet" in complaint()
    assert "not a web address" in complaint("ftp://127.0.0.1")
    assert "404" in complaint(f"{server.url}/elsewhere")
    assert 'no product named "Notpad". Did you mean Notepad?' in complaint(server.url, "--product", "Notpad")
    assert "It has: General, Printing" in complaint(server.url, "--product", "Notepad", "--component", "Zzz")
    server.api.demands_login = True
    assert "demands a login" in complaint(server.url)
    monkeypatch.setenv("BUGZILLA_API_KEY", "MADEUPKEYunknown")
    assert "rejected the API key" in complaint(server.url)
    monkeypatch.setenv("BUGZILLA_API_KEY", "two\nlines")
    assert "characters that no API key has" in complaint(server.url)
    server.intercept = lambda request: Reply(200, "<html><title>Guest Wi-Fi\x1b[2J</title></html>")
    assert '"Guest Wi-Fi␛[2J" with an HTML page' in complaint(server.url)


def test_a_server_that_is_gone(mirror):
    with FakeBugzilla() as server:
        synced(mirror, server)
    with pytest.raises(TriageError, match="Could not connect"):
        synced(mirror, server)


@pytest.mark.parametrize("flavour", ["stock", "mozilla", "redhat"])
def test_the_key_logs_in_on_every_site_and_is_kept_nowhere(flavour, mirror, home, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    with FakeBugzilla(flavour) as server:
        server.tracker.populate(45)
        server.tracker.hide(3)
        server.tracker.clock += times.DAY
        synced(mirror, server, products=["Notepad"], components=["General"])
        assert server.differences(mirror, ADMIN) == []
        assert any(r.path.endswith("/comment") for r in server.requests) == (flavour != "mozilla")
        synced(mirror, server)
        assert len(server.requests) <= 4
        server.intercept = lambda request: Reply(
            400, {"error": True, "code": 1, "message": f"Bad {ADMIN_KEY}"}
        )
        assert "Bad [key]" in triage("sync").err
    assert ADMIN_KEY not in caplog.text
    assert not files_hold(home, ADMIN_KEY)
    assert os.name == "nt" or home.stat().st_mode & 0o077 == 0


def test_red_hat_cuts_anonymous_pages_to_twenty(mirror):
    with FakeBugzilla("redhat") as server:
        server.tracker.populate(45)
        synced(mirror, server)
        assert server.differences(mirror) == []


def test_a_key_that_is_ignored_is_an_error(server, mirror, monkeypatch):
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    server.intercept = lambda request: request.query.pop("Bugzilla_api_key", None) and None
    with pytest.raises(TriageError, match="ignores the API key"):
        synced(mirror, server)


def test_the_key_never_goes_over_plain_http(server, monkeypatch):
    monkeypatch.setattr("triage_tui.sources.bugzilla.address.is_loopback", lambda url: False)
    with Client(Server(server.url)) as client, pytest.raises(TriageError, match="plain HTTP"):
        client.log_in(ADMIN_KEY)
    assert server.requests == []


@pytest.mark.parametrize("from_route", ["version", "bug"])
def test_a_redirect_takes_nothing_to_another_server(server, mirror, monkeypatch, from_route):
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    with FakeBugzilla() as other:
        away = Reply(302, "", {"Location": f"{other.url}/rest/{from_route}?Bugzilla_api_key={ADMIN_KEY}"})
        server.intercept = lambda request: away if request.path.endswith(from_route) else None
        with pytest.raises(TriageError, match=other.url) as refusal:
            synced(mirror, server)
        assert other.requests == []
    assert ADMIN_KEY not in str(refusal.value)


def test_a_redirect_within_the_server_is_followed(mirror):
    with FakeBugzilla(path="/bugzilla") as server:
        within = Reply(301, "", {"Location": "/bugzilla/rest/version"})
        server.intercept = lambda request: within if request.path == "/rest/version" else None
        server.tracker.populate(2)
        for _ in range(2):
            assert triage("sync", server.url.removesuffix("/bugzilla")).status == 0
    assert mirror.meta("bugzilla_url") == server.url


def test_retry_after_is_obeyed(server, mirror, monkeypatch):
    sleeps = []
    monkeypatch.setattr(transport.Transport, "_sleep", lambda self, seconds: sleeps.append(seconds))
    replies = [Reply(429, "Slow down", {"Retry-After": "90"})]
    server.intercept = lambda request: replies.pop() if replies else None
    synced(mirror, server)
    assert max(sleeps) > 60
    replies.append(Reply(503, "Later", {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}))
    with pytest.raises(TriageError, match="asks for a pause"):
        synced(mirror, server)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "block",
    [
        Reply(400, {"error": True, "code": 32000, "message": "You have exceeded the rate limit."}),
        Reply(429, "<html><title>Too Many Requests</title></html>"),
    ],
)
def test_mozillas_block_stops_this_run_and_the_next(mirror, block):
    with FakeBugzilla("mozilla") as server:
        server.intercept = lambda request: block if request.path.endswith("/bug") else None
        with pytest.raises(TriageError, match="blocked this address"):
            synced(mirror, server)
        assert sum(request.path.endswith("/bug") for request in server.requests) == 1
        with pytest.raises(TriageError, match="would restart the block"):
            synced(mirror, server)
        assert server.requests == []


def test_a_site_that_asks_for_rest_is_not_polled_again_at_once(server, mirror, monkeypatch):
    monkeypatch.setattr(sites, "poll_interval", lambda url: 300)
    synced(mirror, server)
    assert "rest between polls" in synced(mirror, server).summary
    assert server.requests == []


def test_only_mozillas_own_host_has_a_socorro():
    assert sites.socorro_url("https://bugzilla.mozilla.org") == "https://crash-stats.mozilla.org"
    assert sites.socorro_url("https://bugzilla.mozilla.org.example.org") == ""


def test_linked_crash_reports_are_kept_after_socorro_forgets_them(mirror, monkeypatch):
    today = time.strftime("%y%m%d", time.gmtime())
    known, unknown = (f"0000000{n}-0000-4000-8000-000000{today}" for n in (1, 2))
    expired = "00000003-0000-4000-8000-000000200101"
    frames = [
        {"frame": n, "function": name, "registers": {}} for n, name in enumerate(["Flush", "Save", "Run"])
    ]
    crash = {"signature": "Flush", "crashing_thread": 0, "json_dump": {"threads": [{"frames": frames}]}}
    monkeypatch.setenv("BUGZILLA_API_KEY", ADMIN_KEY)
    with FakeBugzilla("mozilla") as server, FakeBugzilla() as socorro:
        monkeypatch.setenv("TRIAGE_SOCORRO_URL", socorro.url)
        bug = server.tracker.file("Crash", f"{socorro.url}/report/index/{known} bp-{unknown} bp-{expired}")
        socorro.intercept = lambda request: Reply(429, {"error": "Too many"})
        assert "left for the next sync" in synced(mirror, server).notes[0]
        assert ids_in(mirror) == [bug]

        socorro.requests.clear()
        missing = Reply(404, {"error": "Not found"})
        socorro.intercept = lambda request: (
            Reply(200, crash) if request.query["crash_id"] == [known] else missing
        )
        synced(mirror, server)
        assert sorted(request.query["crash_id"][0] for request in socorro.requests) == [known, unknown]
        assert not any(ADMIN_KEY in f"{request.query} {request.headers}" for request in socorro.requests)

        socorro.intercept = lambda request: missing
        server.tracker.comment(bug, "Any news?")
        synced(mirror, server)
    [found] = crashes_of(load_report(mirror, bug))
    assert found.traces[0].frames == ("Flush", "Save", "Run")
