import socket

import msgspec
import pytest

from tests.fake_bugzilla import FakeBugzilla
from triage_tui.sources.bugzilla import sites, socorro, transport


@pytest.fixture(autouse=True)
def quick_and_local(monkeypatch):
    """Nothing waits long, and nothing leaves loopback."""
    monkeypatch.setattr(transport, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(socorro, "SPACING_SECONDS", 0)
    monkeypatch.setenv("TRIAGE_SETTLE_SECONDS", "0")
    monkeypatch.delenv("TRIAGE_SOCORRO_URL", raising=False)
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def server():
    with FakeBugzilla() as fake:
        yield fake


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(sites, "STOCK", msgspec.structs.replace(sites.STOCK, batch_size=10))
