"""What a change would do: its warnings, the scenarios, and the replay of past requests."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import combinations

from bot.company import Company
from bot.designer.files import Files
from bot.designer.loading import Recent, new_warnings
from bot.designer.panel import in_words
from bot.designer.reports.effects import effects_of
from bot.designer.reports.subject import ReportSubject
from bot.designer.summary import summary_of
from bot.designer.trial import exchanges_of, limits_for, scenario_text
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import Invalid, WorkingCopy
from bot.testing.replay.comparing import Comparison
from bot.testing.replay.replaying import Replayed, replay
from bot.testing.scenarios.checks import scenarios_of
from bot.testing.scenarios.playing import play
from bot.testing.scenarios.stand_ins import Limits
from config.problems import Origin, WorkspaceError
from config.scenarios import Scenario, ScenarioStep
from config.text import Text
from engine.contracts.workspace_change import digest_of
from engine.i18n import _, ngettext
from engine.orchestrator.planning.graph import title_of
from engine.state.store import Store

REPLAYED_DAYS, MOST_REPLAYED, _MOST_ROUTED = 92, 1000, 300
_NO_EFFECTS = Limits(uses_sandboxes=False)
_FRESH_FOR = timedelta(minutes=10)
_WOULD = _("{title}: {count} of {total} would {difference}")
_NO_DIFFERENCE = _("None of the last {total} requests would have gone differently.")
_NOTHING_TO_REPLAY = _("No request of the last {days} days is on record, so nothing was replayed.")
_CHECKS_PASS, _NO_SCENARIO = _("The checks pass."), _("No scenario covers it.")
_SCENARIOS = _("Scenarios that pass: {passed} of {count}.")
_PARTED = _("Two rules for “{step}” had the limit {limit}, and it has moved in only one of them.")
_NOTHING_HAPPENS = _("Nothing happens in it now that it could expect. Remove it instead.")


@dataclass(frozen=True)
class Outcome:
    """Of one scenario."""

    file: str
    title: str
    # Otherwise it is another workflow's, whose messages the change takes away. Its details are then not shown.
    is_own: bool
    fails: bool = False
    failed_before: bool = False
    # The step at which it fails, with its number, and how.
    step: ScenarioStep | None = None
    number: int = 0
    lines: list[str] = field(default_factory=list)

    @property
    def blocks(self) -> bool:
        return self.fails and not self.failed_before


@dataclass(frozen=True)
class Difference:
    words: Text
    # Empty for a workflow that the author does not own.
    runs: list[str]


@dataclass(frozen=True)
class Review:
    at: datetime
    summary: list[Text]
    warnings: list[Text]
    scenarios: list[Outcome] = field(default_factory=list)
    # None for a subject that has no requests.
    replayed: int | None = None
    differences: list[Difference] = field(default_factory=list)
    # Of a report: its figures before and after, and as much of that as its approver may read.
    figures: list[Text] = field(default_factory=list)
    figures_on_the_card: list[Text] = field(default_factory=list)

    @property
    def is_blocked(self) -> bool:
        return any(outcome.blocks for outcome in self.scenarios)

    @property
    def of_replay(self) -> list[Text]:
        if self.replayed is None or self.differences:
            return [difference.words for difference in self.differences]
        return [
            _NO_DIFFERENCE.format(total=self.replayed)
            if self.replayed
            else _NOTHING_TO_REPLAY.format(days=REPLAYED_DAYS)
        ]

    @property
    def findings(self) -> list[Text]:
        """For the approver."""
        count, passed = len(self.warnings), sum(not outcome.fails for outcome in self.scenarios)
        warned = ngettext("The checks pass, with {count} warning.", "The checks pass, with {count} warnings.", count)
        scenarios = _SCENARIOS.format(passed=passed, count=len(self.scenarios)) if self.scenarios else _NO_SCENARIO
        lines = [*self.figures_on_the_card, *self.of_replay, *([] if self.replayed is None else [scenarios])]
        return [*lines, warned if count else _CHECKS_PASS, *self.warnings]


_UNDER_WAY: Recent[tuple[int, str, str], tuple[Company, asyncio.Task[Review]]] = Recent(16)


def reviewing(copy: WorkingCopy, store: Store, now: datetime) -> asyncio.Task[Review]:
    """It goes on while its page is asked for again, and its result serves the click that follows."""
    key = id(copy.live), copy.author.id, digest_of(dict(copy.edits))
    _live, task = _UNDER_WAY.get(key) or (None, None)
    if task is None or (task.done() and (task.cancelled() or task.exception() or now - task.result().at > _FRESH_FOR)):
        task = _UNDER_WAY.put(key, (copy.live, asyncio.create_task(_review(copy, store, now))))[1]
    return task


async def _review(copy: WorkingCopy, store: Store, now: datetime) -> Review:
    summary = await asyncio.to_thread(summary_of, copy)
    review = Review(now, summary, [in_words(warning) for warning in new_warnings(copy.live, copy.company)])
    if isinstance(copy.subject, ReportSubject):
        figures, on_the_card = await effects_of(copy, store, now)
        return replace(review, figures=figures, figures_on_the_card=on_the_card)
    if not isinstance(copy.subject, WorkflowSubject):
        return review
    names = await asyncio.to_thread(
        copy.subject.affected, Files(copy if copy.subject.title(copy.company) else copy.unedited)
    )
    concerned = await asyncio.to_thread(lambda: list(_concerned(copy, names)))
    outcomes = [await _outcome(copy, scenario, origin, is_own=is_own) for scenario, origin, is_own in concerned]
    own, others = await _replayed(copy, names, store, now)
    differences = [*_in_words(copy, own, with_runs=True), *_in_words(copy, others, with_runs=False)]
    warnings = [*review.warnings, *dict.fromkeys(_parted_limits(copy))]
    return replace(review, warnings=warnings, scenarios=outcomes, replayed=own.totals.total(), differences=differences)


def _concerned(copy: WorkingCopy, names: list[str]) -> Iterator[tuple[Scenario, Origin, bool]]:
    """Those that ask for one of the workflows, or in which the change sends a message elsewhere."""
    owned = {*copy.live.workspace.owned_by(copy.author), copy.subject.name}
    for scenario, origin in scenarios_of(copy.company):
        said = [step.say for step in scenario.steps if step.say]
        routes = (company.dialogue.router.route_all(said) if said else [] for company in (copy.live, copy.company))
        before, after = ({route.workflows[0] for route in found if route.outcome == "act"} for found in routes)
        if before != after or not after.isdisjoint(names) or origin.file in copy.edits:
            yield scenario, origin, before <= owned or origin.file in copy.edits


async def _outcome(copy: WorkingCopy, scenario: Scenario, origin: Origin, *, is_own: bool) -> Outcome:
    outcome, limits = Outcome(origin.file, scenario.title or origin.file, is_own), _limits(copy, origin.file)
    try:
        if (failure := await play(copy.company, scenario, origin, limits)) is None:
            return outcome
        failed_before = origin.file not in copy.edits and bool(await play(copy.live, scenario, origin, limits))
    except WorkspaceError:
        return replace(outcome, fails=True, failed_before=True)
    outcome = replace(outcome, fails=True, failed_before=failed_before)
    if not is_own:
        return outcome
    lines = [
        line for difference in failure.differences for line in filter(None, map(_without_content, difference.diff))
    ]
    return replace(outcome, number=failure.step, step=scenario.steps[failure.step - 1], lines=lines)


def _limits(copy: WorkingCopy, file: str) -> Limits:
    """Nobody else has seen a scenario that is new in the draft, so it can call no more than the trial chat."""
    return limits_for(copy) if file in copy.edits and copy.edits[file].base is None else _NO_EFFECTS


def _without_content(line: str) -> str | None:
    """What was expected, and only the outline of what happened. A message or a row may not be for the author."""
    if line.startswith("- "):
        return line
    outline = re.match(
        r"\+ (?:to \S+?(?:, \w+ card)?(?=[,:])|(?:status|called): .*|\S+ (?:heard nothing|has made no request))", line
    )
    return outline[0] if outline else None


def _parted_limits(copy: WorkingCopy) -> Iterator[Text]:
    """One limit may be spread over several rules for a step, and moving it in only some of them leaves a gap."""
    versions = (company.rulebook.rules.get(copy.subject.name, []) for company in (copy.live, copy.company))
    before, after = (
        {rule.node: {limit for test in rule.conditions for limit in test.limits.values()} for rule in rules}
        for rules in versions
    )
    rules = [rule for rule in copy.company.rulebook.rules.get(copy.subject.name, []) if rule.node in before]
    for first, second in combinations(rules, 2):
        step = first.additions[0]
        for limit in before[first.node] & before[second.node] if step.task_id == second.additions[0].task_id else ():
            if (limit in after[first.node]) != (limit in after[second.node]):
                yield _PARTED.format(step=title_of(step.task_id, step.task), limit=f"{limit:,}")


async def _replayed(copy: WorkingCopy, names: list[str], store: Store, now: datetime) -> tuple[Replayed, Replayed]:
    """The workflows' own requests, and if messages are now read differently, the first words of the others'."""
    live, since = copy.live, now - timedelta(days=REPLAYED_DAYS)
    draft = with_learned(copy.company, await store.examples.by_workflow())
    await asyncio.to_thread(draft.dialogue.router.warm_up)
    comparison, workflows = Comparison(live, draft, store, plans_both=True), live.planner.workflows
    own = await replay(
        comparison, [name for name in names if name in workflows and not workflows[name].report], since, MOST_REPLAYED
    )
    reads_alike = live.dialogue.router.material == draft.dialogue.router.material
    others = [] if reads_alike else [name for name in workflows if name not in names]
    return own, await replay(comparison, others, since, _MOST_ROUTED, routing_only=True)


def with_learned(company: Company, learned: dict[str, list[str]]) -> Company:
    """A copy whose router has learnt what the live one has, so that only the change tells the two apart."""
    taught = replace(company)
    taught.dialogue.teach(learned)
    return taught


def _in_words(copy: WorkingCopy, replayed: Replayed, *, with_runs: bool) -> Iterator[Difference]:
    for name, difference, ids in replayed.differences:
        title = copy.live.planner.workflows[name].title
        words = _WOULD.format(title=title, count=len(ids), total=replayed.totals[name], difference=difference)
        yield Difference(words, ids if with_runs else [])


async def recorded_anew(copy: WorkingCopy, file: str, title: str) -> str:
    """The scenario with its steps as they are, expecting what happens now. Raises Invalid or WorkspaceError."""
    scenario, origin = next(pair for pair in scenarios_of(copy.company) if pair[1].file == file)
    exchanges = await exchanges_of(copy, scenario, origin, _limits(copy, file))
    # Its old title may well be untrue now.
    if text := scenario_text(title, scenario.now, exchanges, copy.text(file)):
        return text
    raise Invalid(_NOTHING_HAPPENS)
