"""A report as the subject of a change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.company import Company
from bot.designer.files import Files
from bot.designer.panel import Panel
from bot.designer.reports import alerts, dimensions, guard, measures, sections, settings
from bot.designer.reports.context import ReportFile
from bot.designer.working_copy import Subject, WorkingCopy
from config.approvers import PERSON
from config.text import Text


@dataclass(frozen=True)
class ReportSubject(Subject):
    kind = "reports"
    # Those that each source gave, for a page that offers them.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)

    @classmethod
    def all_in(cls, company: Company) -> list[Subject]:
        return [cls(name) for name in company.workspace.definitions.reports]

    def title(self, company: Company) -> Text | None:
        report = company.workspace.definitions.reports.get(self.name)
        return report.title if report else None

    def owners(self, company: Company) -> list[str]:
        """Its `editors` only subscribe groups to it."""
        report = company.workspace.definitions.reports.get(self.name)
        return [PERSON + report.owner.lower()] if report else []

    def context(self, files: Files) -> ReportFile:
        if ReportFile not in files.memo:
            files.memo[ReportFile] = ReportFile(files, self.name, self.columns)
        found: ReportFile = files.memo[ReportFile]
        return found

    def parts(self, files: Files) -> list[str]:
        context = self.context(files)
        return [
            "settings",
            *measures.keys(context),
            *dimensions.keys(context),
            *(key for column in context.report.dimensions for key in dimensions.value_keys(context, column)),
            *sections.keys(context),
            *alerts.keys(context),
        ]

    def panel(self, files: Files, key: str) -> Panel | None:
        context, panel = self.context(files), None
        match key.split("/"):
            case ["settings"]:
                panel = settings.panel(context)
            case ["value"]:
                panel = measures.value(context)
            case ["figures", name]:
                panel = measures.figure(context, name)
            case ["measures", "+", kind]:
                panel = measures.adding(context, kind)
            case ["measures", name]:
                panel = measures.editing(context, name)
            case ["dimensions", "+"]:
                panel = dimensions.adding(context)
            case ["dimensions", column]:
                panel = dimensions.editing(context, column)
            case ["dimensions", column, "values", value]:
                panel = dimensions.value(context, column, value)
            case ["sections", name]:
                panel = sections.panel(context, name)
            case ["alerts", name]:
                panel = alerts.panel(context, name)
        return panel

    def files(self, files: Files) -> list[str]:
        return [self.context(files).file]

    def guard(self, copy: WorkingCopy) -> None:
        origin = copy.live.workspace.definitions.origins.get(("reports", self.name))
        guard.check_edits(copy, origin.file if origin else None)

    def as_shown(self, text: str | None) -> str | None:
        return text and guard.as_shown(text)
