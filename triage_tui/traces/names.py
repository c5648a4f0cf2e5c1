"""Reduce a native symbol (C, C++, Objective-C, Rust, Swift) to its function name."""

import re
from collections.abc import Iterator
from functools import lru_cache

NAME_CACHE = 1 << 15

_PLAIN = re.compile(r"[A-Za-z_$~][\w$.:~]*")
_OBJECTIVE_C = re.compile(r"(?:\w+ ?)?[-+]\[[^\]]+(?:\][\w.]*)?")
_UNNAMED = re.compile(
    r"\?|0x|\d|@|<(?:unknown|[^<>]*>$)|_+lldb_unnamed|[\w.+-]+ ?[@+] ?0x[0-9a-f]+\)?$", re.I
)
_NOISE = re.compile(
    r"[(`']anonymous namespace[)'`]::|\[abi:\w+\]|\[[0-9a-f]{8,16}\]|::h[0-9a-f]{16}\b| \[clone [^\]]*\]"
    r"|@@?[A-Za-z][\w.]*|^(?:non-)?virtual thunk to "
)
_TOKEN = re.compile(
    r"\boperator\b ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[-+*/%^&|~!=<>,]=|&&|\|\||\+\+|--|[-+*/%^&|~!=<>,]"
    r"|(?:new|delete)(?: ?\[\])?|[\w:]+[*&]*)"
    r"|(?<=::)(?:<(?:lambda|unnamed)[^<>]*>|\{[^{}]*\}(?!\})|'lambda\d*')|(?<=\.)<\w+>|->|\w+|::|."
)
_CLOSERS = {"<": ">", "(": ")"}
_QUALIFIERS = frozenset({" ", "const", "volatile", "&"})


@lru_cache(maxsize=NAME_CACHE)
def native_name(symbol: str) -> str:
    """Without return type, template and function arguments. "" if the frame has no name."""
    symbol = " ".join(symbol.split())
    if _PLAIN.fullmatch(symbol) and "::h" not in symbol and "lldb_" not in symbol:
        return symbol
    if method := _OBJECTIVE_C.match(symbol):
        return method[0]
    if _UNNAMED.match(symbol):
        return ""
    tokens = iter(_TOKEN.findall(_NOISE.sub("", symbol)))
    words: list[list[str]] = [[]]
    after_arguments = False
    for token in tokens:
        if after_arguments and token != "::":
            # Only a scope can follow the arguments, as in `outer(int) const::Local::run()`.
            if token in _QUALIFIERS:
                continue
            break
        after_arguments = False
        if token == " ":
            words.append([])
        elif token in _CLOSERS:
            inside = _enclosed(token, tokens)
            after_arguments = token == "(" and words[-1] != ["decltype"] and words[-2:] != [["decltype"], []]
            if token == "<" and words == [[]]:
                words[-1].append(_implementor(inside))
        else:
            words[-1].append(token)
    names = [name for word in words if (name := "".join(word).lstrip("*&:")) and name not in _QUALIFIERS]
    return names[-1].replace("::::", "::").removesuffix("::") if names else ""


def _enclosed(opener: str, tokens: Iterator[str]) -> str:
    """Take tokens up to the matching bracket, and return those outside any nested pair."""
    depth, outer = 1, []
    for token in tokens:
        depth += (token == opener) - (token == _CLOSERS[opener])
        if depth == 0:
            break
        if depth == 1 and token != _CLOSERS[opener]:
            outer.append(token)
    return "".join(outer)


def _implementor(inside: str) -> str:
    """The type in Rust's `<Type as Trait>::method`."""
    return re.sub(r"^(?:&|mut |dyn )+", "", inside.partition(" as ")[0])
