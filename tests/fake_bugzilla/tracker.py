"""The fake's data, and the rules by which Bugzilla changes it."""

import itertools
import random

from triage_tui import times

ADMIN, TRIAGER, REPORTER, OTHER = (
    f"{name}@example.org" for name in ("admin", "triager", "reporter", "other")
)
ADMIN_KEY, TRIAGER_KEY, REPORTER_KEY = (
    f"MADEUPKEY{name}".ljust(40, "0") for name in ("admin", "triager", "reporter")
)
OPEN = ("UNCONFIRMED", "CONFIRMED", "IN_PROGRESS")
MOVES = {
    None: OPEN,
    "UNCONFIRMED": ("CONFIRMED", "IN_PROGRESS", "RESOLVED"),
    "CONFIRMED": ("IN_PROGRESS", "RESOLVED"),
    "IN_PROGRESS": ("CONFIRMED", "RESOLVED"),
    "RESOLVED": ("UNCONFIRMED", "CONFIRMED", "VERIFIED"),
    "VERIFIED": ("UNCONFIRMED", "CONFIRMED"),
}
_DEFAULTS = {
    **dict.fromkeys(("qa_contact", "url", "whiteboard", "resolution", "cf_crash_signature"), ""),
    **{
        name: []
        for name in ("blocks", "depends_on", "alias", "keywords", "flags", "cc", "see_also", "groups")
    },
    "product": "Notepad",
    "component": "General",
    "version": "1.0",
    "classification": "Unclassified",
    "platform": "PC",
    "op_sys": "Linux",
    "priority": "---",
    "target_milestone": "---",
    "deadline": None,
    "severity": "enhancement",
    "status": "UNCONFIRMED",
    "is_open": True,
    "is_confirmed": False,
    "creator": REPORTER,
    "assigned_to": ADMIN,
    "dupe_of": None,
    "is_cc_accessible": True,
    "is_creator_accessible": True,
}
_WORDS = [
    a + b + c for a in ("ba", "ko", "mi", "tu", "re") for b in "lmnprstv" for c in ("ed", "on", "ix", "ar")
]


class Refusal(Exception):
    def __init__(self, status, code, message):
        super().__init__(message)
        self.status, self.code = status, code


class Tracker:
    """`clock` stands still until a test moves it. Only the admin sees what is private."""

    def __init__(self):
        self.clock = times.from_iso("2025-01-01T00:00:00Z")
        self.bugs, self.comments, self.history, self.attachments = {}, {}, {}, {}
        self.products = {
            "Notepad": ["General", "Printing"],
            "Mailer": ["General", "Sync"],
            "Core": ["General"],
        }
        self.demands_comment = False
        self._bug_ids, self._comment_ids, self._attachment_ids = (itertools.count(1) for _ in range(3))

    @property
    def now(self):
        return times.to_iso(self.clock)

    def file(self, summary, description="", **fields):
        bug_id = next(self._bug_ids)
        stamps = {"creation_time": self.now, "last_change_time": self.now}
        self.bugs[bug_id] = _DEFAULTS | {"id": bug_id, "summary": summary} | stamps | fields
        self.comments[bug_id], self.history[bug_id] = [], []
        self.comment(bug_id, description, self.bugs[bug_id]["creator"])
        return bug_id

    def populate(self, count, seed=0, products=("Notepad",)):
        """Reports filed ten minutes apart, with replies and a tenth of duplicates. Then a day passes."""
        rng = random.Random(seed)

        def words(length):
            return " ".join(rng.choices(_WORDS, k=length))

        for _ in range(count):
            self.clock += 600
            bug_id = self.file(words(7), words(60), product=rng.choice(products))
            for _ in range(rng.randrange(4)):
                self.comment(bug_id, words(25))
            if bug_id > 1 and rng.random() < 0.1:
                self.update(bug_id, {"dupe_of": rng.randrange(1, bug_id)})
        self.clock += times.DAY

    def comment(self, bug_id, text, who=OTHER, *, is_private=False, attachment_id=None):
        comment_id = next(self._comment_ids)
        self.comments[bug_id].append(
            {"id": comment_id, "bug_id": bug_id, "count": len(self.comments[bug_id]), "text": text}
            | {"creator": who, "time": self.now, "creation_time": self.now, "tags": []}
            | {"is_private": is_private, "attachment_id": attachment_id}
        )
        self.touch(bug_id)
        return comment_id

    def attach(self, bug_id, name, data, content_type="text/plain", *, is_private=False, note=""):
        file_id = next(self._attachment_ids)
        self.attachments[file_id] = (
            {"id": file_id, "bug_id": bug_id, "file_name": name, "summary": f"File {name}", "creator": ADMIN}
            | {"content_type": content_type, "size": len(data), "data": data, "flags": []}
            | {"creation_time": self.now, "last_change_time": self.now}
            | {"is_patch": 0, "is_obsolete": 0, "is_private": int(is_private)}
        )
        text = f"Created attachment {file_id}\nFile {name}\n\n{note}".strip()
        self.comment(bug_id, text, ADMIN, is_private=is_private, attachment_id=file_id)
        return file_id

    def touch(self, bug_id):
        self.bugs[bug_id]["last_change_time"] = self.now

    def hide(self, bug_id):
        self.update(bug_id, {"groups": {"add": ["security"]}})

    def hide_comment(self, bug_id, count):
        self.comments[bug_id][count]["is_private"] = True
        self.touch(bug_id)

    def delete(self, bug_id):
        del self.bugs[bug_id]

    def check(self, bug_id, user):
        if bug_id not in self.bugs:
            raise Refusal(404, 101, f"Bug #{bug_id} does not exist.")
        if not self.shows(self.bugs[bug_id], user):
            raise Refusal(401, 102, f"You are not authorized to access bug #{bug_id}.")
        return self.bugs[bug_id]

    def shows(self, thing, user):
        return user == ADMIN or not (thing.get("groups") or thing.get("is_private"))

    def update(self, bug_id, body, who=ADMIN):
        """What a PUT does. Returns the changes as its reply gives them."""
        bug = self.check(bug_id, who)
        text = body.get("comment", {}).get("body", "")
        new = self._new_values(bug, body, who, text)
        changes = {
            field: _difference(bug[field], value) for field, value in new.items() if value != bug[field]
        }
        self.bugs[bug_id] = bug | new | {"is_open": new.get("status", bug["status"]) in OPEN}
        self._log(bug_id, who, {field: change for field, change in changes.items() if field != "dupe_of"})
        master = new.get("dupe_of") if "dupe_of" in changes else None
        if master:
            text = f"{text}\n\n*** This bug has been marked as a duplicate of bug {master} ***".lstrip()
        if text:
            self.comment(bug_id, text, who)
        if master:
            self.comment(master, f"*** Bug {bug_id} has been marked as a duplicate of this bug. ***", who)
            if bug["creator"] != self.bugs[master]["creator"]:
                self.update(master, {"cc": {"add": [bug["creator"]]}}, who)
        if changes:
            self.touch(bug_id)
        return changes

    def _new_values(self, bug, body, who, comment):
        new = {field: value for field, value in body.items() if field in _DEFAULTS or field == "summary"}
        if new and who == REPORTER != bug["creator"]:
            raise Refusal(401, 115, "Only a user with the required permissions may change that field.")
        for field, edit in new.items():
            if isinstance(edit, dict):
                new[field] = sorted({*bug[field], *edit.get("add", ())} - {*edit.get("remove", ())})
        if master := new.get("dupe_of"):
            self.check(master, who)
            while master in self.bugs:
                if master == bug["id"]:
                    raise Refusal(400, 118, "That would create a duplicate loop.")
                master = self.bugs[master]["dupe_of"]
            if self.demands_comment and not comment:
                raise Refusal(400, 32000, "You have to specify a comment on this change.")
            new |= {"status": "RESOLVED" if bug["is_open"] else bug["status"], "resolution": "DUPLICATE"}
        status = new.get("status", bug["status"])
        if status not in MOVES:
            raise Refusal(404, 51, f"There is no status named '{status}'.")
        if status not in (bug["status"], *MOVES[bug["status"]]):
            raise Refusal(400, 123, f"You are not allowed to change the status to {status}.")
        if status in OPEN and "status" in new:
            new |= {"resolution": "", "is_confirmed": status != "UNCONFIRMED"}
        if new.get("resolution", "DUPLICATE") != "DUPLICATE":
            new["dupe_of"] = None
        return new

    def _log(self, bug_id, who, changes):
        if changes:
            entries = [{"field_name": field} | change for field, change in changes.items()]
            self.history[bug_id].append({"when": self.now, "who": who, "changes": entries})


def _difference(old, new):
    if isinstance(old, list):
        removed, added = ([str(x) for x in one if x not in other] for one, other in ((old, new), (new, old)))
        return {"removed": ", ".join(removed), "added": ", ".join(added)}
    removed, added = ("" if x is None else str(int(x) if isinstance(x, bool) else x) for x in (old, new))
    return {"removed": removed, "added": added}
