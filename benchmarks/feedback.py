"""Simulate a year with the bot switched on, beside the same year without it.

    python -m benchmarks.feedback HISTORY [--model DIR] [--newest N] [--retrains N] [--attention SHARE]

The bot applies its confident labels and assignee, and later trains on a history that holds them. A person looks at
only some of those issues. They undo what is wrong and add what is missing, and leave no trace where all is right.
Elsewhere the bot's output stays, right or wrong. Both runs are scored against what really happened.
"""

import argparse
import random
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from triagemap import Event, Issue, Model, Settings, Suggestion, read_history
from triagemap.history.records import TRIAGE_EVENTS
from triagemap_training.backtest.cases import Case, case_of
from triagemap_training.backtest.measures import share
from triagemap_training.fitting.fit import fit, study
from triagemap_training.fitting.train import previous_model
from triagemap_training.fitting.vectors import VectorStore

BOT, MAINTAINER = "triagemap[bot]", "maintainer"


def as_the_bot_left_it(real: Issue, suggestion: Suggestion, attended: bool) -> Issue:
    labels = [label.name for label in suggestion.labels if label.confident]
    people = [person.name for person in suggestion.assignees if person.confident]
    if not labels and not people:
        return real
    acted, seen = real.created_at + timedelta(seconds=20), real.created_at + timedelta(seconds=40)
    events = [event for event in real.events if event.type not in TRIAGE_EVENTS]
    for kind, ours, right in (("labeled", labels, real.labels), ("assigned", people, real.assignees or real.fixers)):
        events += [Event(at=acted, type=kind, actor=BOT, value=value) for value in ours]
        if attended:
            changes = [(f"un{kind}", value) for value in ours if right and value not in right]
            changes += [(kind, value) for value in getattr(real, _FIELDS[kind]) if value not in ours]
            # Nothing is known sooner than it really was, so that the two runs differ by the bot alone.
            at = max(seen, next((e.at for e in real.events if e.type == kind), real.closed_at or seen))
            events += [Event(at=at, type=change, actor=MAINTAINER, value=value) for change, value in changes]
    fixers = real.fixers or (real.assignees if real.closed_at else ())
    return real.replace(events=tuple(events), labels=(), assignees=(), fixers=fixers)


_FIELDS = {"labeled": "labels", "assigned": "assignees"}


def simulate(
    history: list[Issue], vectors: VectorStore, retrains: int, attention: float | None
) -> Iterator[list[Case]]:
    """The cases of each period between retrains. With `attention` None, the bot only watches."""
    lived, chance, end = list(history), random.Random(0), history[-1].created_at + timedelta(seconds=1)
    moments = [end - timedelta(days=365) * (1 - step / retrains) for step in range(retrains + 1)]
    for number, (start, stop) in enumerate(pairwise(moments)):
        model = Model(fit(study(lived, Settings(), vectors, until=start), Settings())[0], vectors)
        rows = [row for row, issue in enumerate(history) if start <= issue.created_at < stop]
        known = model.caught_up(issue for issue in lived if issue.created_at < start)
        cases = []
        for week in (rows[first : first + 20] for first in range(0, len(rows), 20)):
            for row, suggestion in zip(week, known.suggest_for(history[row] for row in week), strict=True):
                families = model.trained.labels.customary_family_of
                cases.append(case_of(history[row], number, suggestion, {}, frozenset(), families))
                if attention is not None:
                    lived[row] = as_the_bot_left_it(history[row], suggestion, chance.random() < attention)
            known = known.caught_up(lived[row] for row in week)
        yield cases


def figures(cases: list[Case]) -> dict[str, float | None]:
    labels = [case.label_verdict(label) for case in cases for label in case.suggestion.labels if label.confident]
    people = [case.person_verdict(one.name) for case in cases for one in case.suggestion.assignees if one.confident]
    return {
        "labelled": share(any(label.confident for label in case.suggestion.labels) for case in cases),
        "labels right": share(verdict for verdict in labels if verdict is not None),
        "assigned": round(len(people) / max(len(cases), 1), 3),
        "assignees right": share(verdict for verdict in people if verdict is not None),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--model", type=Path, help="a folder in which to reuse and keep embeddings")
    parser.add_argument("--newest", type=int, default=3000, help="how many of the history's issues to use")
    parser.add_argument("--retrains", type=int, default=8)
    parser.add_argument(
        "--attention", type=float, default=0.5, help="the share of the bot's issues that a person checks"
    )
    options = parser.parse_args()
    issues = sorted(read_history(options.history), key=lambda issue: issue.filing_order)[-options.newest :]
    store = VectorStore(Settings().encoder, options.model, options.model and previous_model(options.model))
    for name, attention in (("off", None), ("on", options.attention)):
        periods = list(simulate(issues, store, options.retrains, attention))
        for quarter in range(4):
            part = periods[quarter * options.retrains // 4 : (quarter + 1) * options.retrains // 4]
            print(
                f"Bot {name}, quarter {quarter + 1}:", figures([case for cases in part for case in cases]), flush=True
            )
