"""Compare the version names that people type, such as "6.1.0 (C8)" or "Firefox 120"."""

import re

Version = tuple[int, ...]

# A number inside a word or in brackets ("xcode9", "(C8)") is a label, not the version.
_VERSION = re.compile(
    r"(?:(?<![\w.(])(?<![0-9]-)[vV]?|(?<=mozilla))([0-9]{1,9}(?:\.[0-9]{1,9})*)(?![0-9]|-[0-9]{2}\b)"
)


def parse_versions(names: str) -> list[Version]:
    """The version in each of several names joined with commas. "unspecified" and "trunk" have none."""
    found = (_VERSION.search(re.sub(r"\(.*", "", name)) for name in names.split(","))
    return [tuple(map(int, match[1].split("."))) for match in found if match]


def at_least(version: Version, other: Version) -> bool:
    """6.1 is at least 6.1.0, but is not known to be at least 6.1.0.383."""
    return version + (0,) * len(other) >= other


def is_newer(names: str, other_names: str) -> bool:
    versions, others = parse_versions(names), parse_versions(other_names)
    if not (versions and others):
        return False
    shared = min(len(max(versions)), len(max(others)))
    return max(versions)[:shared] > max(others)[:shared]


def holds_fix(version: Version, fixed_in: list[Version]) -> bool:
    """A fix made on several branches reaches each at its own release, and every later branch."""
    on_branch = [fix for fix in fixed_in if fix[:2] == version[:2]]
    return at_least(version, min(on_branch) if on_branch else max(fixed_in))
