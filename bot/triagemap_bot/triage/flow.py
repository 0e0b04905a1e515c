"""Answer an issue: read it, catch up, suggest, check, decide, write. `triage_issue` is the way in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from triagemap.suggestion import Suggestion
from triagemap_bot.config import Config
from triagemap_bot.github.checks import Checker
from triagemap_bot.github.client import GitHubClient
from triagemap_bot.github.errors import GitHubError, IssueGoneError, IssueLockedError
from triagemap_bot.github.issue_parsing import LiveIssue
from triagemap_bot.github.reader import LARGEST_PAGE, IssueReader
from triagemap_bot.github.repository import Repository, read_repository_and_issue
from triagemap_bot.triage.adviser import Adviser
from triagemap_bot.triage.deciding import assignment, labels
from triagemap_bot.triage.deciding.case import Case
from triagemap_bot.triage.deciding.occasion import Occasion
from triagemap_bot.triage.deciding.plan import Plan, as_it_stands, decide, matches_to_check
from triagemap_bot.triage.events import Trigger
from triagemap_bot.triage.writer import Written, apply

if TYPE_CHECKING:
    from triagemap import Model

# The hour's quota is shared with the repository's other workflows.
QUOTA_RESERVE = 50
LoadModel = Callable[[Config], "Model"]
ChooseConfig = Callable[[Repository], Config]


class LowQuotaError(GitHubError):
    """So little of the hour's quota is left that the issue must wait."""


@dataclass
class Outcome:
    number: int
    skipped: str | None = None
    """Why the issue was not considered at all."""
    config: Config | None = None
    suggestion: Suggestion | None = None
    plan: Plan | None = None
    written: Written | None = None
    """None in a dry run and in shadow mode."""
    warnings: list[str] = field(default_factory=list)


def own_config(repository: Repository) -> Config:
    return repository.config() or Config()


def triage_issue(
    client: GitHubClient,
    repository: str,
    trigger: Trigger,
    load_model: LoadModel,
    *,
    choose_config: ChooseConfig = own_config,
    dry_run: bool = False,
) -> Outcome:
    """Safe to repeat, and to run twice at once. After a GitHubError, a later call finishes the job."""
    try:
        found, live = read_repository_and_issue(IssueReader(client, repository), trigger.number)
    except IssueGoneError as error:
        return Outcome(trigger.number, str(error))
    triage = Triage(client, found, choose_config(found), load_model, dry_run=dry_run)
    return triage.answer(trigger, live)


class Triage:
    """One repository for one run: the model is loaded and caught up once, and only if an issue needs it."""

    def __init__(
        self,
        client: GitHubClient,
        repository: Repository,
        config: Config,
        load_model: LoadModel,
        *,
        dry_run: bool = False,
        catch_up_limit: int = LARGEST_PAGE,
    ) -> None:
        self.client, self.repository, self.config = client, repository, config
        self.reader = IssueReader(client, repository.name)
        self.writes = not (dry_run or config.shadow)
        self._load_model, self._catch_up_limit = load_model, catch_up_limit
        self._checker = Checker(client, repository.name)
        self._warnings: list[str] = []

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.client.clock(), UTC)

    @cached_property
    def adviser(self) -> Adviser:
        adviser = Adviser(self._load_model(self.config), self.repository, self.config)
        self._warnings += adviser.catch_up(self.reader, self.now, self._catch_up_limit)
        return adviser

    def answer(self, trigger: Trigger, live: LiveIssue) -> Outcome:
        """`live` must be freshly read."""
        outcome = self.consider(trigger, live)
        if outcome.plan and self.writes:
            try:
                outcome.written = apply(self.client, self.repository.name, live, outcome.plan)
            except (IssueGoneError, IssueLockedError) as error:
                return Outcome(trigger.number, str(error))
            outcome.warnings += outcome.written.warnings
            for login in outcome.written.assignees:
                if account := self._checker.facts.people.get(login.casefold()):
                    account.open_assignments += 1
        return outcome

    def answer_listed(self, trigger: Trigger, live: LiveIssue, suggestion: Suggestion | None = None) -> Outcome:
        """For an issue from a listing that may be minutes old. It is read again before anything is written."""
        outcome = self.consider(trigger, live, suggestion)
        plan = outcome.plan
        if not (self.writes and plan and (plan.comment or plan.labels or plan.assignees or live.own_comments[1:])):
            return outcome
        try:
            final = self.answer(trigger, self.reader.issue(trigger.number))
        except IssueGoneError as error:
            final = Outcome(trigger.number, str(error))
        final.warnings = list(dict.fromkeys(outcome.warnings + final.warnings))
        return final

    def consider(self, trigger: Trigger, live: LiveIssue, suggestion: Suggestion | None = None) -> Outcome:
        """Makes the plan, and writes nothing."""
        now = self.now
        occasion = Occasion(trigger, live, self.repository, self.config, now)
        if reason := occasion.reason_to_skip():
            return Outcome(trigger.number, reason)
        self._require_quota()
        if occasion.asked and not self._checker.has_triage_rights(trigger.asker):
            return Outcome(trigger.number, "Only people with triage rights can ask again.")
        suggestion = suggestion or next(self.adviser.suggest([live.issue], occasion.moment))
        case = Case(trigger, live, self.repository, self.config, now, suggestion, self.adviser, self._checker.facts)
        self._check(case)
        plan = decide(case)
        warnings, self._warnings = [*self._warnings, *plan.warnings], []
        existing = {name for name, spelt in case.facts.labels.items() if spelt}
        shown = self.adviser.without_hidden_labels(as_it_stands(case), existing)
        return Outcome(trigger.number, None, self.config, shown, plan, warnings=warnings)

    def _check(self, case: Case) -> None:
        """Asks GitHub about all that the decision might use, and no more."""
        new_labels = labels.wanted_labels(case, checked=False)
        for login in assignment.roles_needed(case):
            self._checker.has_triage_rights(login)
        for team in assignment.teams_needed(case, new_labels):
            self._checker.list_team(team)
        candidates = [person.name for person in case.candidates] if case.guessing else []
        cited = [match.issue for match in matches_to_check(case)]
        # A sweep that writes no comments cites nothing in public, and would pay a request an issue.
        verified = cited if self.config.comment else []
        self._checker.look_up(
            people=[*candidates, *assignment.choices(case, new_labels)],
            labels=[*new_labels, *(label.name for label in labels.confident_labels(case))],
            issues=[issue.key for issue in verified if not issue.source],
            repositories=[issue.source for issue in cited if issue.source and "/" in issue.source],
            count_assignments=self.config.max_open_assignments is not None,
        )

    def _require_quota(self) -> None:
        usage = self.client.usage
        if any(left is not None and left < QUOTA_RESERVE for left in (usage.points_left, usage.requests_left)):
            raise LowQuotaError("GitHub's hourly quota is nearly spent, so the bot stays silent for now.")
