"""Write Bugzilla-shaped bugs as each tracker would export them, for the import benchmark."""

import csv
import json
from datetime import datetime
from email.utils import format_datetime
from html import escape
from typing import IO, Any

Bug = dict[str, Any]

_JIRA_COMMENT_COLUMNS = 20


def bugzilla_lines(bugs: list[Bug], out: IO[str]) -> None:
    out.writelines(json.dumps(bug) + "\n" for bug in bugs)


def bugzilla_reply(bugs: list[Bug], out: IO[str]) -> None:
    out.write(json.dumps({"bugs": bugs}))


def bugzilla_xml(bugs: list[Bug], out: IO[str]) -> None:
    out.write('<?xml version="1.0"?>\n<bugzilla urlbase="https://bugs.example.org/">\n')
    for bug in bugs:
        fields = _elements(
            bug_id=bug["id"],
            short_desc=bug["summary"],
            creation_ts=_spelled(bug["creation_time"], "%Y-%m-%d %H:%M:%S %z"),
            delta_ts=_spelled(bug["last_change_time"], "%Y-%m-%d %H:%M:%S %z"),
            bug_status=bug["status"],
            dup_id=bug["dupe_of"] or "",
            reporter=bug["creator"],
            **{name: bug[name] for name in ("product", "component", "version", "priority", "resolution")},
        )
        comments = (
            _elements(
                who=c["creator"],
                bug_when=_spelled(c["creation_time"], "%Y-%m-%d %H:%M:%S %z"),
                thetext=c["text"],
            )
            for c in bug["comments"]
        )
        out.write(
            f"<bug>{fields}{''.join(f'<long_desc>{comment}</long_desc>' for comment in comments)}</bug>\n"
        )
    out.write("</bugzilla>\n")


def bugzilla_csv(bugs: list[Bug], out: IO[str]) -> None:
    table = csv.writer(out)
    table.writerow(["bug_id", "product", "component", "bug_status", "resolution", "short_desc", "opendate"])
    for bug in bugs:
        names = ("id", "product", "component", "status", "resolution", "summary")
        table.writerow([*(bug[name] for name in names), _spelled(bug["creation_time"], "%Y-%m-%d %H:%M:%S")])


def jira_csv(bugs: list[Bug], out: IO[str]) -> None:
    def when(time: str) -> str:
        return _spelled(time, "%d/%b/%y %I:%M %p")

    table = csv.writer(out)
    header = ["Summary", "Issue key", "Issue id", "Status", "Resolution", "Created", "Updated", "Description"]
    table.writerow([*header, "Outward issue link (Duplicate)", *["Comment"] * _JIRA_COMMENT_COLUMNS])
    for bug in bugs:
        description, *replies = bug["comments"]
        cells = [f"{when(c['creation_time'])};{c['creator']};{c['text']}" for c in replies]
        table.writerow(
            [
                *(bug["summary"], f"PAD-{bug['id']}", bug["id"], bug["status"], bug["resolution"]),
                *(when(bug["creation_time"]), when(bug["last_change_time"]), description["text"]),
                f"PAD-{bug['dupe_of']}" if bug["dupe_of"] else "",
                *(cells + [""] * _JIRA_COMMENT_COLUMNS)[:_JIRA_COMMENT_COLUMNS],
            ]
        )


def jira_xml(bugs: list[Bug], out: IO[str]) -> None:
    def when(time: str) -> str:
        return format_datetime(datetime.fromisoformat(time))

    def rendered(text: str) -> str:
        return "<p>" + escape(text).replace("\n\n", "</p><p>").replace("\n", "<br/>\n") + "</p>"

    out.write("<rss><channel>\n")
    for bug in bugs:
        description, *replies = bug["comments"]
        fields = _elements(
            description=rendered(description["text"]),
            created=when(bug["creation_time"]),
            updated=when(bug["last_change_time"]),
            **{
                name: bug[name]
                for name in ("summary", "component", "version", "priority", "status", "resolution")
            },
        )
        comments = "".join(
            f'<comment author="{c["creator"]}" created="{when(c["creation_time"])}">'
            f"{escape(rendered(c['text']))}</comment>"
            for c in replies
        )
        master = f"<issuekey>PAD-{bug['dupe_of']}</issuekey>" if bug["dupe_of"] else ""
        out.write(
            f'<item><key id="{bug["id"]}">PAD-{bug["id"]}</key>{fields}<comments>{comments}</comments>'
            f"<issuelinks><issuelinktype><name>Duplicate</name><outwardlinks><issuelink>{master}</issuelink>"
            "</outwardlinks></issuelinktype></issuelinks></item>\n"
        )
    out.write("</channel></rss>\n")


def jira_cloud_json(bugs: list[Bug], out: IO[str]) -> None:
    def document(text: str) -> Bug:
        paragraphs = [
            {"type": "paragraph", "content": [{"type": "text", "text": line}]}
            for line in text.splitlines()
            if line
        ]
        return {"type": "doc", "version": 1, "content": paragraphs}

    def issue(bug: Bug) -> Bug:
        description, *replies = bug["comments"]
        link = {
            "type": {"name": "Duplicate"},
            "outwardIssue": {"key": f"PAD-{bug['dupe_of']}", "id": bug["dupe_of"]},
        }
        comments = [
            {
                "author": {"displayName": c["creator"]},
                "created": c["creation_time"].replace("Z", ".000+0000"),
                "body": document(c["text"]),
            }
            for c in replies
        ]
        fields = {
            "summary": bug["summary"],
            "description": document(description["text"]),
            "created": bug["creation_time"].replace("Z", ".000+0000"),
            "comment": {"comments": comments, "total": len(comments)},
            "issuelinks": [link] if bug["dupe_of"] else [],
            **{name: {"name": bug[name]} for name in ("status", "resolution", "priority")},
            **dict.fromkeys(f"customfield_{number}" for number in range(10_000, 10_050)),
        }
        return {"id": str(bug["id"]), "key": f"PAD-{bug['id']}", "fields": fields}

    for start in range(0, len(bugs), 100):
        out.write(json.dumps({"issues": [issue(bug) for bug in bugs[start : start + 100]]}))


def github_json(bugs: list[Bug], out: IO[str]) -> None:
    issues = [
        {
            "number": bug["id"],
            "title": bug["summary"],
            "body": bug["comments"][0]["text"],
            "state": "CLOSED" if bug["resolution"] else "OPEN",
            "createdAt": bug["creation_time"],
            "url": f"https://github.com/example/pad/issues/{bug['id']}",
            "comments": [
                {"author": {"login": c["creator"]}, "createdAt": c["creation_time"], "body": c["text"]}
                for c in bug["comments"][1:]
            ],
        }
        for bug in bugs
    ]
    out.write(json.dumps(issues))


def plain_csv(bugs: list[Bug], out: IO[str]) -> None:
    table = csv.writer(out, delimiter=";")
    table.writerow(["ID", "Title", "Description", "Created", "Duplicate of"])
    for bug in bugs:
        created = _spelled(bug["creation_time"], "%d/%m/%Y %H:%M")
        table.writerow([bug["id"], bug["summary"], bug["comments"][0]["text"], created, bug["dupe_of"]])


def _elements(**values: object) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>\n" for tag, value in values.items())


def _spelled(time: str, pattern: str) -> str:
    return datetime.fromisoformat(time).strftime(pattern)


WRITERS = {
    "Bugzilla JSON Lines": bugzilla_lines,
    "Bugzilla REST JSON": bugzilla_reply,
    "Bugzilla XML": bugzilla_xml,
    "Bugzilla CSV": bugzilla_csv,
    "Jira CSV": jira_csv,
    "Jira XML": jira_xml,
    "Jira Cloud JSON": jira_cloud_json,
    "GitHub JSON": github_json,
    "Other CSV": plain_csv,
}
