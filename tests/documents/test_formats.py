import csv
import io

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from triage_tui.documents.csv import to_csv
from triage_tui.documents.html import to_html
from triage_tui.documents.markdown import to_markdown
from triage_tui.documents.parts import Box, BoxChart, Document, Line, LineChart, Link, Section, Table
from triage_tui.documents.terminal import to_terminal
from triage_tui.text.safe import one_line

HOSTILE = '"><script>alert(1)</script> [/b] [x](javascript:y) | *a* `b` \x1b]0;title\x07 &amp; https://e.org'
markup = st.text("ab1 \n\t\\`*_[]()<>|~#!&;:/.=+-@$\"'\x1b", min_size=1).map(lambda text: text + "z")


def everywhere(text):
    blocks = [
        text,
        Table(text, [text, "b"], [[text, Link(text, "javascript:alert(1)")]]),
        LineChart(text, text, (0, 1), [Line(text, (0, 1), (0.2, 0.9))]),
        BoxChart(text, [Box(text[:10], (0, 1, 2, 3, 40))], text, logarithmic=True),
    ]
    return Document(text, [Section(text, blocks)], text)


@given(markup)
@example(HOSTILE)
@example("1. one")
def test_markdown_shows_any_text_as_it_is(text):
    parser = MarkdownIt("gfm-like")
    page = BeautifulSoup(parser.render(to_markdown(everywhere(text))), "html.parser")
    structure = {"h1", "h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert {tag.name for tag in page.find_all()} == structure
    assert {tag.text for tag in page.find_all(["h1", "h2", "h3", "p", "td"])} == {one_line(text)}


def test_html_shows_text_as_it_is_and_loads_nothing():
    source = to_html(everywhere(HOSTILE))
    page = BeautifulSoup(source, "html.parser")
    assert not page.find_all(["script", "a", "link", "img"])
    assert "\x1b" not in source
    assert page.td.text == one_line(HOSTILE)
    assert len(page.find_all("svg")) == 2


def test_web_links_stay_links():
    link = Link("12", 'https://example.org/a (b)"?id=12')
    document = Document("", [Section("", [Table("", ["Report"], [[link]])])])
    assert BeautifulSoup(to_html(document), "html.parser").a["href"] == link.url
    assert "[12](https://example.org/a%20%28b%29%22?id=12)" in to_markdown(document)


def test_the_terminal_gets_no_control_codes_or_markup():
    console = Console(file=io.StringIO(), width=250, color_system=None)
    console.print(to_terminal(everywhere(HOSTILE)))
    printed = console.file.getvalue()
    assert "\x1b" not in printed
    assert printed.count("[/b]") >= 8


def test_a_long_name_does_not_break_the_figures_beside_it():
    table = Table("", ["Product", *"abcde"], [["Visual Studio Extensions for Mac", *["0.55/0.38"] * 5]])
    console = Console(file=io.StringIO(), width=64)
    console.print(to_terminal(Document("", [Section("", [table])])))
    assert console.file.getvalue().count("0.55/0.38") == 5


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "  =1", "\n=1"])
def test_csv_cells_are_never_formulas(formula):
    _, row = csv.reader(io.StringIO(to_csv(["a", "b", "c", "d"], [[formula, -0.5, None, 'x,"y"\nz']])))
    assert row == ["'" + formula, "-0.5", "", 'x,"y"\nz']


def test_equal_values_still_draw():
    chart = BoxChart("Comments", [Box("before", (0, 0, 0, 0, 0))])
    assert chart.place(0) == 0.5
    assert "<svg" in to_html(Document("", [Section("", [chart])]))
