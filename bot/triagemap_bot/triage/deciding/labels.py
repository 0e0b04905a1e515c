"""Which labels to add, and which of a form's labels to question. None is ever removed."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from triagemap.history.records import TRIAGE_EVENTS, is_bot
from triagemap.history.vocabulary import label_grade, matches_any
from triagemap.suggestion import Label
from triagemap_bot.triage.advice import Correction, has_content
from triagemap_bot.triage.deciding.case import Case

Value = TypeVar("Value")


def for_label(table: Mapping[str, Value], label: str) -> Value | None:
    return next((value for name, value in table.items() if name.casefold() == label.casefold()), None)


def confident_labels(case: Case) -> list[Label]:
    if not (case.guessing and has_content(case.suggestion)):
        return []
    denied = case.config.deny_labels
    return [label for label in case.suggestion.labels if label.confident and not matches_any(label.name, denied)]


def guessed_labels(case: Case) -> list[str]:
    """The confident labels and forecasts whose family nobody has filled or emptied."""
    settled = [*case.issue.labels, *(e.value for e in case.issue.events if e.type == "unlabeled" and e.value)]
    families = {case.family(label) for label in settled} - {None}
    names = [label.name for label in confident_labels(case)] + _forecast_labels(case, settled)
    return [name for name in names if case.family(name) not in families]


def assignee_label(case: Case) -> list[str]:
    template = case.config.assignee_label
    if not template or not case.guessing or case.issue.assignees or case.filed_by_first_choice:
        return []
    start, _, end = template.casefold().partition("{login}")
    labelled = case.ever("labeled") | {label.casefold() for label in case.issue.labels}
    if "{login}" in template and (start or end) and any(n.startswith(start) and n.endswith(end) for n in labelled):
        return []
    return [template.replace("{login}", person.name) for person in case.candidates if person.confident]


def following(case: Case, labels: Iterable[str]) -> list[str]:
    """What `label_rules` adds to these labels, and to those in turn."""
    found = list(labels)
    given = len(found)
    for label in found:
        found += [further for further in for_label(case.config.label_rules, label) or () if further not in found]
    return found[given:]


def wanted_labels(case: Case, *, checked: bool) -> list[str]:
    """Before GitHub is asked (`checked` false) these are all that might be added, and afterwards all that will be."""

    def usable(names: Iterable[str]) -> list[str]:
        seen = case.ever("unlabeled") | {label.casefold() for label in case.issue.labels}
        spelt = (case.facts.labels.get(name.casefold()) if checked else name for name in names)
        return list(dict.fromkeys(name for name in spelt if name and name.casefold() not in seen))

    if not case.config.labels:
        return []
    has_assignee = not checked or case.available(person.name for person in case.candidates if person.confident)
    first = usable([*case.owed_labels, *guessed_labels(case), *(assignee_label(case) if has_assignee else ())])
    return usable([*first, *following(case, [*(label.name for label in case.acting_labels), *first])])


def corrections(case: Case) -> list[Correction]:
    """Where a form filled a family, no person has vouched for it, and the model is sure of another label."""
    if any(
        event.type in TRIAGE_EVENTS
        and not (event.ours or is_bot(event.actor))
        and (event.actor != case.issue.reporter or not case.at_filing(event))
        for event in case.issue.events
    ):
        return []
    confident = confident_labels(case)
    found: dict[str, Correction] = {}
    for label in confident:
        family = case.family(label.name)
        rivals = [held for held in case.held_labels if family and case.family(held.name) == family]
        doubted = all(held.origin == "form" and held.name not in (each.name for each in confident) for held in rivals)
        if rivals and doubted and (better := case.facts.labels.get(label.name.casefold())):
            found.setdefault(rivals[0].name, Correction(rivals[0].name, better))
    return list(found.values())


def _forecast_labels(case: Case, settled: list[str]) -> list[str]:
    if not case.guessing or case.suggestion.kind != "work":
        return []
    return [
        forecast.label
        for name in case.config.forecast_labels
        if (forecast := case.suggestion.forecasts.get(name))
        and forecast.label
        and forecast.shown
        and forecast.confident
        and not matches_any(forecast.label, case.config.deny_labels)
        and not any(label_grade(name, label) for label in settled)
    ]
