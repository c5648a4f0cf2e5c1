import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_tui.ranking.bags import ranked_terms
from triage_tui.text.markers import without_markers
from triage_tui.text.safe import one_line, printable
from triage_tui.text.terms import KIND_BITS, search_terms, term_set, terms_of


def ranked(text):
    return (ranked_terms(text) >> np.uint64(KIND_BITS)).tolist()


@pytest.mark.parametrize(
    ("text", "like"),
    [
        ("The window crashes", "window crash"),
        ("parseHTTPHeader", "parsehttpheader parse http header"),
        ("since v1.10.2.", "since 1.10.2"),
        ("Größe, café, ＡＢＣ", "grosse cafe abc"),
        ("クラッシュ", "クラ ラッ ッシ シュ"),
        ("at 0x7ffe12 id 123456789 code 404", "id code 404"),
    ],
)
def test_terms(text, like):
    assert ranked(text) == ranked(like)
    assert len(ranked(text)) == len(like.split())


@pytest.mark.parametrize("name", ["save_file", "Save.File", "saveFile"])
def test_an_identifier_counts_whole_and_split(name):
    assert ranked(name)[1:] == ranked("save file")


@given(st.text())
def test_any_text_is_found_by_searching_for_it(text):
    assert set(search_terms(text)) <= set((term_set(text) >> np.uint64(KIND_BITS)).tolist())


@given(st.lists(st.text(), max_size=5))
def test_line_endings_and_order_change_no_terms(lines):
    assert terms_of("\r\n".join(lines)).tolist() == terms_of("\n".join(lines)).tolist()
    assert set(term_set(" ".join(lines)).tolist()) == set(terms_of(" ".join(reversed(lines))).tolist())


@given(st.text(st.characters()))
def test_no_control_character_stays_printable(text):
    assert not any((ord(c) < 32 and c not in "\t\n") or 127 <= ord(c) < 160 for c in printable(text))
    assert "\n" not in one_line(text)


def test_markers_go_and_the_human_text_stays():
    assert (
        without_markers("Same stack.\n*** This bug has been marked as a duplicate of bug 12 ***")
        == "Same stack.\n"
    )
    assert without_markers("*** Bug 7 has been marked as a duplicate of this bug. ***") == ""
    assert without_markers("Duplicate of #12.") == ""
    assert without_markers("It makes a duplicate of each row") == "It makes a duplicate of each row"
