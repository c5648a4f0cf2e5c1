"""Carry through the XML parser the characters that XML forbids and trackers write all the same."""

import re
from xml.etree.ElementTree import Element

from triage_tui.sources.values import clean

# Control characters travel as private-use characters, which no text holds.
_CONTROLS = [code for code in range(32) if chr(code) not in "\t\n\r"]
_HIDDEN = {code: 0x10FF00 + code for code in _CONTROLS} | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_SHOWN = {0x10FF00 + code: code for code in _CONTROLS}
_ANY_HIDDEN = re.compile("[\U0010ff00-\U0010ff1f]")
# Only references that may be to a control character, a surrogate or a non-character.
_REFERENCE = re.compile("&#(?:0*([0-2]?[0-9]|3[01]|[56][0-9]{4})|x0*((?i:1?[0-9a-f]|[df][0-9a-f]{3})));")
_SURROGATES = re.compile("[\ud800-\udfff]+")


def hide_forbidden(xml: str) -> str:
    xml, references = _REFERENCE.subn(_spelled_out, xml)
    if references:
        # Java writes an emoji as two references, one for each half.
        xml = _SURROGATES.sub(_joined, xml)
    # Searching for each in turn is several times faster than one pattern for all.
    for forbidden, hidden in _HIDDEN.items():
        xml = xml.replace(chr(forbidden), chr(hidden)) if chr(forbidden) in xml else xml
    return xml


def text_of(element: Element | None) -> str:
    if element is None:
        return ""
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return clean(text.translate(_SHOWN) if not text.isascii() and _ANY_HIDDEN.search(text) else text)


def value_of(element: Element | None) -> str:
    """Without the spaces that an editor's indenting adds."""
    return text_of(element).strip()


def _spelled_out(reference: re.Match[str]) -> str:
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    return chr(code) if code in _HIDDEN or 0xD800 <= code <= 0xDFFF else reference[0]


def _joined(halves: re.Match[str]) -> str:
    return halves[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
