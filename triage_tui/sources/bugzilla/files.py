"""Download attachments, several to a request."""

from base64 import b64decode
from collections.abc import Iterator

from triage_tui.sources.bugzilla.bugs import in_halves
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.replies import (
    NO_SUCH_ATTACHMENT,
    NO_SUCH_BUG,
    PRIVATE_ATTACHMENT,
    PRIVATE_BUG,
    expected_shape,
)

_BYTES_PER_REQUEST = 8 << 20
_FILES_PER_REQUEST = 100
_HIDDEN = (NO_SUCH_ATTACHMENT, PRIVATE_ATTACHMENT, NO_SUCH_BUG, PRIVATE_BUG)


def download(client: Client, sizes: dict[int, int]) -> Iterator[tuple[int, bytes]]:
    """The content of each attachment in `sizes`, but for those hidden or deleted meanwhile."""

    def read(ids: list[int]) -> dict[int, bytes]:
        query = {"attachment_ids": ids[1:], "include_fields": "id,data"}
        with expected_shape(client.url):
            files = client.get(f"bug/attachment/{ids[0]}", query)["attachments"]
            return {
                int(key): b64decode(file["data"] or "") for key, file in files.items() if int(key) in sizes
            }

    for ids in _requests(sizes):
        yield from in_halves(ids, read, _HIDDEN).items()


def _requests(sizes: dict[int, int]) -> Iterator[list[int]]:
    ids: list[int] = []
    load = 0
    for file_id, size in sizes.items():
        if load + size > _BYTES_PER_REQUEST or len(ids) == _FILES_PER_REQUEST:
            yield ids
            ids, load = [], 0
        ids.append(file_id)
        load += size
    yield ids
