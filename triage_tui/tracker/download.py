"""Copy whole reports from the server into the mirror, several batches at a time."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any, NamedTuple

from triage_tui import times
from triage_tui.mirror.database import Mirror
from triage_tui.mirror.reports import load_headers, load_reports
from triage_tui.mirror.store import remove, store
from triage_tui.model import Attachment, Record
from triage_tui.sources.bugzilla import files, socorro
from triage_tui.sources.bugzilla.bugs import read_whole_bugs
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import expected_shape
from triage_tui.sources.bugzilla.search import Bug, chunks
from triage_tui.sources.bugzilla_json import to_record
from triage_tui.sources.values import clean
from triage_tui.traces.attachments import may_hold_trace, text_of

MAX_ATTACHMENT_BYTES = 2 << 20
MAX_ATTACHMENTS = 10


class Batch(NamedTuple):
    """Those of `ids` that have no record are private or deleted."""

    ids: list[int]
    records: list[Record]


def download(mirror: Mirror, client: Client, batches: Iterable[list[int]]) -> Iterator[Batch]:
    """Yields in the order asked, while the next batches are on their way."""
    waiting: deque[AsyncResult[Batch]] = deque()
    # Unlike an executor's, these threads do not hold up Ctrl-C until their requests end.
    with ThreadPool(client.site.concurrency) as pool:
        for ids in batches:
            kept = {report.id: report.attachments for report in load_reports(mirror, ids).values()}
            waiting.append(pool.apply_async(_read, (client, ids, kept)))
            while waiting and (waiting[0].ready() or len(waiting) >= 2 * client.site.concurrency):
                yield waiting.popleft().get()
        while waiting:
            yield waiting.popleft().get()


def apply(mirror: Mirror, batch: Batch) -> Counter[str]:
    hidden = load_headers(mirror, set(batch.ids) - {record["id"] for record in batch.records})
    with mirror.transaction():
        remove(mirror, hidden)
        return store(mirror, batch.records, keep_newer=False) + Counter(removed=len(hidden))


def copy_reports(mirror: Mirror, client: Client, ids: Iterable[int]) -> Counter[str]:
    """Make the mirror agree with the server about `ids`."""
    batches = download(mirror, client, chunks(sorted(ids, reverse=True), client.site.batch_size))
    return sum((apply(mirror, batch) for batch in batches), Counter())


@contextmanager
def leaving_no_old_text(mirror: Mirror) -> Iterator[None]:
    """Text that is replaced may have become private, so it must leave free pages and the log too."""
    mirror.db.execute("PRAGMA secure_delete = ON")
    try:
        yield
    finally:
        mirror.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def _read(client: Client, ids: list[int], kept: dict[int, list[Attachment]]) -> Batch:
    bugs = read_whole_bugs(client, ids)
    with expected_shape(client.url):
        wanted = {bug["id"]: _worth_reading(bug) for bug in bugs}
        # An attachment's content never changes, so it is downloaded once.
        texts = {file.key: file.text for attachments in kept.values() for file in attachments}
        sizes = {
            f["id"]: f["size"] for listed in wanted.values() for f in listed if str(f["id"]) not in texts
        }
        texts |= {str(file_id): clean(text_of(data)) for file_id, data in files.download(client, sizes)}
        records = [
            to_record({name: bug[name] for name in sorted(bug) if name != "attachments"}) for bug in bugs
        ]
        for record in records:
            attached = [
                _attachment(f, text) for f in wanted[record["id"]] if (text := texts.get(str(f["id"])))
            ]
            record["attachments"] = [*attached, *_linked_crashes(record, kept.get(record["id"], []))]
            # The order of one edit's changes varies from call to call.
            record["history"].sort(key=lambda change: (change.when, change.field))
    return Batch(ids, records)


def _worth_reading(bug: Bug) -> list[dict[str, Any]]:
    return [
        file
        for file in sorted(bug["attachments"], key=lambda file: file["id"])
        if not file.get("is_patch")
        and 0 < file["size"] <= MAX_ATTACHMENT_BYTES
        and may_hold_trace(file["file_name"], file["content_type"], file["size"])
    ][:MAX_ATTACHMENTS]


def _attachment(file: dict[str, Any], text: str) -> Attachment:
    created = times.from_iso(file["creation_time"])
    return Attachment(str(file["id"]), clean(file["file_name"]), text, created, bool(file.get("is_private")))


def _linked_crashes(record: Record, kept: list[Attachment]) -> list[Attachment]:
    """Socorro forgets its reports, so they stay for as long as a comment links to them."""
    texts = {file.key: file.text for file in kept if file.key.startswith(socorro.KEY_PREFIX)}
    links = socorro.linked_crashes(record["comments"]) if texts else {}
    return [socorro.as_attachment(key, comment, texts[key]) for key, comment in links.items() if key in texts]
