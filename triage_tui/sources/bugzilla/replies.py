"""Tell an answer from each kind of failure. An error can come with any HTTP status."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from triage_tui.errors import TriageError

NO_SUCH_ALIAS, NO_SUCH_BUG, PRIVATE_BUG = 100, 101, 102
NO_SUCH_ATTACHMENT, PRIVATE_ATTACHMENT = 100, 304
BAD_KEY = 306
LOGIN_NEEDED = (410, 505)
_HANDLER_CRASHED = 100500


class Refused(TriageError):
    """Bugzilla understood the request and said no."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class Unavailable(TriageError):
    """A failure that may pass. Unless `untouched`, the server may have acted on the request."""

    def __init__(self, message: str, *, untouched: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.untouched = untouched
        self.retry_after = retry_after


class TooSlow(Unavailable):
    """A timeout. Asking for less may help."""


class Blocked(TriageError):
    """The server has shut this address out, and further requests may prolong that."""


class Redirected(TriageError):
    def __init__(self, message: str, target: str) -> None:
        super().__init__(message)
        self.target = target


class NotTheApi(TriageError):
    """Something other than the API answered."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def answer_of(response: httpx.Response, url: str, secret: str = "") -> dict[str, Any]:
    """The JSON object in a good reply from the server at `url`. No message repeats `secret`."""
    text = response.text
    status, body = response.status_code, _object_in(text)
    if response.is_success and body is not None and not body.get("error"):
        return body
    if response.next_request:
        target = str(response.next_request.url.copy_with(query=None, fragment=None, userinfo=b""))
        target = _without(secret, target)
        raise Redirected(f"{url} redirects to {target}. If the tracker moved, sync its new address.", target)

    title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
    said = str(body.get("message", "")) if body else title[1] if title else ""
    said = " ".join(_without(secret, said).split())[:300]
    code = body.get("code") if body else None
    retry_after = _seconds(response.headers.get("Retry-After", ""))
    # Mozilla first sends a JSON 400, then a bare HTML 429 for an hour.
    is_block = (status == 429 and body is None) or (status == 400 and "rate limit" in said.lower())
    if is_block and "Retry-After" not in response.headers:
        raise Blocked(
            f"{url} has blocked this address for too many requests. Wait an hour, since each new request"
            " can restart the block. What was fetched is kept."
        )
    failure = f"{url} answered HTTP {status}" + (f' "{said}"' if said else "")
    if status in (408, 504):
        raise TooSlow(f"{failure}.")
    if status == 429 or status >= 500 or code == _HANDLER_CRASHED or (isinstance(code, int) and code < 0):
        raise Unavailable(f"{failure}.", untouched=status == 429, retry_after=retry_after)
    if isinstance(code, int):
        raise Refused(_advice(code, url) or f"{url} refused: {said}", code)
    if response.is_success and body is None and "json" in response.headers.get("Content-Type", ""):
        raise Unavailable(f"{url} sent a reply that was cut short.")
    kind = "an HTML page" if text.lstrip().startswith("<") else "something else"
    raise NotTheApi(
        f"{failure} with {kind}, not with Bugzilla's REST API (5.0 or later). Check the address,"
        " and whether a proxy or a login page stands in the way.",
        status,
    )


@contextmanager
def expected_shape(url: str) -> Iterator[None]:
    """A reply that lacks what was asked for is an error, never an empty result."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as fault:
        raise TriageError(
            f"{url} sent a reply that does not look like Bugzilla's ({type(fault).__name__}: {fault})."
            " Check the address, and whether a proxy stands in the way."
        ) from None


def _advice(code: int, url: str) -> str:
    if code == BAD_KEY:
        return (
            f"{url} rejected the API key in $BUGZILLA_API_KEY as unknown or revoked."
            f" Make a new one at {url}/userprefs.cgi?tab=apikey."
        )
    if code in LOGIN_NEEDED:
        return f"{url} demands a login. Set $BUGZILLA_API_KEY to a key from {url}/userprefs.cgi?tab=apikey."
    return ""


def _object_in(text: str) -> dict[str, Any] | None:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None


def _without(secret: str, text: str) -> str:
    return text.replace(secret, "[key]") if secret else text


def _seconds(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
