"""The groups' fitted HMMs, kept as arrays in the index. A model serves only the stacks it was fitted to."""

from collections.abc import Iterable, Sequence

import numpy as np
from xxhash import xxh3_64_digest

from triage_tui.mirror.database import AMONG, Mirror, json_ids
from triage_tui.mirror.groups import FOREVER, OWN_LINKS, Group, linked_groups
from triage_tui.progress import Progress, silent
from triage_tui.ranking.index.damage import DamagedIndex
from triage_tui.ranking.index.store import Index
from triage_tui.traces import hmm
from triage_tui.traces.encoding import Encoded, Floats

STARTS = 3

# A group is modelled by its latest reports, so that a flood costs no more than this.
_MOST_MEMBERS = 100
_CHECKSUM_BYTES = 8
_STAGED = f"SELECT report_id FROM decisions WHERE {OWN_LINKS}"


def states_in_use(mirror: Mirror) -> int:
    states: int = mirror.meta("hmm.states", hmm.DEFAULT_STATES)
    return states


def stacks_of_groups(
    index: Index, groups: Sequence[Sequence[int]], moment: int = FOREVER
) -> list[list[bytes]]:
    """The distinct stacks of each group's members, in filing order."""
    latest = [members[-_MOST_MEMBERS:] for members in groups]
    by_report: dict[int, list[bytes]] = {}
    for report_id, stack in index.stacks((member for members in latest for member in members), moment):
        by_report.setdefault(report_id, []).append(stack)
    return [
        list(dict.fromkeys(stack for member in members for stack in by_report.get(member, ())))
        for members in latest
    ]


def load_models(index: Index, stacks_by_head: dict[int, list[bytes]]) -> dict[int, hmm.Model]:
    """The models of those groups whose stacks have not changed since they were fitted."""
    rows = index.terms.rows(
        f"SELECT head, fitted_to, states, arrays FROM models WHERE head {AMONG}", [json_ids(stacks_by_head)]
    )
    return {
        head: _unpacked(states, arrays)
        for head, fitted_to, states, arrays in rows
        if fitted_to == _digest(stacks_by_head[head])
    }


def refit_models(mirror: Mirror, index: Index, progress: Progress = silent, states: int | None = None) -> int:
    """Fit the groups that changed since the last call, and return how many. `states` is remembered."""
    if states:
        mirror.set_meta("hmm.states", states)
    states, terms = states_in_use(mirror), index.terms
    staged = sorted(row[0] for row in mirror.rows(_STAGED))
    stamp = {"revision": index.totals.revision, "states": states, "staged": staged}
    last = terms.meta("models")
    if last == stamp:
        return 0
    stored = {row[0]: row[1:] for row in terms.rows("SELECT head, fitted_to, states FROM models")}
    changed = mirror.rows(
        "SELECT report_id FROM revisions JOIN links USING (report_id) WHERE revision > :since"
        " UNION SELECT master_id FROM revisions JOIN links ON master_id = revisions.report_id"
        " WHERE revision > :since",
        {"since": last["revision"] if last else 0},
    )
    wanted = _worth_models(
        index, linked_groups(mirror, [*stored, *staged, *(row[0] for row in changed)]).values()
    )
    stale = [head for head, stacks in wanted.items() if stored.get(head) != (_digest(stacks), states)]
    for done, head in enumerate(stale, 1):
        row = (head, _digest(wanted[head]), states, _packed(_fit(index, wanted[head], states)))
        with terms.transaction():
            terms.db.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?, ?)", row)
        progress("Fitting HMMs", done, len(stale))
    with terms.transaction():
        terms.db.execute(f"DELETE FROM models WHERE head {AMONG}", [json_ids(stored.keys() - wanted.keys())])
        terms.set_meta("models", stamp)
    return len(stale)


def background(index: Index, stack: Encoded) -> Floats:
    return hmm.background_of(stack, index.frame_frequencies, index.totals.with_stacks)


def _worth_models(index: Index, groups: Iterable[Group]) -> dict[int, list[bytes]]:
    members = {group.head: group.members for group in groups}
    stacks = zip(members, stacks_of_groups(index, list(members.values())), strict=True)
    return {head: distinct for head, distinct in stacks if len(distinct) >= hmm.FEWEST_TRACES}


def _fit(index: Index, stacks: list[bytes], states: int) -> hmm.Model:
    from triage_tui.traces.baum_welch import fit_group

    decoded = [np.frombuffer(stack, np.uint32) for stack in stacks]
    return fit_group(decoded, lambda stack: background(index, stack), states, STARTS)


def _digest(stacks: list[bytes]) -> bytes:
    return xxh3_64_digest(b"|".join(stacks))


def _packed(model: hmm.Model) -> bytes:
    """A checksum, the alphabet, and one table of the start, transition and emission rows."""
    table = np.vstack([model.start, model.transitions, model.emissions])
    arrays = model.alphabet.tobytes() + table.astype(np.float32).tobytes()
    return xxh3_64_digest(arrays) + arrays


def _unpacked(states: int, packed: bytes) -> hmm.Model:
    arrays = packed[_CHECKSUM_BYTES:]
    if packed[:_CHECKSUM_BYTES] != xxh3_64_digest(arrays):
        raise DamagedIndex("a model does not match its checksum")
    numbers = np.frombuffer(arrays, np.float32)
    functions = len(numbers) // (states + 1) - states
    table = numbers[functions:].reshape(-1, states)
    return hmm.Model(
        numbers[:functions].view(np.uint32), table[0], table[1 : states + 1], table[states + 1 :]
    )
