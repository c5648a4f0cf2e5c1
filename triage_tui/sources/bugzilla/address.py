"""Find a Bugzilla's base address in whatever people paste."""

import ipaddress
import re

import httpx

from triage_tui.errors import TriageError

# Pages and routes under the base. Mozilla's also answers at /home and /123.
_PAGE = re.compile(r"/(?:(?:rest|[^/]*\.cgi)(?:/.*)?|home/?)$")
_SHORT_LINK = re.compile(r"/(?:bug/)?[0-9]+/?")


def base_url(pasted: str) -> str:
    """Without a password, a query or a final slash. No scheme means HTTPS, or HTTP on loopback."""
    text = pasted.strip()
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}").copy_with(fragment=None)
        usable = (
            url.scheme in ("http", "https") and (url.port or 0) < 2**16 and _is_host(url.raw_host.decode())
        )
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        # The text is not repeated, since a pasted address can hold a key.
        raise TriageError("That is not a web address. Give one like https://bugzilla.example.org.")
    scheme = "http" if "://" not in text and is_loopback(str(url)) else url.scheme
    path = url.raw_path.decode().partition("?")[0]
    path = "" if _SHORT_LINK.fullmatch(path) else _PAGE.sub("", path)
    return f"{scheme}://{url.netloc.decode()}{path}".rstrip("/")


def host_of(url: str) -> str:
    return httpx.URL(url).host


def is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(host_of(url)).is_loopback
    except ValueError:
        return host_of(url) == "localhost"


def is_safe_for_secrets(url: str) -> bool:
    return url.startswith("https://") or is_loopback(url)


def same_tracker(one: str, other: str) -> bool:
    """A move from HTTP to HTTPS makes no new tracker."""
    return one.partition("://")[2] == other.partition("://")[2]


def stays_on_server(old: str, new: str) -> bool:
    """Whether a redirect keeps the host and port, and does not give up HTTPS."""
    source, target = httpx.URL(old), httpx.URL(new)
    return source.netloc == target.netloc and target.scheme in (source.scheme, "https")


def _is_host(name: str) -> bool:
    return bool(re.fullmatch(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f:.]+:[0-9a-f:.]+", name))
