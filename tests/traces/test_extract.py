import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import DATA, day, needs_data
from tests.traces.samples import SAMPLES
from triage_tui.model import Attachment, Change, Comment, Report
from triage_tui.traces.extract import MAX_CRASHES, MAX_FRAMES, MAX_TRACES, crashes_of, find_traces
from triage_tui.traces.stacks import stack_of

PUBLIC = sorted((DATA / "trace_samples").glob("*.txt"))
TEXTS = [text for text, _ in SAMPLES.values()] + [path.read_text("utf-8") for path in PUBLIC]
LINES = sorted({line for text in TEXTS for line in text.splitlines()})
seeded = settings(max_examples=300)


def frames(text):
    return [list(trace.frames) for trace in find_traces(text)]


def java(*methods):
    return "java.lang.Error\n" + "".join(f"\tat org.kiln.Oven.{name}(Oven.java:1)\n" for name in methods)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_its_frames(name):
    text, expected = SAMPLES[name]
    assert [" | ".join(trace) for trace in frames(text)] == expected


@needs_data
@pytest.mark.parametrize("path", PUBLIC, ids=lambda path: path.stem)
def test_model_labelled_samples(path):
    expected = json.loads(path.with_suffix(".expected.json").read_text("utf-8"))["traces"]
    assert frames(path.read_text("utf-8")) == [trace["frames"] for trace in expected]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "margin", ["", "> ", ">", "> > ", "    ", "\t", "2024-05-01T10:00:00.123Z ", "E/kiln( 12): ", "[exec] "]
)
def test_quoting_indenting_and_line_ends_change_no_frames(margin, ending):
    for text in TEXTS:
        wrapped = "".join(margin + line + ending for line in text.splitlines())
        assert frames(wrapped) == frames(text), text


@pytest.mark.parametrize("fence", ["```\n{}\n```", "{{code:java}}{}{{code}}", "It broke:\n\n{}\n\nThanks."])
def test_fences_and_prose_change_no_frames(fence):
    for text in TEXTS:
        assert frames(fence.format(text.strip("\n"))) == frames(text), text


@seeded
@given(st.sampled_from(TEXTS), st.lists(st.sampled_from([">", "> ", " ", "\t"]), max_size=5), st.booleans())
def test_any_mix_of_quotes_and_indents_changes_no_frames(text, margins, windows):
    ending = "\r\n" if windows else "\n"
    assert frames(ending.join("".join(margins) + line for line in text.splitlines())) == frames(text)


@seeded
@given(st.lists(st.tuples(st.sampled_from(LINES), st.integers(0, 120), st.text(max_size=4)), max_size=25))
def test_cut_and_shuffled_lines_never_raise(pieces):
    text = "\n".join(line[:cut] + noise + line[cut + len(noise) :] for line, cut, noise in pieces)
    for crash in crashes_of(Report(id=1, summary=text, comments=[Comment(0, text)])):
        assert all(frame and "\n" not in frame for trace in crash.traces for frame in trace.frames)
        assert stack_of(crash)


@pytest.mark.parametrize(
    "unit", ["at a.b(", "<", "#0 ", "\n#1 0x1 in f<", "\n0 a.dll ", "> ", '"threads": [', "a@", "\n", "--- "]
)
def test_a_long_run_of_one_token_ends(unit):
    assert frames(java("heat", "fire") + "\n" + unit * (200_000 // len(unit)))[0][0] == "org.kiln.Oven.heat"


def test_traces_are_labelled_by_thread_or_exception():
    assert [trace.label for trace in find_traces(SAMPLES["dotnet in german"][0])] == [
        "System.InvalidOperationException: Zu heiß",
        "System.IO.IOException: Kein Fühler",
    ]
    assert find_traces(SAMPLES["kcrash"][0])[0].label.startswith("Thread 1 ")


def test_limits_keep_the_innermost_frames_and_the_crashed_thread():
    (deep,) = frames(java(*(f"m{depth}" for depth in range(1000))))
    assert (len(deep), deep[0]) == (MAX_FRAMES, "org.kiln.Oven.m0")
    many = frames("".join(java(f"m{number}") for number in range(500)) + "FATAL EXCEPTION\n" + java("last"))
    assert (len(many), many[0]) == (MAX_TRACES, ["org.kiln.Oven.last"])


def test_crashes_carry_their_source_time_and_privacy():
    report = Report(
        id=1,
        created=day(1),
        comments=[
            Comment(0, java("heat")),
            Comment(1, "> " + java("heat").replace("\n", "\n> "), created=day(2)),
            Comment(2, java("cool"), created=day(4), is_private=True),
        ],
        attachments=[Attachment("7", "run.log", java("vent"), day(3))],
    )
    assert [(crash.source, crash.appeared, crash.is_private) for crash in crashes_of(report)] == [
        ("description", day(1), False),
        ("attachment run.log", day(3), False),
        ("comment 2", day(4), True),
    ]


def test_later_comments_never_push_out_earlier_crashes():
    comments = [Comment(count, java(f"m{count}"), created=day(count)) for count in range(30)]
    kept = crashes_of(Report(id=1, created=day(0), comments=comments))
    assert [crash.appeared for crash in kept] == [day(count) for count in range(MAX_CRASHES)]


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("cf_crash_signature", "[@ Cue<T>::Paint(int) ]\r\n[@ OOM | small]", ["Cue::Paint", "OOM | small"]),
        (
            "cf_crash_signature",
            "[@ -[Dial turn:]] [@ Rack::operator[] ]",
            ["-[Dial turn:]", "Rack::operator[]"],
        ),
        ("cf_crash_signature", "[@ libxul.so@0x1c | Cue::Paint]", ["libxul.so@0x1c | Cue::Paint"]),
        ("cf_crash_signature", "[@ EMPTY: no frame data available]", []),
        ("cf_crashreport", '["Page::Number() const","libmerged.so"]', ["Page::Number", "libmerged.so"]),
        ("cf_crashreport", ["Page::Number()"], ["Page::Number"]),
        ("cf_crashreport", "[]", []),
        ("cf_crashreport", "---", []),
    ],
)
def test_signature_fields(field, value, expected):
    crashes = crashes_of(Report(id=1, custom={field: value}))
    assert [" | ".join(crash.traces[0].frames) for crash in crashes] == expected


def test_a_signature_dates_from_when_it_was_added():
    report = Report(
        id=1,
        created=day(1),
        custom={"cf_crash_signature": "[@ heat]\n[@ heat_up]"},
        history=[Change(day(5), "", "cf_crash_signature", "[@ heat_up]", "[@ heat]\n[@ heat_up]")],
    )
    assert [(crash.traces[0].label, crash.appeared) for crash in crashes_of(report)] == [
        ("heat_up", day(1)),
        ("heat", day(5)),
    ]
