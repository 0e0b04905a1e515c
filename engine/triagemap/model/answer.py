"""Put one issue's suggestion together: rank each task's candidates, and decide what is worth saying."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from triagemap.arrays import DAY, NOBODY, Ints, fading, top
from triagemap.history.facts import CLASSES, FORECASTS, Topic
from triagemap.history.vocabulary import QUESTION
from triagemap.index.index import Index
from triagemap.model.trained import Trained
from triagemap.scoring.judge import LEADER_FLOOR, Verdicts, label_contenders
from triagemap.scoring.scorer import Contests
from triagemap.settings import Precision
from triagemap.signals.duplicates import originals_at
from triagemap.signals.labels import Catalogue
from triagemap.signals.neighbourhood import Candidates, Neighbourhood
from triagemap.signals.tasks import ASSIGNEES, DUPLICATES, LABELS, candidates_for
from triagemap.suggestion import Area, Forecast, Kind, Label, Match, PastIssue, Person, Suggestion

PEOPLE, MATCHES, LABEL_COUNT = 12, 20, 20
EVIDENCE = 3
LABELS_WITH_EVIDENCE = 5
ACTIVE_DAYS = 180
PERSON_FLOOR = 1 / 3
SIMILARITY_FLOOR = 0.48
NOT_WORK_FLOOR = 0.5


def is_active(index: Index, person: int, at: float) -> bool:
    for topic in (Topic.FIXED, Topic.TOUCHED, Topic.ASSIGNED, Topic.REPORTED):
        ledger = index.ledgers[topic]
        if person in ledger.values[slice(*ledger.since.searchsorted([at - ACTIVE_DAYS * DAY, at]))]:
            return True
    return False


@dataclass
class Answer:
    trained: Trained
    catalogue: Catalogue
    hood: Neighbourhood
    precision: Precision

    def suggestion(self, key: str | None) -> Suggestion:
        similar = () if self.kind == "empty" else self._matches()
        forecasts = {topic.value: self._forecast(topic) for topic in FORECASTS if topic in self.trained.judges}
        return Suggestion(key, self.kind, self.area, self._people(), similar, self._labels(), forecasts)

    @cached_property
    def kind(self) -> Kind:
        if not self.hood.query.text.document.has_content:
            return "empty"
        if Topic.KIND not in self.trained.judges:
            return "work"
        confidences = self._judged(Topic.KIND)[1].confidences
        is_work = confidences[0] > 1 - NOT_WORK_FLOOR
        return "work" if is_work else cast(Kind, CLASSES[Topic.KIND][1 + confidences[1:].argmax()])

    @cached_property
    def area(self) -> Area:
        hood, index, areas = self.hood, self.hood.index, self.trained.snapshot.areas
        cosine = areas.cosines(hood.query.text.vectors[:1], np.array([hood.unit]))[0]
        fixes = index.ledgers[Topic.FIXED]
        held = hood.facts(Topic.FIXED, 3_000)
        held = held[hood.area_weights[index.columns.units[fixes.rows[held]]] > 0.1]
        weights = fixes.weights[held] * fading((hood.query.at - fixes.since[held]) / DAY, 300)
        tallies = np.bincount(fixes.values[held], weights).astype(float)
        people = [p for p in top(tallies, EVIDENCE).tolist() if tallies[p] and is_active(index, p, hood.query.at)]
        name, familiar = areas.area_names[areas.area_of_unit[hood.unit]], bool(cosine >= areas.familiar_cosine)
        return Area(hood.unit, name, familiar, tuple(index.ledgers.names[person] for person in people))

    @property
    def _may_act(self) -> bool:
        return self.kind in ("work", "question") and self.area.familiar

    def _people(self) -> tuple[Person, ...]:
        candidates, verdicts = self._judged(ASSIGNEES)
        index, query = self.hood.index, self.hood.query
        threshold = self.trained.judges[ASSIGNEES].thresholds.of((ASSIGNEES,), self.precision.assignees)
        people = []
        for position in top(verdicts.scores, PEOPLE).tolist():
            person, confidence = int(candidates.ids[position]), float(verdicts.confidences[position])
            name = query.reporter or "" if person == NOBODY else index.ledgers.names[person]
            evidence = self._evidence(candidates, person)
            nameable = self._may_act and self.kind == "work" and confidence >= PERSON_FLOOR
            nameable = nameable and (name == query.reporter or is_active(index, person, query.at))
            confident = nameable and bool(verdicts.leads[position]) and confidence >= max(threshold, LEADER_FLOOR)
            relevant = confident or (nameable and bool(evidence))
            people.append(Person(name, round(confidence, 4), confident, relevant, evidence))
        return tuple(people)

    def _matches(self) -> tuple[Match, ...]:
        candidates, verdicts = self._judged(DUPLICATES)
        hood, originals = self.hood, originals_at(self.hood)[0]
        threshold = self.trained.judges[DUPLICATES].thresholds.of((DUPLICATES,), self.precision.duplicates)
        best_of_group: dict[int, int] = {}
        for position in top(verdicts.scores, len(candidates.ids)).tolist():
            best_of_group.setdefault(int(originals[candidates.ids[position]]), position)
        matches, linked_groups = [], set(originals[hood.linked_rows].tolist())
        for original, position in list(best_of_group.items())[:MATCHES]:
            row, confidence = int(candidates.ids[position]), float(verdicts.confidences[position])
            similarity = float(0.4 * hood.meaning[row] + 0.3 * hood.title_meaning[row] + 0.3 * hood.words[row])
            is_news = original not in linked_groups and self.kind != "junk"
            confident = is_news and self._may_act and bool(verdicts.leads[position]) and confidence >= threshold
            relevant = confident or (is_news and similarity >= SIMILARITY_FLOOR)
            followed = original != row and hood.index.columns.citable[original]
            matches.append(
                Match(
                    self._past(row),
                    round(confidence, 4),
                    confident,
                    relevant,
                    round(min(max(similarity, 0), 1), 3),
                    self._past(original) if followed else None,
                )
            )
        return tuple(matches)

    def _labels(self) -> tuple[Label, ...]:
        candidates, verdicts = self._judged(LABELS)
        thresholds, families = self.trained.judges[LABELS].thresholds, self.catalogue.families[candidates.ids]
        contenders = label_contenders(verdicts, families) & self._may_act
        chosen = top(verdicts.confidences + (verdicts.leads & (families > 0)), LABEL_COUNT)
        labels = []
        for rank, position in enumerate(chosen[np.argsort(-verdicts.confidences[chosen], kind="stable")].tolist()):
            label, confidence = int(candidates.ids[position]), float(verdicts.confidences[position])
            name = self.hood.index.ledgers.names[label]
            groups = self.catalogue.facts.threshold_groups(name)
            confident = bool(contenders[position]) and confidence >= thresholds.of(groups, self.precision.labels)
            # To call a real report a question gives offence, so that label needs both judges' word.
            confident = confident and (self.kind == "question" or not QUESTION.search(name))
            evidence = self._evidence(candidates, label) if confident or rank < LABELS_WITH_EVIDENCE else ()
            labels.append(Label(name, round(confidence, 4), confident, self.catalogue.facts.family_of(name), evidence))
        return tuple(labels)

    def _forecast(self, topic: Topic) -> Forecast:
        judge, verdicts = self.trained.judges[topic], self._judged(topic)[1]
        best = int(verdicts.leads.argmax())
        name, confidence = CLASSES[topic][best], float(verdicts.confidences[best])
        shown = judge.beats_guessing and self.kind == "work"
        confident = shown and self._may_act and confidence >= judge.thresholds.of((name,), self.precision.forecasts)
        label = self.trained.forecast_labels.get(topic, {}).get(name)
        return Forecast(name, round(confidence, 4), confident, shown, label)

    def _judged(self, task: str) -> tuple[Candidates, Verdicts]:
        regression = self.trained.regressions.get(task)
        names, opinions = (regression.names, regression.opinions(self.hood)) if regression else ([], None)
        candidates = candidates_for(task, self.hood, self.catalogue, names, opinions)
        families: Ints = self.catalogue.families[candidates.ids] if task == LABELS else np.zeros_like(candidates.ids)
        return candidates, self.trained.judges[task].verdicts(candidates.matrix(), Contests.by(families))

    def _evidence(self, candidates: Candidates, value: int) -> tuple[PastIssue, ...]:
        return tuple(map(self._past, candidates.evidence(value, EVIDENCE)))

    def _past(self, row: int) -> PastIssue:
        return self.hood.index.past_issue(row, self.hood.query.at)
