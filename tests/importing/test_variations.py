"""A file as people really save it gives the same mirror as a clean one."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.importing.samples import BUGZILLA_XML, FORMATS, JIRA_XML, PLAIN_CSV, lines
from triage_tui.sources.dates import DateOrder, Dates, zone_named
from triage_tui.sources.values import BadRecord, clean
from triage_tui.times import from_iso

SAVINGS = {
    "UTF-8 with BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without BOM": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines around": lambda text: f"\n\n{text}\n \n",
    "no last line end": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "twice, end to end": lambda text: f"{text}\n\ufeff{text}",
}


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


LAYOUTS = {
    "semicolons": lambda rows: table(rows, delimiter=";"),
    "tabs": lambda rows: table(rows, delimiter="\t"),
    "Excel's hint": lambda rows: "sep=|\n" + table(rows, delimiter="|"),
    "a title above": lambda rows: table([['The "open" bugs, by id'], [], ["", ""], *rows]),
    "empty rows": lambda rows: table([rows[0], [], [""] * 3, *rows[1:], [" "]]),
    "other letter case": lambda rows: table([[f"{name.swapcase()} " for name in rows[0]], *rows[1:]]),
    "an empty column": lambda rows: table([["", *row, ""] for row in rows]),
    "all quoted and padded": lambda rows: table(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_format_is_told_from_the_content(load, name):
    assert list(load(FORMATS[name]).formats) == [name]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FORMATS)
def test_encodings_and_line_ends(mirror_of, name, saving):
    assert mirror_of(SAVINGS[saving](FORMATS[name])) == mirror_of(FORMATS[name]) != {}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", [name for name in FORMATS if name.endswith("CSV")])
def test_table_layouts(mirror_of, name, layout):
    rows = list(csv.reader(io.StringIO(FORMATS[name])))
    assert mirror_of(LAYOUTS[layout](rows)) == mirror_of(FORMATS[name])


def test_windows_1252_is_found_late_in_a_file_and_named(load):
    outcome = load(
        table([["id", "title", "body"], [1, "Plain", "x" * 900_000], [2, "À côté", "€"]]).encode("cp1252")
    )
    assert (len(load[1].description), load[2].summary, load[2].description) == (900_000, "À côté", "€")
    assert "windows-1252" in outcome.notes[0]


def test_characters_are_not_cut_at_the_edge_of_a_buffer(load):
    load(lines({"id": 1, "summary": "a", "description": "クラッシュ🙂" * 100_000}))
    assert load[1].description == "クラッシュ🙂" * 100_000


def test_another_encoding_is_refused_until_it_is_named(load):
    saved = "id,title\n1,保存、クラッシュ\n".encode("shift_jis")
    load(saved)
    assert "--encoding" in load.refusals[0]
    load(saved, encoding="shift_jis")
    assert load[1].summary == "保存、クラッシュ"


def test_xml_in_the_encoding_that_it_declares(load):
    xml = '<?xml version="1.0" encoding="windows-1251"?><bugzilla><bug><bug_id>1</bug_id><short_desc>Сбой'
    load(f"{xml}</short_desc></bug></bugzilla>".encode("cp1251"))
    assert load[1].summary == "Сбой"


def test_characters_that_xml_forbids_cost_no_text(load):
    load(BUGZILLA_XML.replace("Open a file.", "a\0b\x1b[0m&#27;&#x8;&#55357;&#56898; &amp;#27; &lt;c&gt;"))
    assert load[7].description == "a␀b\x1b[0m\x1b\x08🙂 &#27; <c>\nSave it <now>."


def test_xml_copied_from_a_browser(mirror_of):
    notice = "This XML file does not appear to have any style information associated with it.\n"
    assert mirror_of(notice + JIRA_XML) == mirror_of(JIRA_XML)


def test_lone_surrogates_and_nul_in_json_are_marked(load):
    load('{"id": 1, "summary": "a\\ud83db\\udc00c\\u0000d", "cf_x": ["\\ud83d"], "cf_y": NaN}\n')
    assert (load[1].summary, load[1].custom["cf_x"]) == ("a\ufffdb\ufffdc␀d", ["\ufffd"])


def test_json_inside_a_cell_does_not_make_a_table_json(mirror_of):
    assert mirror_of(table([["id", "title", "body"], [1, "A", 'Log:\n{"a": 1}\n']]))[1].summary == "A"


@settings(max_examples=20)
@given(st.text(min_size=1).filter(str.strip), st.sampled_from(",;\t"))
def test_any_description_survives_a_table(mirror_of, text, separator):
    reports = mirror_of(
        table([["id", "title", "body"], [1, "A", text]], delimiter=separator, quoting=csv.QUOTE_ALL)
    )
    assert reports[1].description == clean(text)


@pytest.mark.parametrize(
    "spelling",
    [
        *("2021-04-13T15:50:00Z", "2021-04-13 15:50", "2021-04-13T17:50:00.000+0200", "2021/04/13 15:50"),
        *("13/Apr/21 3:50 PM", "13/avr./21 15:50", "April 13, 2021 3:50pm", "13 Apr 2021 17:50 GMT+2"),
        *("13/04/2021 15:50", "4/13/21 3:50:00 PM", "13.04.2021 15:50", "13-04-2021 15:50"),
        *("Tue, 13 Apr 2021 11:50:00 -0400", "2021-04-13 08:50 PDT", "2021-04-13 15:50:00 UTC"),
        *("44299.6597222222", "44299,6597222222", "1618329000", 1618329000000),
    ],
)
def test_date_spellings(spelling):
    assert Dates().read(spelling) == from_iso("2021-04-13T15:50:00Z")


@pytest.mark.parametrize(
    "spelling", ["soon", "13 April", "April 2021", "15:50", "2021", "2021-02-30", "2021-04-13 8:50 XYZ"]
)
def test_no_part_of_a_date_is_invented(spelling):
    with pytest.raises(BadRecord, match="not a date"):
        Dates().read(spelling)


@pytest.mark.parametrize("blank", ["", None, "0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "N/A"])
def test_a_blank_date_stays_missing(blank):
    assert Dates().read(blank) is None


@given(st.text("0123456789/-.:, TZ+APMJan", max_size=24))
def test_a_date_is_read_or_refused(text):
    try:
        assert isinstance(Dates().read(text), int | None)
    except BadRecord as refusal:
        assert "date" in str(refusal)


@pytest.mark.parametrize(("later", "first"), [("25/04/2021", "2021-04-03"), ("04/25/2021", "2021-03-04")])
def test_a_much_later_row_settles_the_order_of_day_and_month(load, later, first):
    rows = [[number, f"Bug {number}", "03/04/2021"] for number in range(1, 1200)]
    assert load(table([["id", "title", "created"], *rows, [1200, "Last", later]])).stored == {"added": 1200}
    assert load[1].created == from_iso(first)


def test_an_ambiguous_date_stops_the_import_until_the_order_is_given(load):
    export = "id,title,created\n1,Crash,03/04/2021\n"
    load(export)
    assert load.ids == []
    assert all(part in load.refusals[0] for part in ("line 2", "03/04/2021", "--date-order"))
    load(export, date_order=DateOrder.MONTH_FIRST)
    assert load[1].created == from_iso("2021-03-04")


def test_a_date_in_the_other_order_is_refused(load):
    load("id,title,created\n1,A,13/04/2021\n2,B,04/13/2021\n")
    assert load.ids == [1]
    assert "line 3" in load.refusals[0]


@pytest.mark.parametrize("zone", ["Europe/Paris", "UTC+2", "+02:00"])
def test_a_zone_applies_only_to_times_without_one(zone):
    dates = Dates(zone=zone_named(zone))
    assert dates.read("2021-04-13 17:50") == dates.read("2021-04-13 15:50Z") == from_iso("2021-04-13T15:50Z")


def test_columns_by_their_usual_names(load):
    load(PLAIN_CSV)
    assert (load[2].dupe_of, load[2].resolution, load[2].is_open) == (1, "DUPLICATE", False)
    assert (load[1].description, load[1].is_open) == ("It closes, at once.\nEvery time.", True)


def test_unknown_columns_are_named_and_can_be_given(load):
    export = "Ref,Betreff,Name,Text\nINC0012,Absturz,Ann,Lang\n"
    load(export)
    assert all(part in load.refusals[0] for part in ("the id", "Ref, Betreff", "--column"))
    load(export, columns={"id": "ref", "summary": "Betreff"})
    assert (load["INC0012"].summary, load["inc0012"].description) == ("Absturz", "Lang")
