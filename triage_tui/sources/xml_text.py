"""Carry through the XML parser the characters that XML forbids and trackers write all the same."""

import re
from xml.etree.ElementTree import Element

from triage_tui.sources.values import clean

# Control characters travel as private-use characters, which no text holds.
_CONTROLS = [code for code in range(32) if chr(code) not in "\t\n\r"]
_HIDDEN = {code: 0x10FF00 + code for code in _CONTROLS} | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_SHOWN = {0x10FF00 + code: code for code in _CONTROLS}
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ANY_HIDDEN = re.compile("[\U0010ff00-\U0010ff1f]")
_REFERENCE = re.compile("&#(?:([0-9]{1,5})|x([0-9a-fA-F]{1,4}));")
_SURROGATES = re.compile("[\ud800-\udfff]+")


def hide_forbidden(xml: str) -> str:
    if "&#" in xml:
        # Java writes an emoji as two references, one for each half.
        xml = _SURROGATES.sub(_joined, _REFERENCE.sub(_spelled_out, xml))
    return _FORBIDDEN.sub(lambda found: found[0].translate(_HIDDEN), xml)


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
