"""A session with one Bugzilla: finding its API, logging in, reading and writing."""

import re
import threading
from typing import Any

from msgspec import Struct

from triage_tui.errors import TriageError
from triage_tui.sources.bugzilla import address
from triage_tui.sources.bugzilla.replies import (
    LOGIN_NEEDED,
    NotTheApi,
    Redirected,
    Refused,
    expected_shape,
)
from triage_tui.sources.bugzilla.sites import Login, site_of
from triage_tui.sources.bugzilla.transport import Transport

_MOST_REDIRECTS = 5


class Server(Struct):
    """What first contact found out. It is kept, to spare later runs the requests."""

    url: str
    api: str = "rest"
    version: str = ""
    login: Login | None = None


def discover(url: str) -> Server:
    """Find the API under a base address. No key is sent."""
    for _ in range(_MOST_REDIRECTS):
        try:
            return _ask_version(url)
        except Redirected as redirect:
            if not redirect.target.endswith("/version"):
                raise TriageError(
                    f"{url} redirects to {redirect.target}, which is not Bugzilla's REST API. Check the"
                    " address, and whether a proxy or a login page stands in the way."
                ) from None
            moved = address.base_url(redirect.target)
            if not address.stays_on_server(url, moved):
                raise TriageError(
                    f"{url} redirects to another server. If you trust it, run: triage sync {moved}"
                ) from None
            url = moved
    raise TriageError(f"{url} redirects in a circle. Check the address.")


def _ask_version(url: str, api: str = "rest") -> Server:
    try:
        with Transport(url) as transport, expected_shape(url):
            return Server(url, api, str(transport.read(f"{api}/version", attempts=3)["version"]))
    except NotTheApi as failure:
        # /rest exists only where the web server rewrites URLs.
        if failure.status == 404 and api == "rest":
            return _ask_version(url, "rest.cgi")
        raise


class Client(Transport):
    """Anonymous until `log_in`."""

    def __init__(self, server: Server) -> None:
        super().__init__(server.url)
        self.server = server
        self.site = site_of(server.url, server.version)
        self._slots = threading.BoundedSemaphore(self.site.concurrency)

    def log_in(self, key: str) -> None:
        """Servers ignore a key in the wrong place without a word, so each place is tested."""
        if not address.is_safe_for_secrets(self.url):
            raise TriageError(
                f"The API key is not sent to {self.url}, because plain HTTP would expose it."
                " Sync the tracker's https:// address, or unset $BUGZILLA_API_KEY."
            )
        if not re.fullmatch(r"[!-~]{1,200}", key):
            raise TriageError("$BUGZILLA_API_KEY holds characters that no API key has. Copy the key again.")
        self.secret = key
        known = self.server.login
        for login in sorted(self.site.logins, key=lambda login: login != known):
            self.server.login = login
            if self._is_logged_in():
                return
        raise TriageError(
            f"{self.url} ignores the API key and treats the calls as anonymous. Check that no proxy strips"
            " it, or unset $BUGZILLA_API_KEY to sync public reports only."
        )

    def get(self, route: str, query: dict[str, Any] | None = None) -> dict[str, Any]:
        """A list in the query repeats its parameter."""
        with self._slots:
            return self.read(
                f"{self.server.api}/{route}",
                spacing=self.site.spacing if route.startswith("bug/") else 0,
                params=(query or {}) | self._key_parameter(),
                headers=self._key_header(),
            )

    def put(self, route: str, body: dict[str, Any]) -> dict[str, Any]:
        """Sent once, since a repeat would post its comment again."""
        path = f"{self.server.api}/{route}"
        return self.send("PUT", path, json=body | self._key_parameter(), headers=self._key_header())

    def _is_logged_in(self) -> bool:
        try:
            with expected_shape(self.url):
                return isinstance(self.get("user", {"ids": 1})["users"], list)
        except Refused as refusal:
            if refusal.code in LOGIN_NEEDED:
                return False
            # Only those who are logged in learn that user 1 is missing or hidden from them.
            if refusal.code in (51, 304):
                return True
            raise

    def _key_parameter(self) -> dict[str, str]:
        return (
            {"Bugzilla_api_key": self.secret} if self.secret and self.server.login == Login.PARAMETER else {}
        )

    def _key_header(self) -> dict[str, str]:
        if not self.secret or self.server.login == Login.PARAMETER:
            return {}
        if self.server.login == Login.BEARER:
            return {"Authorization": f"Bearer {self.secret}"}
        return {"X-BUGZILLA-API-KEY": self.secret}
