"""The studies of this mirror, a view at a time. A study starts when one of its views is first opened."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static, Tab, Tabs

from triage_tui import times
from triage_tui.documents.parts import Block, cell_text
from triage_tui.errors import TriageError
from triage_tui.evaluation.activation import parse_activation, remember_activation, remembered_activation
from triage_tui.evaluation.retrieval import Replayed, RetrievalStudy
from triage_tui.evaluation.settings import JitSettings
from triage_tui.evaluation.studies import Choices
from triage_tui.evaluation.views.jit import characteristics_section, performance_section
from triage_tui.evaluation.views.retrieval import (
    confidence_section,
    miss_rows,
    misses_sentence,
    retrieval_section,
)
from triage_tui.evaluation.views.traces import traces_section
from triage_tui.evaluation.views.wording import ranker_label
from triage_tui.failures import explain
from triage_tui.tui.dialogs import Prompt
from triage_tui.tui.evaluation.job import Job
from triage_tui.tui.evaluation.section_view import SectionView
from triage_tui.tui.page import EXPECTED_FAILURES, Page
from triage_tui.tui.screens.pair import PairScreen
from triage_tui.tui.text import fitted, line
from triage_tui.tui.widgets.key_bar import KeyBar
from triage_tui.tui.widgets.row_list import RowList

_BAR_WIDTH = 24


class _Task(NamedTuple):
    study: str
    choices: Choices = Choices()


class _View(NamedTuple):
    """The view without `blocks` is the list of misses."""

    title: str
    task: _Task
    blocks: Callable[[Any], Sequence[Block]] | None = None


def _confidence_blocks(study: RetrievalStudy) -> Sequence[Block]:
    sections = [confidence_section(ranker, found) for ranker, found in study.calibration.items()]
    return [block for section in sections for block in section.blocks] or ["No ranker stated a confidence."]


_VIEWS = (
    _View("Retrieval", _Task("retrieval"), lambda study: retrieval_section(study).blocks),
    _View("Misses", _Task("retrieval")),
    _View("Confidence", _Task("retrieval"), _confidence_blocks),
    # Without its chunks the study takes seconds, so this view need not wait for the next.
    _View(
        "Before/after",
        _Task("jit", Choices(jit=JitSettings(chunks=0))),
        lambda s: characteristics_section(s).blocks,
    ),
    _View("Rankers before/after", _Task("jit"), lambda study: performance_section(study).blocks),
    _View("Traces", _Task("traces"), lambda study: traces_section(study).blocks),
)


class EvaluationScreen(Page):
    SCOPE = "evaluation"
    DEFAULT_CSS = """
    EvaluationScreen Tabs { height: 1; background: $panel; }
    EvaluationScreen Underline { display: none; }
    EvaluationScreen Tab.-active { text-style: bold reverse; color: $text-primary; }
    EvaluationScreen #progress { padding: 1 2; height: 1fr; }
    EvaluationScreen RowList { height: 1fr; }
    """

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home
        self._view = _VIEWS[0]
        self._jobs: dict[_Task, Job] = {}
        self._ranker = ""
        self._misses: list[Replayed] = []
        self._tabs = Tabs(*(Tab(view.title, id=f"view-{place}") for place, view in enumerate(_VIEWS)))
        self._tabs.can_focus = False
        self._progress = Static(id="progress")
        self.section = SectionView()
        self.rows = RowList(self._draw_miss)

    @property
    def job(self) -> Job:
        """The job behind the current view."""
        task = self._view.task
        if task not in self._jobs:
            self._jobs[task] = Job(self._home, *task, lambda job: self.call_later(self._finished, job))
        return self._jobs[task]

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._progress, self.section, self.rows, KeyBar())

    async def on_mount(self) -> None:
        self.set_interval(0.2, self._show_progress)
        await self._show()

    def on_unmount(self) -> None:
        for job in self._jobs.values():
            job.cancel()

    async def on_tabs_tab_activated(self) -> None:
        await self._switch_to(int(self._tabs.active.removeprefix("view-")))

    async def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.rows.move_to(event.index)
        if event.is_double:
            await self.perform("open")

    def applies(self, name: str) -> bool:
        return {
            "open": self.rows.display and bool(self._misses),
            "ranker": self.rows.display,
            "activation": self._view.task.study == "jit",
            "cancel": self.job.is_running,
            "run": not self.job.is_running,
        }.get(name, True)

    async def action_next_view(self) -> None:
        await self._switch_to(_VIEWS.index(self._view) + 1)

    async def action_previous_view(self) -> None:
        await self._switch_to(_VIEWS.index(self._view) - 1)

    async def action_cancel(self) -> None:
        if self.job.is_running:
            self.job.cancel()
            await self._show()

    async def action_run(self) -> None:
        if not self.job.is_running:
            del self._jobs[self._view.task]
            await self._show()

    def action_ranker(self) -> None:
        if self.applies("ranker"):
            rankers = list(self.job.result.rankers)
            self._ranker = rankers[(rankers.index(self._ranker) + 1) % len(rankers)]
            self._list_misses(self.job.result)

    async def action_open(self) -> None:
        if self.applies("open"):
            miss = self._misses[self.rows.cursor]
            others = miss.outranking(self._ranker)
            places = (f"ranked {rank} by {ranker_label(self._ranker)}" for rank in range(1, len(others) + 1))
            await self.app.push_screen(
                PairScreen(miss.query, [miss.master, *others], captions=["true master", *places])
            )

    async def action_activation(self) -> None:
        known = times.to_date(remembered_activation(self.app.mirror))
        hint = "The day on which the tracker's process changed, such as 2011-01-01."
        await self.ask(Prompt("Activation date", known, hint), self._activate)

    def action_down(self) -> None:
        self._move(1)

    def action_up(self) -> None:
        self._move(-1)

    def action_page_down(self) -> None:
        self._move(self.size.height - 5)

    def action_page_up(self) -> None:
        self._move(5 - self.size.height)

    def action_first(self) -> None:
        self._move(-self.rows.count - self.section.virtual_size.height)

    def action_last(self) -> None:
        self._move(self.rows.count + self.section.virtual_size.height)

    def _move(self, lines: int) -> None:
        if self.rows.display:
            self.rows.move_to(self.rows.cursor + lines)
        else:
            self.section.scroll_relative(y=lines, animate=False, immediate=True)

    async def _activate(self, typed: str) -> None:
        remember_activation(self.app.mirror, parse_activation(typed))
        for task in [task for task in self._jobs if task.study == "jit"]:
            self._jobs.pop(task).cancel()
        await self._show()

    async def _switch_to(self, place: int) -> None:
        place %= len(_VIEWS)
        if self._view is not _VIEWS[place]:
            self._view, self._tabs.active = _VIEWS[place], f"view-{place}"
            await self._show()

    async def _finished(self, job: Job) -> None:
        if job.failure and not isinstance(job.failure, EXPECTED_FAILURES):
            raise job.failure
        if job is self.job:
            await self._show()

    async def _show(self) -> None:
        view, job = self._view, self.job
        is_running, result = job.is_running, job.result
        self._progress.display = is_running
        self.rows.display = result is not None and view.blocks is None
        self.section.display = not (is_running or self.rows.display)
        self.query_one(KeyBar).redraw()
        if is_running:
            self._show_progress()
        elif result is None:
            await self.section.show([self._excuse(job)])
        elif view.blocks:
            await self.section.show(view.blocks(result))
        else:
            self._list_misses(result)

    def _excuse(self, job: Job) -> str:
        if job.failure is None:
            return f"Cancelled. Press {self.key_for('run')} to run the study."
        if self._view.task.study == "jit" and isinstance(job.failure, TriageError):
            return f"{job.failure} Press {self.key_for('activation')} to set the date here."
        return explain(job.failure)

    def _show_progress(self) -> None:
        if self._progress.display:
            stage, done, total = self.job.progress
            filled = _BAR_WIDTH * done // total if total else 0
            bar = f"{'█' * filled}{'░' * (_BAR_WIDTH - filled)}  {done:,} of {total:,}" if total else ""
            self._progress.update(Text.assemble(line(f"{stage}…", "bold"), "\n\n", bar))

    def _list_misses(self, study: RetrievalStudy) -> None:
        self._ranker = self._ranker if self._ranker in study.rankers else study.best_ranker
        self._misses = study.misses(self._ranker)
        self.rows.border_title = line(misses_sentence(study, self._ranker))
        self.rows.placeholder = line("Every duplicate's group was in the top ten.")
        self.rows.fill(len(self._misses))

    def _draw_miss(self, index: int, width: int) -> Text:
        [row] = miss_rows(self.app.mirror, [self._misses[index]], self._ranker, with_private=True)
        query, master, rank, summary = map(cell_text, row)
        place = f"rank {rank}" if rank.isdigit() else "not listed"
        cells = (line(query, "name"), line(f"of {master}", "muted"), line(place, "warning"))
        return fitted(Text("  ").join([*cells[:2], fitted(cells[2], 10), line(summary)]), width)
