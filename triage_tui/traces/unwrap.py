"""Undo what mail, markup and logs put around the lines of a trace."""

import html
import re

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[mK]")
_LINE_TAG = re.compile(r"<(?:br ?/?|/?(?:p|div|pre|li|tr|blockquote)(?: [^<>]{1,200})?)>")
_INLINE_TAG = re.compile(r"</?(?:code|span|tt|font|b|i|em|strong|td|a)(?: [a-z-]+=[^<>]{1,300})?>")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|nbsp|#\d{1,5}|#x[0-9a-fA-F]{1,4});")
# A trace inside a JSON log or a string literal.
_ESCAPED_BREAK = re.compile(r"\\(?:r\\)?n(?:\\t| ++)(?=at )")
_FENCE = re.compile(r"```|\{(?:code|noformat|quote|panel)(?::[^{}\n]{0,80})?\}")
_PAGER = re.compile(r"---?Type <(?:return|RET)> [^\n]{0,70}?(?:quit---|paging--)")

_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?: [AP]M)?"
_DATE = r"(?:\d{1,4}[-/]\d\d?(?:[-/]\d{1,4})?|[A-Z][a-z]{2} +\d\d?)"
_MOMENT = rf"(?:{_DATE}[T ])?{_CLOCK}(?:Z| ?[-+]\d\d:?\d\d)?"
# What a logger puts between its time and the message.
_SENDERS = (
    r" +\d+ +\d+ [VDIWEFA] [^:\n]{0,40}:",  # logcat
    r" +\d+-\d+[/ ][^\n]{0,80}? [VDIWEFA](?:/[^:\n]{0,40}:|  )",  # Android Studio
    r" +(?:[^\s\[]{1,60}+ ){0,3}[^\s\[]{1,60}+\[[\d:a-f]+\](?: <\w+>)?:?(?: critical:| error:)?",  # syslog
    r"(?: \S{1,60})? kernel:",
    r":? +\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|SEVERE)\b\]?(?: +-(?= )|:)?",
)
_PREFIXES = (
    rf"[A-Z][a-z]{{2}} +\d\d? {_CLOCK} \S{{1,60}}+ [a-z][\w.-]{{0,40}}+:(?= )",  # syslog without a process id
    rf"{_MOMENT}(?:{'|'.join(_SENDERS)}|:)?",
    r"[VDIWEF]/[^\n:(]{1,40}(?:\( *\d+\))?:",  # brief logcat
    r"\[(?!<|0x|KCrash|Switching|Current)[\w .:,/+-]{1,50}\]:?(?=[\s\[])",  # kernel clock, Ant task, Mono tag
    r"<?\d{1,2}>|==\d+==|(?:\||//)(?= )",  # kernel level, MSBuild, Valgrind, table, comment
    r"(?:GECKO\(\d+\)|PID \d+|[\w.-]{1,40}[-_]\d+) +\|",  # test harness, Compose
    r"[a-z][\w-]{1,30}+: ?(?=\t|  )|mono-rt:|npm (?:ERR!|error)",  # a program's own tag
    r"[\w/]{1,60}+\.cc:\d+\]",  # Android's runtime, glog
)
_MAY_BE_PREFIX = r"[\d\[<=|/A-Z]|npm |[a-z][\w./-]{0,60}+(?::| +\|)"
_MARGIN = re.compile(rf"\n(?:[ \t>]++|(?={_MAY_BE_PREFIX})(?:{'|'.join(_PREFIXES)})){{1,12}}")


def without_markup(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "<" in text and ("</" in text or "<br" in text):
        text = _INLINE_TAG.sub("", _LINE_TAG.sub("\n", text))
    if "\\" in text:
        text = _ESCAPED_BREAK.sub("\n", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.replace("\xa0", " ")


def bare_lines(text: str) -> str:
    """Every line has a newline on both sides, and no quote mark, indentation or log prefix."""
    if "`" in text or "{" in text:
        text = _FENCE.sub("\n", text)
    if "Type <" in text:
        text = _PAGER.sub("", text)
    return _MARGIN.sub("\n", f"\n{text}\n")
