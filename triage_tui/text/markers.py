"""The sentences by which trackers record a duplicate link. They give away the answer."""

import re

_MARKER = re.compile(
    r"\*\*\* (?:This )?(?:bug|issue) [^*\n]{0,60}duplicate of [^*\n]{1,40}\*\*\*"
    r"|^duplicate of (?:bug )?#?[A-Z]*-?[0-9]+\.?"
    r"|^#[0-9]+ is a duplicate of this ticket\.?",
    re.IGNORECASE | re.MULTILINE,
)


def without_markers(text: str) -> str:
    return _MARKER.sub("", text) if "uplicate of" in text else text
