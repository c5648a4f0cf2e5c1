"""The search language. Any text is a valid search: what is not a filter is words."""

import re
from difflib import get_close_matches

from msgspec import Struct

from triage_tui.decisions.filters import DATES, FIELDS, LISTS, TEXTS, Condition, condition_for

# These need the ranker or the stored traces, so SQL alone cannot answer them.
RANKED_TESTS = ("is:likely", "is:regression", "is:revisit")
TRACE_TEST = "has:trace"
ORDERS = ("newest", "oldest", "changed", "relevance", "confidence")
SEARCH_HELP = (
    ('save "network share"', "Words and phrases in summaries and comments; or an id"),
    ("-printer -is:open", "A minus negates a word or a filter"),
    ("status:NEW,REOPENED", "A comma means or; * stands for any text"),
    ('product:"Web Tools"', "Also component, resolution, version, milestone,"),
    ("severity:major", "priority, type, os, platform, reporter, assignee,"),
    ("keyword:crash", "flag, summary and whiteboard"),
    ("created:>=2024-03", "Also changed and resolved; 2023..2024 is a range"),
    ("within:14d", "Filed that close to the newest report (h d w m y)"),
    ("is:open", "Also closed, fixed, duplicate, private, in-scope"),
    ("is:triaged", "A colleague has set its status, priority or the like"),
    ("is:decided", "You have decided on it; also snoozed and staged"),
    ("is:likely", "Has a strong candidate; also regression and revisit"),
    ("has:trace", "Also note, reply and duplicates"),
    ("sort:newest", "Also oldest, changed, relevance and confidence"),
)

_TOKEN = re.compile(
    r'(?P<minus>-(?=[\w"]))?(?:(?P<name>[A-Za-z]+):(?=[^\s:]))?(?P<value>(?:"[^"]*"?|[^\s"])+)'
)
_ALTERNATIVE = re.compile(r'(?:"[^"]*"?|[^,"])+')
_FILTER_NAMES = (*FIELDS, *LISTS, *TEXTS, *DATES, "within")
_TYPO_LIKENESS = 0.8
# SQLite refuses expressions that are nested a thousand deep.
_MOST_CONDITIONS = 100


class Search(Struct):
    """`tests` maps each test that SQL cannot answer to the wanted answer."""

    text: str
    words: list[str] = []
    excluded: list[str] = []
    conditions: list[Condition] = []
    tests: dict[str, bool] = {}
    order: str = ""
    notes: list[str] = []

    @property
    def needs_ranking(self) -> bool:
        return self.order == "confidence" or any(test in self.tests for test in RANKED_TESTS)


def parse_search(text: str) -> Search:
    search = Search(text.strip())
    for token in _TOKEN.finditer(text.encode(errors="replace").decode()):
        wanted, name, value = not token["minus"], (token["name"] or "").lower(), token["value"]
        if not (name and _add_filter(search, name, value, wanted)):
            _add_words(search, token[0].removeprefix(token["minus"] or ""), wanted)
    if search.tests.get("is:revisit"):
        _add_filter(search, "is", "open", True)
        _add_filter(search, "is", "decided", True)
    return search


def quoted(value: str) -> str:
    """A value as it must be typed after a filter's name."""
    return f'"{value}"' if re.search(r"[\s,]", value) else value


def _add_filter(search: Search, name: str, value: str, wanted: bool) -> bool:
    test = f"{name}:{value.lower()}"
    if test in (*RANKED_TESTS, TRACE_TEST):
        search.tests[test] = wanted
    elif name == "sort" and value.lower() in ORDERS:
        search.order = value.lower()
    else:
        alternatives = [part.replace('"', "") for part in _ALTERNATIVE.findall(value)] or [""]
        try:
            condition = condition_for(name, alternatives[:_MOST_CONDITIONS])
        except ValueError as problem:
            search.notes.append(f"{name}:{value} was searched as words: {problem}.")
            return False
        if condition is None:
            for meant in get_close_matches(name, _FILTER_NAMES, 1, _TYPO_LIKENESS):
                search.notes.append(f"{name}:{value} was searched as words. Did you mean {meant}:{value}?")
            return False
        _add_condition(search, condition, wanted)
    return True


def _add_words(search: Search, typed: str, wanted: bool) -> None:
    words = typed.replace('"', " ").strip()
    is_phrase = typed.startswith('"') and " " in words
    if is_phrase and (phrase := condition_for("phrase", [words])):
        _add_condition(search, phrase, wanted)
    if words and wanted:
        search.words.append(words)
    elif words and not is_phrase:
        search.excluded.append(words)


def _add_condition(search: Search, condition: Condition, wanted: bool) -> None:
    if len(search.conditions) < _MOST_CONDITIONS:
        search.conditions.append(condition if wanted else condition.negated())
    elif not search.notes:
        search.notes.append(f"Only the first {_MOST_CONDITIONS} filters were used.")
