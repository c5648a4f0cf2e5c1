import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import triage
from triage_tui.traces import attachments
from triage_tui.traces.attachments import may_hold_trace, text_of

LOG = "#0  0x0001 in heat () at öven.c:1\n#1  0x0002 in main ()\n"


def zipped(data, name="logs/crash.txt"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Oven.java", "class Oven {}")
        archive.writestr(name, data)
    return packed.getvalue()


PACKERS = [bytes, gzip.compress, bz2.compress, lzma.compress, zipped]


@pytest.mark.parametrize(
    ("name", "content_type", "size", "expected"),
    [
        ("gdb output", "text/plain; charset=utf-8", 10, True),
        ("core.txt.0", "application/octet-stream", 10, True),
        ("Kiln.ips", "application/octet-stream", 10, True),
        ("run.log.gz", "application/gzip", 10, True),
        ("logs.zip", "application/zip", 10, True),
        ("run.log", "text/plain", 10**9, False),
        ("logs.zip", "application/zip", 10**7, False),
        ("fix.patch", "text/plain", 10, False),
        ("source.tar.gz", "application/gzip", 10, False),
        ("screenshot", "image/png", 10, False),
    ],
)
def test_which_attachments_are_read(name, content_type, size, expected):
    assert may_hold_trace(name, content_type, size) == expected


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_packed_text_is_read(pack, encoding):
    assert text_of(pack(LOG.encode(encoding))) == LOG


@pytest.mark.parametrize("pack", PACKERS)
def test_unpacking_stops_at_the_cap(pack, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_TEXT_BYTES", 1 << 20)
    data = pack(b"a" * (3 << 20))
    assert len(text_of(data)) == 1 << 20
    outcome = triage("trace", "-", stdin=data)
    assert outcome.status == 1
    assert "over 1 MB" in outcome.err


@given(st.sampled_from(PACKERS), st.integers(0, 300), st.binary(max_size=8))
def test_damaged_files_never_raise(pack, cut, noise):
    data = pack(LOG.encode())
    assert isinstance(text_of(data[:cut] + noise + data[cut + len(noise) :]), str)
    assert isinstance(text_of(data[:cut]), str)


def test_the_command_shows_traces_without_a_mirror(tmp_path, home):
    (tmp_path / "bt.gz").write_bytes(gzip.compress(LOG.encode()))
    assert triage("trace", tmp_path / "bt.gz").out == "Trace 1 of 1 (gdb)\n   0  heat\n   1  main\n"
    (trace,) = json.loads(triage("trace", tmp_path / "bt.gz", "--json").out)["traces"]
    assert trace["frames"] == ["heat", "main"]
    assert not home.exists()


def test_the_command_with_no_trace_or_no_text(tmp_path):
    assert json.loads(triage("trace", "-", "--json", stdin=b"").out) == {"traces": []}
    assert "No stack trace" in triage("trace", "-", stdin=b"It is slow.").err
    for outcome, cause in (
        (triage("trace", "-", stdin=b"\x7fELF\0\0\0"), "binary"),
        (triage("trace", tmp_path / "absent.txt"), "absent.txt"),
    ):
        assert outcome.status == 1
        assert cause in outcome.err


def test_the_command_prints_no_control_characters():
    printed = triage("trace", "-", stdin=b"java.lang.Error: \x1b]0;x\x07\n\tat a.B.c(B.java:1)\n").out
    assert "a.B.c" in printed
    assert "\x1b" not in printed
