"""The verdict keys. Each acts on the report and candidate that were in view when it was pressed."""

from functools import partial

from triage_tui.decisions import verdicts
from triage_tui.decisions.actions import TrackerAction, choices_for, stage_action
from triage_tui.decisions.history import undo
from triage_tui.decisions.lacks import offered_comment
from triage_tui.mirror.names import name_of
from triage_tui.model import Decision, Report, Verdict
from triage_tui.tui.dialogs import Editor, Prompt
from triage_tui.tui.keymap import TRACKER_ACTION
from triage_tui.tui.lookup import ask_for_report
from triage_tui.tui.page import Page
from triage_tui.tui.widgets.case_pane import CasePane

_SNOOZES = ("1w", "activity", "1d", "3d", "2w", "1m")


class VerdictKeys(Page):
    pane: CasePane

    def shown_report(self) -> Report:
        raise NotImplementedError

    def decided(self, batch: list[Decision], *, moves_on: bool) -> None:
        raise NotImplementedError

    def undone(self, batch: list[Decision]) -> None:
        raise NotImplementedError

    async def perform(self, name: str) -> None:
        if name.startswith(TRACKER_ACTION):
            with self.explaining():
                await self._act(self.app.tracker_actions[name.removeprefix(TRACKER_ACTION)])
        else:
            await super().perform(name)

    def action_duplicate(self) -> None:
        case, match = self.pane.chosen()
        self._merge(case.report, match.master.id)

    async def action_duplicate_with_comment(self) -> None:
        case, match = self.pane.chosen()
        compared = self.pane.comparison
        lacks = compared.lacks if compared and compared.master.id == match.master.id else []
        hint = f"The master lacks: {', '.join(lack.what for lack in lacks)}. " if lacks else ""
        if not all(lack.offer for lack in lacks):
            hint += "What is private is not offered. "
        title = f"{name_of(case.report)} is a duplicate of {name_of(match.master)}"
        editor = Editor(title, offered_comment(lacks), f"{hint}This comment is posted when you push.")
        await self.ask(editor, partial(self._merge, case.report, match.master.id))

    async def action_duplicate_of(self) -> None:
        report = self.shown_report()
        await ask_for_report(self, f"{name_of(report)} is a duplicate of", partial(self._merge, report))

    def action_reverse(self) -> None:
        case, match = self.pane.chosen()
        self.decided(verdicts.mark_master(self.app.mirror, case.report, match.master), moves_on=True)

    def action_reject(self) -> None:
        case, match = self.pane.chosen()
        self._mark(case.report, Verdict.NOT_DUPLICATE, match.master.id)

    def action_related(self) -> None:
        case, match = self.pane.chosen()
        self._mark(case.report, Verdict.RELATED, match.master.id)

    def action_new(self) -> None:
        self.decided(verdicts.mark(self.app.mirror, [self.shown_report()], Verdict.NEW), moves_on=True)

    async def action_snooze(self) -> None:
        report = self.shown_report()

        def snooze(typed: str) -> None:
            until = verdicts.snooze_end(typed)
            self.decided(verdicts.mark(self.app.mirror, [report], Verdict.SNOOZE, until=until), moves_on=True)

        hint = "Pick or type a length, or type a date such as 2030-01-31. New activity always wakes it."
        await self.ask(Prompt(f"Snooze {name_of(report)} until", hint=hint, choices=_SNOOZES), snooze)

    async def action_note(self) -> None:
        report = self.shown_report()

        def note(text: str) -> None:
            self.decided(verdicts.mark(self.app.mirror, [report], Verdict.NOTE, comment=text), moves_on=False)

        await self.ask(Prompt(f"Note on {name_of(report)}", hint="It stays on this machine."), note)

    def action_undo(self) -> None:
        self.undone(undo(self.app.mirror))

    def action_browse(self) -> None:
        self.browse(self.shown_report())

    def action_browse_candidate(self) -> None:
        self.browse(self.pane.chosen()[1].master)

    def _merge(self, report: Report, master_id: int, comment: str = "") -> None:
        self.decided(verdicts.mark_duplicates(self.app.mirror, [report], master_id, comment), moves_on=True)

    def _mark(self, report: Report, verdict: Verdict, other_id: int) -> None:
        self.decided(verdicts.mark(self.app.mirror, [report], verdict, other_id=other_id), moves_on=False)

    async def _act(self, action: TrackerAction) -> None:
        report = self.shown_report()

        def stage(answer: str = "") -> None:
            self.decided(stage_action(self.app.mirror, action, [report], answer), moves_on=True)

        if action.ask:
            choices = choices_for(self.app.mirror, action, report)
            await self.ask(Prompt(f"{name_of(report)}: {action.title}", choices=choices), stage)
        else:
            stage()
