"""The fake's REST routes. The `mozilla` and `redhat` flavours follow those sites' sources and clients."""

import json
import re
from base64 import b64encode
from itertools import islice

from tests.fake_bugzilla.tracker import (
    ADMIN,
    ADMIN_KEY,
    MOVES,
    OPEN,
    REPORTER,
    REPORTER_KEY,
    TRIAGER,
    TRIAGER_KEY,
    Refusal,
)
from triage_tui import times

_USERS = {ADMIN_KEY: ADMIN, TRIAGER_KEY: TRIAGER, REPORTER_KEY: REPORTER}
_VERSIONS = {"stock": "5.2", "mozilla": "20250101.1", "redhat": "5.0.4.rh103"}


class Api:
    def __init__(self, tracker, flavour):
        self.tracker, self.flavour = tracker, flavour
        self.page_cap = 10_000
        self.demands_login = False

    def answer(self, route, request):
        """The status and JSON of the reply."""
        routes = {
            "GET version": lambda *_: {"version": _VERSIONS[self.flavour]},
            "GET time": self._time,
            "GET user": self._user,
            "GET field/bug/bug_status": self._statuses,
            "GET product(?:/get)?": self._products,
            "GET bug": self._search,
            r"GET bug/attachment/(\d+)": self._files,
            r"GET bug/([^/]+)": self._bugs,
            r"GET bug/(\d+)/comment": self._comments,
            r"GET bug/(\d+)/history": self._history,
            r"GET bug/(\d+)/attachment": self._attachments,
            r"PUT bug/(\d+)": self._update,
            r"POST bug/(\d+)/comment": self._add_comment,
        }
        try:
            for pattern, handler in routes.items():
                if match := re.fullmatch(pattern, f"{request.method} {route}"):
                    query = request.query | _body_of(request)
                    user = self._user_of(request, query)
                    if not user and (request.method != "GET" or (self.demands_login and route != "version")):
                        raise Refusal(401, 410, "You must log in before using this part of Bugzilla.")
                    return 201 if request.method == "POST" else 200, handler(query, user, *match.groups())
            raise Refusal(404, 32614, f"A REST API resource was not found for '{request.method} /{route}'.")
        except Refusal as refusal:
            return refusal.status, {"error": True, "code": refusal.code, "message": str(refusal)}

    def _user_of(self, request, query):
        key = query.get("Bugzilla_api_key")
        key = key[0] if isinstance(key, list) else key
        if self.flavour == "mozilla":
            key = request.headers.get("X-BUGZILLA-API-KEY", key)
        if self.flavour == "redhat":
            if key:
                raise Refusal(400, 32000, "Send the key in the Authorization header only.")
            key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key and key not in _USERS:
            raise Refusal(400, 306, "The API key you specified is invalid.")
        return _USERS.get(key)

    def _time(self, query, user):
        zone = {"tz_offset": "+0000", "tz_name": "UTC", "tz_short_name": "UTC"}
        return dict.fromkeys(("db_time", "web_time", "web_time_utc"), self.tracker.now) | zone

    def _user(self, query, user):
        if not user:
            raise Refusal(401, 505, 'Logged-out users cannot use the "ids" argument.')
        admin = {"id": 1, "name": ADMIN, "email": ADMIN, "real_name": "Ada Admin"}
        return {"users": [admin | {"groups": [], "can_login": True}]}

    def _statuses(self, query, user):
        values = [
            {"name": name, "is_open": name in (None, *OPEN), "sort_key": 100 * place, "sortkey": 100 * place}
            | {"can_change_to": [{"name": move, "comment_required": False} for move in moves]}
            | {"visibility_values": []}
            for place, (name, moves) in enumerate(MOVES.items())
        ]
        field = {"id": 9, "type": 2, "name": "bug_status", "display_name": "Status", "values": values}
        unset = dict.fromkeys(("is_mandatory", "is_custom", "is_on_bug_entry"), False)
        return {
            "fields": [
                field | unset | {"value_field": None, "visibility_field": None, "visibility_values": []}
            ]
        }

    def _products(self, query, user):
        return {
            "products": [
                {"name": name, "components": [{"name": component} for component in components]}
                for name, components in self.tracker.products.items()
                if "type" in query or name.lower() in map(str.lower, query["names"])
            ]
        }

    def _search(self, query, user):
        ids = [int(word) for word in _words(query, "id")] or self.tracker.bugs
        ids = sorted(set(ids) & self.tracker.bugs.keys(), reverse="DESC" in query.get("order", [""])[0])
        if "v1" in query:
            bound, sign = int(query["v1"][0]), 1 if query["o1"] == ["greaterthan"] else -1
            ids = [bug_id for bug_id in ids if sign * (bug_id - bound) > 0]
        floors = {
            field: _time(query[field][0]) for field in ("last_change_time", "creation_time") if field in query
        }
        places = {
            field: {*map(str.lower, query[field])} for field in ("product", "component") if field in query
        }
        found = (
            bug
            for bug in map(self.tracker.bugs.get, ids)
            if self.tracker.shows(bug, user)
            and all(bug[field] >= floor for field, floor in floors.items())
            and all(bug[field].lower() in names for field, names in places.items())
        )
        cap = min(self.page_cap, 1000 if user else 20) if self.flavour == "redhat" else self.page_cap
        limit = min(int(query.get("limit", [0])[0]) or cap, cap)
        return {"bugs": [self._shown(bug, query, user) for bug in islice(found, limit)]}

    def _bugs(self, query, user, name):
        if not name.isdigit():
            name = next((bug["id"] for bug in self.tracker.bugs.values() if name in bug["alias"]), None)
            if name is None:
                raise Refusal(400, 100, "That is not a valid bug number nor an alias to a bug.")
        return {"bugs": [self._shown(bug, query, user) for bug in self._batch(query, user, name)]}

    def _shown(self, bug, query, user):
        if self.flavour == "redhat":
            bug = bug | {"component": [bug["component"]], "version": [bug["version"]]}
        if self.flavour == "mozilla":
            bug = bug | {"type": "defect", "alias": next(iter(bug["alias"]), None)}
            if "comments" in _words(query, "include_fields"):
                bug["comments"] = self._visible(self.tracker.comments[bug["id"]], user)
                bug["history"] = self.tracker.history[bug["id"]]
                bug["attachments"] = self._attached(bug["id"], {"exclude_fields": ["data"]}, user)
        return _picked(bug, query)

    def _comments(self, query, user, first):
        since = _time(query["new_since"][0]) if "new_since" in query else ""
        bugs = {}
        for bug in self._batch(query, user, first):
            comments = self._visible(self.tracker.comments[bug["id"]], user)
            bugs[str(bug["id"])] = {"comments": [_picked(c, query) for c in comments if c["time"] > since]}
        return {"bugs": bugs, "comments": {}}

    def _history(self, query, user, first):
        bugs = self._batch(query, user, first)
        return {
            "bugs": [
                {"id": b["id"], "alias": b["alias"], "history": self.tracker.history[b["id"]]} for b in bugs
            ]
        }

    def _attachments(self, query, user, first):
        bugs = {
            str(bug["id"]): self._attached(bug["id"], query, user) for bug in self._batch(query, user, first)
        }
        return {"bugs": bugs, "attachments": {}}

    def _attached(self, bug_id, query, user):
        files = [file for file in self.tracker.attachments.values() if file["bug_id"] == bug_id]
        return [_encoded(file, query) for file in self._visible(files, user)]

    def _files(self, query, user, first):
        files = [
            self.tracker.attachments[int(file_id)] for file_id in (first, *query.get("attachment_ids", ()))
        ]
        for file in files:
            self.tracker.check(file["bug_id"], user)
            if not self.tracker.shows(file, user):
                raise Refusal(401, 304, f"Sorry, you are not authorized to access attachment #{file['id']}.")
        return {"bugs": {}, "attachments": {str(file["id"]): _encoded(file, query) for file in files}}

    def _update(self, body, user, bug_id):
        if not isinstance(body.get("comment", {}), dict):
            raise Refusal(200, 100500, "Can't use string as a HASH ref.")
        changes = self.tracker.update(int(bug_id), body, user)
        bug = self.tracker.bugs[int(bug_id)]
        return {
            "bugs": [{key: bug[key] for key in ("id", "alias", "last_change_time")} | {"changes": changes}]
        }

    def _add_comment(self, body, user, bug_id):
        return {
            "id": self.tracker.comment(self.tracker.check(int(bug_id), user)["id"], body["comment"], user)
        }

    def _batch(self, query, user, first):
        return [self.tracker.check(int(bug_id), user) for bug_id in (first, *query.get("ids", ()))]

    def _visible(self, things, user):
        return [thing for thing in things if self.tracker.shows(thing, user)]


def _body_of(request):
    try:
        return json.loads(request.body or "{}")
    except ValueError:
        raise Refusal(400, 32000, "Could not parse the 'params' argument as valid JSON.") from None


def _time(text):
    try:
        return times.to_iso(times.from_iso(text))
    except ValueError:
        raise Refusal(400, 56, f"'{text}' is not a legal date.") from None


def _words(query, name):
    return [word for value in query.get(name, ()) for word in value.split(",")]


def _picked(thing, query):
    included, excluded = _words(query, "include_fields"), _words(query, "exclude_fields")
    names = thing if not included or "_default" in included else included
    return {name: thing[name] for name in names if name in thing and name not in excluded}


def _encoded(file, query):
    return _picked(file | {"data": b64encode(file["data"]).decode()}, query)
