"""Wording that several messages share."""

EMPTY_MIRROR = (
    "The mirror is empty. Fill it with `triage sync URL` or `triage import FILE`, or try `triage demo`."
)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
