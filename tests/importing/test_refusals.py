"""Bad records, bad files and files past a limit."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.importing.conftest import Importer
from tests.importing.samples import BUG, BUGZILLA_XML, FORMATS, github_issue, jira_issue, lines
from triage_tui.sources import csv_files, json_files, xml_files


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"id": 2, "summary": "cut', "not valid JSON"),
        ("Traceback", "not valid JSON"),
        ("17", "expected a JSON object"),
        ('{"summary": "a"}', "no id"),
        ('{"id": "two", "summary": "a"}', "$.id"),
        ('{"id": 99999999999999999999, "summary": "a"}', "$.id"),
        ('{"id": 2}', "no summary"),
        ('{"id": 2, "summary": "a", "comments": [{"text": 5}]}', "$.comments[0].text"),
        ('{"id": 2, "summary": "a", "creation_time": "soon"}', "'soon' is not a date"),
        ('{"error": true, "message": "Log in"}', "Log in"),
        ('{"id": 2, "summary": "a", "cf_x": ' + "[" * 300 + "]" * 300 + "}", "nested deeper"),
        ('{"id": 2, "x": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested deeper"),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("line", [1, 2])
def test_a_bad_line_is_named_and_the_others_are_kept(load, bad, cause, line):
    rows = lines({"id": 1, "summary": "a"}, {"id": 3, "summary": "c"}).splitlines()
    rows.insert(line - 1, bad)
    outcome = load("\n".join(rows) + "\n")
    assert (load.ids, outcome.is_complete) == ([1, 3], False)
    [message] = load.refusals
    assert f"export1, line {line}: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("bad", "cause"),
    [('2,"never closed,x', "quote"), ("2,a,b,c", "4 cells"), ("Total,,", "not an id"), (",Title,", "no id")],
)
def test_a_bad_row_is_named_and_the_others_are_kept(load, bad, cause):
    load(f'id,title,body\n1,a,"two\nlines"\n{bad}\n3,c,x\n4,"d",y\n')
    assert load.ids == [1, 3, 4]
    [message] = load.refusals
    assert "line 4" in message
    assert cause in message


def test_a_bad_record_in_an_array_has_its_line(load):
    load('[\n{"id": 1,\n "summary": "a"},\n{"id": []},\n{"id": 3, "summary": "c"}]')
    assert load.ids == [1, 3]
    assert "line 4" in load.refusals[0]


@pytest.mark.parametrize(
    "cut",
    [
        json.dumps([BUG, BUG | {"id": 8}], indent=1)[:-200],
        BUGZILLA_XML[:-30],
        gzip.compress(lines(BUG, BUG | {"id": 8, "summary": str(list(range(500)))}).encode())[:-200],
        "id,title,body\n7,a,b\n8,c",
    ],
    ids=["JSON", "XML", "gzip", "CSV"],
)
def test_a_file_that_is_cut_short_keeps_what_came_before(load, cut):
    load(cut)
    assert load.ids == [7]
    assert "cut short" in load.refusals[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04rest", "save the sheet as CSV"),
        (b"<!DOCTYPE html><html><body>Log in<br></body></html>", "web page"),
        (b"<project><a/></project>", "neither Bugzilla"),
        (b"Just some words", "not a JSON, XML or CSV"),
    ],
)
def test_what_is_no_export_is_refused_and_the_next_file_is_read(load, content, cause):
    load(content, lines(BUG))
    assert cause in load.refusals[0]
    assert load.ids == [7]


def test_xml_reads_no_dtd_and_expands_no_entity(load):
    secret = load.write("hidden")
    body = "<bugzilla><bug><bug_id>1</bug_id><short_desc>a &e; b&nbsp;c</short_desc></bug></bugzilla>"
    for declaration in (f'SYSTEM "{secret.as_uri()}"', '"text"'):
        load(f"<!DOCTYPE bugzilla [<!ENTITY e {declaration}>]>{body}")
        assert "entities are not expanded" in load.refusals[0]
    dtd = load.write('<!ENTITY e "hidden">')
    load(f'<!DOCTYPE bugzilla SYSTEM "{dtd.as_uri()}">{body}')
    assert load[1].summary == "a &e; b\xa0c"


@pytest.mark.parametrize("deep", ["[" * 100_000, "<bugzilla><bug>" + "<a>" * 100_000], ids=["JSON", "XML"])
def test_deep_nesting_is_refused(load, deep):
    load(deep)
    assert "limit of 200 levels" in load.refusals[0]


@pytest.mark.parametrize(
    "start",
    [
        '{"id": 1, "summary": "a"}\n{"id": 2, "summary": "',
        '[{"id": 1, "summary": "',
        "<bugzilla><bug>",
        "id,title\n1,",
    ],
)
def test_a_record_past_the_limit_is_refused(load, monkeypatch, start):
    for module in (csv_files, json_files, xml_files):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 500_000)
    load(start + "x" * 2_000_000)
    assert "larger than the limit" in load.refusals[0]


@pytest.mark.parametrize(("start", "filler"), [('<bug a="', "xxxx"), ("<bug>", "<a/>")])
def test_xml_with_a_huge_tag_or_too_many_is_refused(load, start, filler):
    load(f"<bugzilla>{start}{filler * 1_300_000}")
    assert "than the limit" in load.refusals[0]


def test_a_huge_comment_in_xml_is_read_whole(load):
    for text in ("x" * 6_000_000, f"<![CDATA[{'x' * 6_000_000}]]>"):
        assert load(BUGZILLA_XML.replace("Same here.", text)).is_complete
        assert len(load[7].comments[1].text) == 6_000_000


def test_gzip_that_unpacks_too_far_is_refused(load):
    load(gzip.compress(b"[" + b" " * 50_000_000, compresslevel=4))
    assert "500 times its size" in load.refusals[0]


def test_a_file_of_nothing_but_bad_records_is_given_up(load):
    load('{"a": 1}\n' * 5000)
    assert len(load.refusals) == 1001


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    importer = Importer(tmp_path_factory.mktemp("shared"))
    with importer.mirror:
        yield importer


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25)
@given(data=st.data())
def test_damaged_bytes_give_reports_or_a_message(shared, name, data):
    whole = FORMATS[name].encode()
    start = data.draw(st.integers(0, len(whole)))
    damaged = whole[:start] + data.draw(st.binary(max_size=4)) + whole[start + data.draw(st.integers(0, 9)) :]
    outcome = shared(damaged, same_tracker=True)
    assert outcome.stored or outcome.skipped or shared.refusals


@pytest.mark.parametrize("sample", [BUG, jira_issue("A-1", 1, duplicates=[("A-2", 2)]), github_issue(1, "a")])
@settings(max_examples=25)
@given(data=st.data())
def test_a_value_of_the_wrong_type_gives_a_report_or_a_message(shared, sample, data):
    odd = st.sampled_from([None, True, -1, 2**70, 1.5, "", "\ud800", [], [None], [[1]], {}, {"name": {}}])

    def spoiled(value):
        if not (isinstance(value, dict | list) and value and data.draw(st.integers(0, 5))):
            return data.draw(odd)
        if isinstance(value, list):
            return [spoiled(value[0]), *value[1:]]
        key = data.draw(st.sampled_from(sorted(value)))
        return value | {key: spoiled(value[key])}

    outcome = shared([spoiled(sample), {"id": 5, "summary": "Sound"}], same_tracker=True)
    assert outcome.stored
