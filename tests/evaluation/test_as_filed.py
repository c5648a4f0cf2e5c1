"""Nothing that happened after a report was filed may change its as-filed candidates."""

from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.helpers import day, record
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_report
from triage_tui.mirror.store import store
from triage_tui.model import Change, Comment
from triage_tui.ranking.finder import Finder
from triage_tui.ranking.query import Query
from triage_tui.ranking.rankers import RANKERS

EARLIER, QUERY, LATER = range(1, 7), 20, range(21, 24)
WORDS = ["toolbar", "printer", "network", "freeze", "export", "landscape", "clipboard", "password"]


def trace(names):
    return "java.lang.IllegalStateException\n" + "".join(f"\tat a.B.{name}(B.java:1)\n" for name in names)


words = st.lists(st.sampled_from(WORDS), min_size=2, max_size=5)
sentences = words.map(" ".join)
texts = sentences | words.map(trace)


def events(ids):
    labels = st.sampled_from(["product", "component", "version", "priority", "severity"])
    what = st.one_of(
        st.tuples(st.just("comment"), texts),
        st.tuples(st.just("summary"), sentences),
        st.tuples(labels, st.sampled_from(["1.0", "2.0"])),
        st.tuples(st.just("resolution"), st.sampled_from(["FIXED", "WONTFIX", ""])),
        st.tuples(st.just("dupe_of"), st.sampled_from(ids)),
    )
    return st.lists(st.tuples(st.sampled_from(ids), what), min_size=4, max_size=12)


def filings(ids):
    return st.fixed_dictionaries({report_id: st.tuples(sentences, texts) for report_id in ids})


def apply(report, when, field, value):
    # History never names a master, so undoing a link would erase it from the past too.
    if report.get("dupe_of") and field in ("resolution", "dupe_of"):
        return
    report["changed"] = when
    if field == "comment":
        report["comments"].append(Comment(len(report["comments"]), value, "someone", when))
        return
    if field == "dupe_of":
        report["dupe_of"], field, value = value, "resolution", "DUPLICATE"
    edits = {field: value}
    if field == "resolution":
        edits["status"] = "RESOLVED" if value else "REOPENED"
        report["resolved"] = when if value else report.get("resolved")
    for name, new in edits.items():
        report["history"].append(Change(when, "someone", name, report.get(name, ""), new))
        report[name] = new


def tracker(filed, past, future):
    fields = {"product": "1.0", "component": "1.0", "version": "1.0"}
    reports = {key: record(key, *text, history=[], **fields) for key, text in filed.items()}
    for start, happenings in ((10, past), (30, future)):
        for number, (key, (field, value)) in enumerate(happenings):
            apply(reports[key], day(start + number / 2), field, value)
    return list(reports.values())


def fix_term_statistics(index, source):
    index.frequencies, index.scales = source.frequencies, source.scales
    index.totals = replace(source.totals, identity=index.totals.identity, revision=index.totals.revision)


@settings(max_examples=20)
@given(filings([*EARLIER, QUERY]), events(EARLIER), filings(LATER), events([*EARLIER, QUERY, *LATER]))
def test_the_future_does_not_change_as_filed_candidates(filed, past, filed_later, future):
    with TemporaryDirectory() as folder, ExitStack() as stack:
        finders = []
        for name, records in (
            ("then", tracker(filed, past, [])),
            ("now", tracker(filed | filed_later, past, future)),
        ):
            mirror = stack.enter_context(Mirror(Path(folder) / name))
            store(mirror, records)
            finders.append(stack.enter_context(closing(Finder(mirror))))
        fix_term_statistics(finders[1].index, finders[0].index)

        for ranker in RANKERS:
            then, now = (f.similar(Query.as_filed(load_report(f.mirror, QUERY)), ranker) for f in finders)
            assert now == then, ranker
