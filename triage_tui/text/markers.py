"""The sentences by which trackers record a duplicate link. They give away the answer."""

import re

_MARKER = re.compile(
    r"\*\*\* (?:This )?(?:bug|issue) [^*\n]{0,60}duplicate of [^*\n]{1,40}\*\*\*"
    r"|^[ \t>]{0,8}duplicate of (?:bug )?#?[A-Z]{0,20}-?[0-9]+\.?"
    r"|^#[0-9]+ is a duplicate of this ticket\.?"
    r"|\[triage:[0-9a-f]+\]",
    re.IGNORECASE | re.MULTILINE,
)


def without_markers(text: str) -> str:
    # Nearly all texts fail these tests, which are many times quicker than the pattern.
    may_have_one = "uplicate" in text or "UPLICATE" in text or "[triage:" in text
    return _MARKER.sub("", text) if may_have_one else text
