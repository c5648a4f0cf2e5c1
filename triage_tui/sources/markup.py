"""Plain text from the two rich forms that Jira exports: rendered HTML and Atlassian Document Format."""

import html
import re
from typing import Any

from triage_tui import times
from triage_tui.sources.limits import MAX_DEPTH, TOO_DEEP
from triage_tui.sources.values import BadRecord

_BLOCKS = "p|div|pre|blockquote|h[1-6]|ul|ol|li|table|thead|tbody|tr|hr"
_INLINE = "a|b|i|u|s|em|strong|span|font|tt|code|cite|del|ins|sub|sup|img|td|th|object|embed|param|br"
# Only HTML's own tags, in the lower case that Jira writes, so that List<String> survives in plain text.
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?:\s[^<>]*|/)?>")
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>]*|/)?>")
_LINE_BREAK = re.compile(r"<br ?/?>\n?")
_CELL_END = re.compile(r"</t[dh]>\s*")
_OUTSIDE_LINK = re.compile(r'<a href="([^"<>]*)" class="external-link"[^<>]*>([^<]*)</a>')
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")

_ADF_INLINE = frozenset({"mention", "emoji", "status", "inlineCard", "mediaInline", "placeholder"})
_ADF_LABELS = ("text", "url", "title", "shortName", "alt")


def html_text(markup: str) -> str:
    """Lines and indentation stay, since traces need them. Patterns are many times faster than a parser."""
    if "<" in markup:
        markup = _OUTSIDE_LINK.sub(lambda link: _linked(link[2], link[1]), markup)
        markup = _CELL_END.sub("\t", _LINE_BREAK.sub("\n", markup))
        markup = _BLANK_LINES.sub("\n\n", _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", markup)))
    return html.unescape(markup).strip()


def document_text(document: dict[str, Any]) -> str:
    """An unknown kind of node gives its text and its children, so that nothing is lost."""
    return _node_text(document, 0).strip("\n")


def _node_text(node: Any, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise BadRecord(TOO_DEEP)
    if not isinstance(node, dict):
        raise BadRecord("a rich text field is not in Atlassian Document Format")
    kind, attributes = node.get("type"), _attributes(node)
    if kind == "text":
        addresses = (_attributes(mark).get("href") for mark in _items(node, "marks"))
        return _linked(str(node.get("text", "")), str(next(filter(None, addresses), "")))
    if kind == "hardBreak":
        return "\n"
    if kind == "date" and re.fullmatch("[0-9]{1,13}", stamp := str(attributes.get("timestamp"))):
        return times.to_date(int(stamp) // 1000)
    label = next((str(attributes[name]) for name in _ADF_LABELS if attributes.get(name)), "")
    if str(kind) in _ADF_INLINE:
        return label
    children = [_node_text(child, depth + 1) for child in _items(node, "content")]
    if kind == "tableRow":
        return "\t".join(cell.strip("\n") for cell in children) + "\n"
    text = (f"{label}\n" if label else "") + ("- " if kind == "listItem" else "") + "".join(children)
    return text.rstrip("\n") + "\n" if text else ""


def _attributes(node: Any) -> dict[str, Any]:
    attributes = node.get("attrs") if isinstance(node, dict) else None
    return attributes if isinstance(attributes, dict) else {}


def _items(node: dict[str, Any], key: str) -> list[Any]:
    items = node.get(key)
    return items if isinstance(items, list) else []


def _linked(text: str, address: str) -> str:
    return text if address.removeprefix("mailto:") in text else f"{text} ({address})"
