"""What a training run tells its maintainer: how the model did on the newest issues, and where it will act."""

import math
from dataclasses import dataclass, field

import numpy as np

from triagemap.arrays import NEVER
from triagemap.history.facts import FORECASTS
from triagemap.model.trained import Trained
from triagemap.scoring.judge import Judge
from triagemap.signals.tasks import ASSIGNEES, DUPLICATES, LABELS
from triagemap_training.fitting.judges import Trial
from triagemap_training.fitting.thresholds import MIN_SUGGESTIONS

TITLES = {ASSIGNEES: "Assignees", LABELS: "Labels", DUPLICATES: "Possibly the same"}
_OUTCOMES = {ASSIGNEES: "a known fixer", LABELS: "a label that a person chose", DUPLICATES: "a marked original"}


@dataclass(frozen=True)
class Section:
    """Raw text: whoever renders it escapes it."""

    title: str
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    trained: Trained
    trials: dict[str, Trial]
    embedded: int
    """How many issues were new to the encoder."""
    previous_judges: dict[str, Judge]

    @property
    def warnings(self) -> list[str]:
        return [
            f"{TITLES[task]}: this model scores clearly worse than the last one. Its first guess is right "
            f"{now.accuracy:.0%} of the time, down from {before.accuracy:.0%}."
            for task, now in self.trained.judges.items()
            if task in TITLES and (before := self.previous_judges.get(task)) and _clearly_worse(now, before)
        ]

    def sections(self) -> list[Section]:
        snapshot = self.trained.snapshot
        learned = (
            f"Learned from {len(snapshot.columns.filed):,} issues, of which {self.embedded:,} were embedded now. "
            f"The map has {len(snapshot.areas.weights)} units in {len(snapshot.areas.area_names)} areas."
        )
        sections = [Section("Model", [learned]), self._held_out(), self._label_thresholds(), self._forecasts()]
        return [section for section in sections if section.notes or section.rows]

    def _held_out(self) -> Section:
        header = ["Task", "Tried on", "First guess right", "Target", "Acts on", "Right when it acts"]
        rows, notes = [], ["The figures hold for issues like those whose outcome is known."]
        for task, title in TITLES.items():
            judge, target = self.trained.judges[task], getattr(self.trained.settings.precision, task)
            trial = self.trials.get(task)
            if not trial or not judge.cases:
                notes.append(f"{title}: no action, as no recent issue has {_OUTCOMES[task]} to check a guess against.")
                continue
            acted = trial.confidences >= [judge.thresholds.of(groups, target) for groups in trial.groups]
            acts = [f"{len(set(trial.rows[acted])) / trial.issues:.0%}", _share(trial.right[acted].sum(), acted.sum())]
            rows.append([title, f"{judge.cases:,}", f"{judge.accuracy:.0%}", f"{target:.0%}", *acts])
            if not acted.any():
                notes.append(f"{title}: no action. {_why_not(trial, target)}")
        return Section("On the newest issues, held out in time order", notes, header, rows)

    def _label_thresholds(self) -> Section:
        thresholds, trial = self.trained.judges[LABELS].thresholds, self.trials.get(LABELS)
        if not trial or not trial.groups:
            return Section("Label thresholds")
        target, rows = self.trained.settings.precision.labels, []
        applied = trial.confidences >= [thresholds.of(groups, target) for groups in trial.groups]
        pools = {group: groups[-1] for groups in trial.groups for group in groups}
        for group in thresholds.groups:
            threshold = thresholds.of((group,), target)
            if group == pools[group] or threshold != thresholds.of((pools[group],), target):
                acted = applied & [group in groups for groups in trial.groups]
                shown = "never" if threshold == NEVER else f"{threshold:.2f}"
                rows.append([group, shown, f"{acted.sum():,}", _share(trial.right[acted].sum(), acted.sum())])
        return Section("Label thresholds", [], ["For", "Least confidence", "Would apply", "Right"], rows)

    def _forecasts(self) -> Section:
        judges = {topic: self.trained.judges[topic] for topic in FORECASTS if topic in self.trained.judges}
        rows = [
            [
                topic.replace("_", " "),
                f"{judge.cases:,}",
                f"{judge.accuracy:.2f}",
                f"{judge.baseline:.2f}",
                "shown" if judge.beats_guessing else "this history cannot predict it",
            ]
            for topic, judge in judges.items()
        ]
        lacking = ", ".join(topic.replace("_", " ") for topic in FORECASTS if topic not in judges)
        notes = [f"This history has too few examples to predict: {lacking}."] if lacking else []
        return Section("Forecasts", notes, ["Forecast", "Tried on", "Macro-F1", "Commonest class", "Verdict"], rows)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "-"


def _why_not(trial: Trial, target: float) -> str:
    surest = trial.right[np.argsort(-trial.confidences)[: MIN_SUGGESTIONS * 3]]
    if len(surest) < MIN_SUGGESTIONS:
        return f"Only {len(surest)} past guesses were sure enough to count, and a promise needs {MIN_SUGGESTIONS}."
    return f"Of its {len(surest)} surest guesses {surest.sum()} were right, too few to promise {target:.0%}."


def _clearly_worse(now: Judge, before: Judge) -> bool:
    if not before.cases or not now.cases:
        return before.cases >= MIN_SUGGESTIONS * 3
    error = math.sqrt(0.25 / now.cases + 0.25 / before.cases)
    return before.accuracy - now.accuracy > max(0.05, 2 * error)
